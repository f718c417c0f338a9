"""A trained model to ranked candidates and matches, in the user's own ids."""

import numpy as np
import polars as pl

from ea_dgl.cache.artifact import Artifact, Summary, Workspace
from ea_dgl.common.arrays import Ints
from ea_dgl.common.ids import with_indexes
from ea_dgl.common.settings import SIDES, Side
from ea_dgl.common.threads import side_by_side
from ea_dgl.data_contracts import Entities, Ranking, Triples
from ea_dgl.decode.decoders import belief
from ea_dgl.decode.rank import Ranker
from ea_dgl.decode.settings import DecodeSettings
from ea_dgl.stages.align.files import ResultFiles
from ea_dgl.stages.align.patterns import pattern_questions
from ea_dgl.stages.align.probabilities import calibrate_scores, read_proposals
from ea_dgl.stages.align.review import questions, review_table
from ea_dgl.stages.split.known import KnownLinks
from ea_dgl.stages.train.stored import load_scorer
from ea_dgl.train.exports import read_export


def open_entities(entities: pl.DataFrame, taken: Ints, *, even_if_taken: bool = False) -> Ints:
    """Those that may still get a partner."""
    linkable = entities.filter("linkable")["index"].to_numpy().astype(np.int64)
    return linkable if even_if_taken else linkable[~np.isin(linkable, taken)]


def align(
    work: Workspace,
    left: Artifact,
    right: Artifact,
    training: Artifact,
    validation: Artifact,
    model: Artifact,
    scorer_type: str,
    decoder: str,
    settings: DecodeSettings,
    threshold: float | None,
    probabilities: bool,
    log_odds: bool,
    names: Artifact | None,
) -> Summary:
    """`log_odds` says that the model's scores are such, and `probabilities` that the decoder's
    are. `names` are the name vectors that the model read, if any."""
    entities = {
        side: Entities.read(at.folder) for side, at in zip(SIDES, (left, right), strict=True)
    }
    known = KnownLinks.read(training, validation)
    suspects = _suspect_seeds(model, entities)
    # A doubtful seed's right entity is ranked for others, but only an answer can overrule a seed.
    held = suspects["right"].to_numpy()[: 0 if settings.many_to_one else None]
    taken = np.setdiff1d(known.seeds[:, 1], held)
    open_left = open_entities(entities["left"], known.seeds[:, 0])
    open_right = open_entities(entities["right"], taken, even_if_taken=settings.many_to_one)

    ranker = Ranker(load_scorer(scorer_type, model.folder, settings.distance), decoder, settings)
    candidates = ranker.candidates(open_left, open_right, known.rejected)
    pairs, decoded = ranker.decode(candidates)
    if probabilities:
        probability = pairs.score
    elif log_odds:
        probability = belief.decode(candidates, settings).score
    else:
        proposed, exclusive = read_proposals(model, entities), not settings.many_to_one
        probability = calibrate_scores(
            candidates, (left, right), known.seeds, names, proposed, exclusive=exclusive
        )
    by_score = probabilities or threshold is not None
    least = settings.min_probability if threshold is None else threshold
    chosen = decoded.chosen & ~np.isin(pairs.right, held)
    ranking = pl.DataFrame(
        {
            "left": pairs.left,
            "right": pairs.right,
            "score": pairs.score,
            "chosen": chosen,
            "matched": chosen & ((pairs.score if by_score else probability) >= least),
            "probability": probability,
        }
    )
    files = ResultFiles(work.folder, entities, (left, right), (training, validation))
    matches = ranking.filter("matched")

    in_patterns, notices = pattern_questions(model, entities, ranking)

    def write_shortlists() -> None:
        firsts = files.write_candidates(ranking)
        asked = questions(firsts, Triples.read(left.folder).to_numpy())
        files.write_review(
            review_table(in_patterns, suspects, asked, known.confirmed, known.rejected)
        )

    stored = ranking.drop("probability") if probabilities else ranking
    side_by_side(
        write_shortlists,
        lambda: Ranking.write(stored, work.folder),
        lambda: files.write_matches(matches),
    )
    return {
        "decoder": decoder,
        "threshold": least if by_score else None,
        "min_probability": None if by_score else least,
        "probabilities": probabilities,
        "matches": len(matches),
        "open_left": len(open_left),
        "open_right": len(open_right),
        "notices": notices,
    }


def _suspect_seeds(model: Artifact, entities: dict[Side, pl.DataFrame]) -> pl.DataFrame:
    """By entity index. Only some models look for them."""
    table = read_export(model.folder, "suspect_seeds", *SIDES, "score")
    if table is None:
        return pl.DataFrame(schema={"left": pl.Int32, "right": pl.Int32, "score": pl.Float64})
    return with_indexes(table, **entities)
