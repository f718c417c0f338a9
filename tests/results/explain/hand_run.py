"""A finished run that is small enough to check on paper."""

import json

import polars as pl

from ea_dgl import data_contracts as contracts
from ea_dgl.cache.artifact import Artifact, Manifest

TRIPLES = {
    "left": "ann born paris, bob born paris, cy born lyon, dan born lyon, ann spouse bob",
    "right": "ANN from PARIS, BOB from PARIS, CY from LYON, DAN from PARIS, BOB husband ANN",
}
ENTITIES = {
    "left": ["ann", "bob", "cy", "dan", "eve", "paris", "lyon", "http://example.org/Person"],
    "right": ["ANN", "BOB", "CY", "DAN", "EVE1", "EVE2", "PARIS", "LYON"],
}
NAMES = {"ann": "Ann Smith", "ANN": "Ann Smyth", "cy": "Cy", "CY": "Cy"}
NAMES |= {"EVE1": "Eve", "EVE2": "Eve"}
DATES = {"ann": "1990-02-01", "ANN": "1 February 1990", "bob": "1985-07-04", "BOB": "04/07/1985"}
DATES |= {"dan": "1970-01-01", "DAN": "1970-01-02"}
SEEDS = [("paris", "PARIS", "seed"), ("lyon", "LYON", "seed"), ("bob", "BOB", "seed")]
SEEDS += [("cy", "CY", "answer")]
RANKING = [
    ("ann", "ANN", 0.95, True),
    ("ann", "DAN", 0.04, False),
    ("dan", "DAN", 0.3, True),
    ("dan", "EVE2", 0.1, False),
    ("eve", "ANN", 0.01, False),
    ("eve", "EVE1", 0.2, False),
    ("eve", "EVE2", 0.2, False),
]


def write_artifact(folder, tables, **summary):
    """`tables` holds rows by contract."""
    folder.mkdir(parents=True)
    for contract, rows in tables.items():
        contract.write(pl.DataFrame(rows, contract.create_empty().schema, orient="row"), folder)
    name = folder.name
    return Artifact(folder, Manifest(stage=name, key=name, files={}, summary=summary, seconds=0))


def write_run(
    root,
    *,
    triples=TRIPLES,
    entities=ENTITIES,
    names=NAMES,
    dates=DATES,
    seeds=SEEDS,
    ranking=RANKING,
    threshold=0.5,
    decoder="belief",
    exports=None,
    history=(),
    notices=(),
    gold=None,
):
    """The run's artifacts by name. `gold` holds a left id, a right id and the latter's place."""
    index = {side: {id_: at for at, id_ in enumerate(ids)} for side, ids in entities.items()}
    artifacts = {}

    def artifact(name, tables, **summary):
        artifacts[name] = write_artifact(root / name, tables, **summary)
        return root / name

    def indexed(rows):
        return [(index["left"].get(a), index["right"].get(b), *rest) for a, b, *rest in rows]

    for side, at in index.items():
        edges = [triple.split() for triple in triples[side].split(", ") if triple]
        relations = sorted({relation for _, relation, _ in edges})
        attributes = ["name", "birth"] if side == "left" else ["label", "dob"]
        tables = {
            contracts.Entities: [(at[e], e, names.get(e), not e.endswith("Person")) for e in at],
            contracts.Relations: list(enumerate(relations)),
            contracts.Triples: sorted((at[h], relations.index(r), at[t]) for h, r, t in edges),
            contracts.AttributeNames: list(enumerate(attributes)),
            contracts.Attributes: [
                (at[entity], attribute, value, None, None)
                for attribute, values in enumerate([names, dates])
                for entity, value in values.items()
                if entity in at
            ],
        }
        artifact(side, tables, notices=list(notices))
    rejected = indexed([("dan", "ANN")] if "dan" in index["left"] else [])
    given = {contracts.Links: indexed(seeds), contracts.Rejected: rejected}
    confirmed = sum(source == "answer" for *_, source in seeds)
    artifact("training", given, links=len(seeds), confirmed=confirmed, rejected=len(rejected))
    artifact("validation", {contracts.Links: []}, links=0)
    model = artifact("model", {}, model="pairgraph")
    (model / "history.json").write_text(json.dumps(history))
    (model / "exports").mkdir()
    for name, rows in (exports or {}).items():
        pl.DataFrame(rows).write_parquet(model / "exports" / f"{name}.parquet")
    rows = [(*row, row[3] and row[2] >= (threshold or 0)) for row in indexed(ranking)]
    said = {"decoder": decoder, "threshold": threshold, "matches": sum(row[4] for row in rows)}
    said["probabilities"] = decoder == "belief"
    artifact("alignment", {contracts.Ranking: sorted((*row, None) for row in rows)}, **said)
    if gold:
        places = [(a, b, place, place) for a, b, place in indexed(gold) if place]
        artifact(
            "test", {contracts.TestLinks: [row[:2] for row in indexed(gold)]}, links=len(places)
        )
        ranks = {"hits@1": 0.25, "hits@5": 0.5, "hits@10": 0.75, "mrr": 0.4}
        metrics = {"all_candidates": ranks, "test_candidates": ranks, "complete_gold": False}
        metrics["matches"] = {"precision": 0.125, "recall": 0.375, "f1": 0.1875, "judged": 1}
        artifact("metrics", {contracts.Places: places}, **metrics)
    return artifacts
