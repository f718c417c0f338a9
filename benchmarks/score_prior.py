"""Trains the network that weighs a model's scores before anything is learned from the data.

    python benchmarks/score_prior.py [--tasks N] [--cache DIR] [--out FILE]

It runs several published models on generated graphs and tables, so every public data set is new
to the network. By default it overwrites score_prior.safetensors in the package.
"""

from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import torch

from ea_dgl.common.arrays import Arrays, Bools, Floats, Ints, save_arrays
from ea_dgl.common.ids import with_indexes
from ea_dgl.common.settings import SIDES
from ea_dgl.data_contracts import Entities
from ea_dgl.datasets.synthetic.pair import GeneratedPair, generate_pair
from ea_dgl.datasets.synthetic.records import TablePair, generate_records
from ea_dgl.decode.calibration.calibrate import log_count, with_overlap
from ea_dgl.decode.calibration.contest import Contest
from ea_dgl.decode.calibration.neighbours import Neighbours
from ea_dgl.decode.calibration.score_prior import WEIGHTS, prior_inputs
from ea_dgl.decode.overlap import Overlap
from ea_dgl.pipeline.job import STAGE_NAMES, make_job
from ea_dgl.pipeline.run import Run
from ea_dgl.scoring.pairs import ScoredPairs, pair_keys
from ea_dgl.scoring.table import UNSCORED
from ea_dgl.stages.align.probabilities import read_neighbours
from ea_dgl.stages.align.stage import open_entities
from ea_dgl.stages.split.known import KnownLinks
from ea_dgl.stages.train.stored import load_scorer
from ea_dgl.train.trainer import seeded

MODELS = [
    *("gcn-align", "mtranse", "paris", "agea", "imuse"),
    *("cea", "hgcn", "jape", "multike", "alinet"),
]
SELF_TRAINING = ["kdcoe", "kdcoe", "imuse", "kdcoe", "bootea", "iptranse"]
AT_LOW_OVERLAP = ["paris", "paris", "imuse", "paris", "paris", "agea"]
WIDTH = 24
EPOCHS = 40


class Examples(NamedTuple):
    """One run's pairs."""

    pairs: ScoredPairs
    inputs: Floats
    correct: Bools
    overlap: Overlap


