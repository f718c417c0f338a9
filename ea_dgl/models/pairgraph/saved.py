"""All that was learned, as one table in the user's own ids and words: `learned.parquet`.

No row refers to an entity or to a row number, so it means the same for other files of that kind.
restored.py reads it back.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ea_dgl.common.arrays import Arrays, Ints
from ea_dgl.common.settings import SIDES
from ea_dgl.models.pairgraph.comparison import FIRST_ATTRIBUTE
from ea_dgl.models.pairgraph.correspondences import relation_table
from ea_dgl.models.pairgraph.final import Outcome
from ea_dgl.models.pairgraph.restored import END_WORDS, FIELD_FIGURES, TaughtValues
from ea_dgl.models.pairgraph.search import Search
from ea_dgl.models.pairgraph.value_scorer import CELL_TERMS, RECORD_TERMS
from ea_dgl.models.pairgraph.values import CELL_CONTEXT, RECORD_CONTEXT

_IDS = [f"{side}_{kind}" for kind in ("relation", "attribute") for side in SIDES]
_TEXTS = ("part", "name", "detail")


def learned_table(search: Search, outcome: Outcome, cells: Arrays) -> Arrays:
    problem, learned = search.problem, search.learned
    numbers = {
        "log_odds": learned.overlap.match_prior,
        "links": learned.overlap.links,
        "structure_scale": learned.discount,
        "boost": search.beliefs.prior_boost,
        "right_duplicates": outcome.duplicates.get("right", 0),
    }
    parts = [_rows("prior", list(numbers.values()), name=list(numbers))]
    if problem.structure and learned.structure and learned.relations and learned.types:
        columns = np.array(learned.structure.columns)
        linear, bias, into, hidden_bias, out = (
            layer.numpy() for layer in learned.structure.layers()
        )
        units = np.arange(len(out)).astype(str)
        found = relation_table(problem.structure, learned.relations)
        parts += [
            _rows("structure", np.append(linear, bias), name=[*columns, "bias"]),
            _rows(
                "structure_hidden",
                np.vstack([into, hidden_bias, out]),
                name=np.append(columns, ["bias", "output"])[:, None],
                detail=units,
            ),
            _rows(
                "relation",
                found["score"],
                name=_direction(found["inverse"]),
                **{key: found[key] for key in _IDS[:2]},
            ),
        ]
        graphs = problem.structure.left, problem.structure.right
        for side, graph, vectors in zip(SIDES, graphs, learned.types.token_vectors(), strict=True):
            axes, labels = np.arange(vectors.shape[1]).astype(str), graph.label_count
            inverse, relation = np.divmod(np.arange(labels)[:, None], graph.first_inverse)
            bands = np.arange(len(vectors) - labels).astype(str)[:, None]
            parts += [
                _rows(
                    "type_relation",
                    vectors[:labels],
                    name=_direction(inverse),
                    detail=axes,
                    **{f"{side}_relation": relation},
                ),
                _rows(f"type_{side}_degree", vectors[labels:], name=bands, detail=axes),
            ]
    if problem.values and learned.values and learned.names:
        values, fields = problem.values, problem.values.fields
        taught = TaughtValues.learned(values, learned.values)
        ends = _slot_attributes(taught.slots)
        conflicts = values.slot_attributes()[[pattern.field for pattern in outcome.patterns]]
        shares = np.reshape([pattern.share_right for pattern in outcome.patterns], (-1, 1))
        tokens = {
            "words": np.array(cells["word_texts"].tobytes().decode().split("\n"), object),
            "trigrams": cells["trigram_letters"].view("S3")[:, 0].astype(str).astype(object),
        }
        parts += [
            _rows("cell_weight", taught.cell_weights[:-1], name=CELL_TERMS, **ends),
            _rows("cell_context", taught.cell_context[:-1], name=CELL_CONTEXT, **ends),
            _rows("other_cell_weight", taught.cell_weights[-1], name=CELL_TERMS),
            _rows("pattern", shares, name="share_right", **_slot_attributes(conflicts)),
            _rows(
                "field",
                np.stack([fields.support, fields.agreement], axis=1),
                name=FIELD_FIGURES,
                **_slot_attributes(np.stack([fields.left, fields.right], axis=1)),
            ),
            _rows("record_weight", taught.record_weights, name=RECORD_TERMS),
            _rows("record_context", values.record_context, name=RECORD_CONTEXT),
            _rows("word_rarity", cells["word_rarity"], name=tokens["words"]),
            _rows("trigram_rarity", cells["trigram_rarity"], name=tokens["trigrams"]),
        ]
        for kind, folds in learned.names.dictionaries.items():
            mean = (sum(folds[1:], folds[0]) / len(folds)).tocoo()
            parts.append(
                _rows(
                    f"dictionary_{kind}",
                    mean.data,
                    name=tokens["words"][mean.row],
                    detail=tokens[kind][mean.col],
                )
            )
    return {column: np.concatenate([part[column] for part in parts]) for column in parts[0]}


def _rows(part: str, value: ArrayLike, **keys: Any) -> Arrays:
    """One row for each value. The `keys` are broadcast over them."""
    keys = {"part": part, "name": "", "detail": ""} | dict.fromkeys(_IDS, -1) | keys
    columns = {key: np.asarray(keys[key], object if key in _TEXTS else np.int32) for key in keys}
    columns["value"] = np.asarray(value, np.float32)
    return {key: np.broadcast_to(of, np.shape(value)).ravel() for key, of in columns.items()}


def _direction(inverse: Ints) -> Any:
    return np.where(inverse, "inverse", "forward")


def _slot_attributes(ends: Ints) -> dict[str, Any]:
    """The name and the IRI are no attributes, so `detail` tells where a slot has them."""

    detail = [" with ".join(END_WORDS.get(end, "attribute") for end in row) for row in ends]
    numbers = (ends - FIRST_ATTRIBUTE).clip(-1)
    return {
        "detail": np.array(detail, object).reshape(-1, 1),
        "left_attribute": numbers[:, :1],
        "right_attribute": numbers[:, 1:],
    }