def tasks(count: int) -> Iterator[tuple[str, GeneratedPair | TablePair]]:
    """So many pairs of graphs, then fewer of each harder kind: tables, graphs with hardly an edge,
    models that train on their own links, and graphs that hardly overlap."""
    rng = np.random.default_rng(0)

    def graphs(
        number: int,
        fewest_triples: float,
        most_triples: float,
        sizes: Sequence[int] = (500, 1000, 2000),
        unmatched: Sequence[float] = (0, 0.1, 0.3, 0.5, 0.7, 0.9),
    ) -> GeneratedPair:
        return generate_pair(
            int(rng.choice(sizes)),
            triples_per_entity=rng.uniform(fewest_triples, most_triples),
            missing_edges=rng.uniform(0.1, 0.5),
            typos=rng.uniform(0.2, 1),
            named=rng.uniform(0.5, 1),
            unmatched=rng.choice(unmatched),
            seed_share=rng.uniform(0.1, 0.5),
            random_seed=number,
        )

    for number, model in enumerate(islice(cycle(MODELS), count)):
        yield model, graphs(number, 2, 6)
    for number in range(count // 5):
        overlap, noise = rng.choice([0.1, 0.4, 0.7, 1]), rng.uniform(0.1, 0.8)
        yield "paris", generate_records(600, overlap=overlap, noise=noise, random_seed=number)
    for number, model in enumerate(islice(cycle(["agea", "imuse", "cea"]), count // 10), count):
        yield model, graphs(number, 0.05, 0.3)
    for number, model in enumerate(islice(cycle(SELF_TRAINING), count // 5), 2 * count):
        yield model, graphs(number, 2, 4, sizes=[600, 1000], unmatched=[0.3, 0.5, 0.7])
    for number, model in enumerate(islice(cycle(AT_LOW_OVERLAP), count // 5), 3 * count):
        yield model, graphs(number, 1, 4, sizes=[1500, 3000], unmatched=[0.95, 0.98])


def examples(model: str, pair: GeneratedPair | TablePair, folder: Path, cache: Path) -> Examples:
    options = pair.write(folder) | {"gold": None, "model": model, "cache": cache}
    with Run(make_job(options)) as run:
        for stage in STAGE_NAMES[: STAGE_NAMES.index("align")]:
            run.perform(stage)
        made = run.artifacts
        known = KnownLinks.read(made["training"], made["validation"])
        entities = {side: Entities.read(made[side].folder) for side in SIDES}
        left, right = map(open_entities, entities.values(), known.seeds.T)
        pairs = load_scorer(run.plan.scorer_type, made["model"].folder).best(left, right, 10)
        neighbours = read_neighbours([made[side] for side in SIDES], known.seeds)
    gold = with_indexes(pair.gold.drop_nulls(), **entities).to_numpy()
    return labelled(pairs, gold, neighbours)


def plain_noise(random_seed: int) -> Examples:
    """Scores with no hubs and no look-alikes, which none of the models above gives."""
    rng = np.random.default_rng(1000 + random_seed)
    count = int(rng.choice([300, 600, 1000]))
    scores = (rng.normal if random_seed % 3 else rng.gumbel)(size=(count, count))
    partners = np.arange(int(count * rng.choice([0, 0.1, 0.3, 0.6, 1])))
    scores[partners, partners] += rng.uniform(3, 7) * scores.std()
    best = (scores >= np.sort(scores)[:, -10, None]) | (scores >= np.sort(scores, 0)[-10])
    pairs, none = ScoredPairs(*best.nonzero(), scores[best]), np.zeros((0, 3), int)
    neighbours = Neighbours.of(none, none, (count, count), none[:, :2])
    return labelled(pairs, np.c_[partners, partners], neighbours)


def labelled(pairs: ScoredPairs, gold: Ints, neighbours: Neighbours) -> Examples:
    contest = Contest.of(pairs.where(pairs.score != UNSCORED), exclusive=True)
    correct = np.isin(contest.pairs.keys, pair_keys(*gold.T))
    return Examples(contest.pairs, prior_inputs(contest, neighbours), correct, contest.overlap)


def fit(runs: list[Examples]) -> Arrays:
    """Makes the true matchings likely. The gradient is the probabilities less the truth."""
    columns = runs[0].inputs.shape[1]
    with seeded(0):
        hidden, out = torch.nn.Linear(columns, WIDTH), torch.nn.Linear(WIDTH, 1, bias=False)
        direct = torch.nn.Linear(columns, 1)
    parameters = torch.nn.ModuleList([hidden, out, direct]).parameters()
    optimiser = torch.optim.AdamW(parameters, 0.03, weight_decay=0.02)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0.01, EPOCHS * len(runs))
    rng = np.random.default_rng(0)
    for at in np.concatenate([rng.permutation(len(runs)) for _ in range(EPOCHS)]):
        run, inputs = runs[at], torch.from_numpy(runs[at].inputs)
        ratios = (out(hidden(inputs).tanh()) + direct(inputs))[:, 0]
        evidence = ratios.detach().numpy() + log_count(run.overlap)
        # Under the estimated overlap, since the true one is not known in use.
        believed, overlap = with_overlap(run.pairs, evidence, run.overlap, estimates=3)
        runs[at], excess = run._replace(overlap=overlap), believed - run.correct
        optimiser.zero_grad()
        ratios.backward(torch.from_numpy(excess / run.overlap.left).float())
        optimiser.step()
        schedule.step()
    weights = {
        "hidden": hidden.weight.T.contiguous(),
        "hidden_bias": hidden.bias,
        "out": out.weight[0],
        "direct": direct.weight[0],
        "bias": direct.bias,
    }
    return {name: weight.detach().numpy() for name, weight in weights.items()}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=60, help="pairs of graphs")
    parser.add_argument("--cache", type=Path, help="keeps the trained models")
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    given = parser.parse_args()
    with TemporaryDirectory() as name:
        folder = Path(name)
        runs = [
            examples(model, pair, folder / str(at), given.cache or folder / "cache")
            for at, (model, pair) in enumerate(tasks(given.tasks))
        ]
    runs += map(plain_noise, range(given.tasks // 3))
    save_arrays(fit(runs), given.out)


if __name__ == "__main__":
    main()
