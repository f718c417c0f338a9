"""A finished `resolve` run that is small enough to check on paper. An entity is `source:id`."""

from ea_dgl import data_contracts as graphs
from ea_dgl.data_contracts import linkage
from ea_dgl.data_contracts.clusters import Clusters
from ea_dgl.results.resolved import Resolved

from .explain.hand_run import write_artifact


def write_clusters(
    root, sources, clusters, *, shared=None, inverse=(), scores=None, links=(), known=()
):
    """The run's artifacts by name, and `sources` with those of the sources.

    `sources` holds each entity's values by attribute. A value may be a list, a text with its
    language, or `>ID` for a neighbour. An entity whose id ends in `Class` is not matched, and any
    other that `clusters` does not list is alone. A link has two entities, a probability, and
    weights by term or by the two attributes.
    """

    def artifact(name, tables, **summary):
        return write_artifact(root / name, tables, **summary)

    def ends(*entities):
        return [part for entity in entities for part in entity.split(":", 1)]

    ingested, attributes, relations, shared = {}, [], [], shared or {}
    for number, (source, entities) in enumerate(sources.items()):
        tables = _graph(entities)
        ingested[source] = artifact(f"source-{number}", tables)
        for _, own in tables[graphs.AttributeNames]:
            attributes.append((source, own, shared.get(own, own)))
        for _, own in tables[graphs.Relations]:
            relations.append((source, own, shared.get(own, own), own in inverse))
    everyone = [f"{s}:{id_}" for s in sorted(sources) for id_ in sources[s] if "Class" not in id_]
    joined = {entity for cluster in clusters for entity in cluster}
    groups = [*clusters, *([entity] for entity in everyone if entity not in joined)]
    members = [
        (*ends(entity), number, (scores or {}).get(entity, 1))
        for number, group in enumerate(groups, 1)
        for entity in sorted(group)
    ]
    weights = [
        (number, *(("cell", *key) if isinstance(key, tuple) else (key, None, None, None)), weight)
        for number, (*_, own) in enumerate(links)
        for key, weight in own.items()
    ]
    tables = {
        linkage.SharedAttributes: attributes,
        linkage.SharedRelations: relations,
        linkage.ScoredLinks: [(*ends(a, b), "pairs", chance, chance) for a, b, chance, _ in links],
        linkage.LinkWeights: weights,
    }
    duplicates = {source: {"copies": 0, "stated": None} for source in sources}
    given = [(*ends(a, b), kind) for a, b, kind in known]
    kinds = [kind for *_, kind in known]
    counts = {"seeds": "seed", "confirmed": "yes", "rejected": "no"}
    return {
        "sources": ingested,
        "known": artifact(
            "known", {linkage.KnownPairs: given}, **{k: kinds.count(v) for k, v in counts.items()}
        ),
        "linkage": artifact("linkage", tables, duplicates=duplicates),
        "clusters": artifact("clusters", {Clusters: members}),
    }


def as_resolved(run):
    sources = {name: source.folder for name, source in run["sources"].items()}
    return Resolved(sources, *(run[name].folder for name in ("known", "linkage", "clusters")))


def _graph(entities):
    index = {id_: at for at, id_ in enumerate(entities)}
    attributes, relations, values, triples = {}, {}, [], []
    for id_, stated in entities.items():
        for name, given in stated.items():
            for value in given if isinstance(given, list) else [given]:
                text, language = value if isinstance(value, tuple) else (value, None)
                if text.startswith(">"):
                    relation = relations.setdefault(name, len(relations))
                    triples.append((index[id_], relation, index[text[1:]]))
                else:
                    attribute = attributes.setdefault(name, len(attributes))
                    values.append((index[id_], attribute, text, language, None))
    names = [own.get("name") or own.get("label") for own in entities.values()]
    return {
        graphs.Entities: [
            (at, id_, name if isinstance(name, str) else None, "Class" not in id_)
            for (id_, at), name in zip(index.items(), names, strict=True)
        ],
        graphs.AttributeNames: list(enumerate(attributes)),
        graphs.Attributes: values,
        graphs.Relations: list(enumerate(relations)),
        graphs.Triples: sorted(triples),
    }


PEOPLE = {
    "crm": {
        "1": {"name": "Ann Smith", "town": "Oslo"},
        "2": {"name": "Bob Ray", "town": "Rome"},
        "3": {"name": "Bob Roy", "town": "Rome"},
        "4": {"name": "Di Orr", "town": "Bern"},
        "5": {"name": "Ed Poe", "town": "Riga"},
        "Class": {"name": "Person"},
    },
    "shop": {
        "1": {"label": "Ann Smyth", "city": "Oslo"},
        "7": {"label": "Bob Ray", "city": "Rome"},
        "8": {"label": "Cy Fox", "city": "Graz"},
        "9": {"label": "CY FOX", "city": "Graz"},
    },
    "web": {
        "x": {"name": "A. Smyth"},
        "y": {"name": "Di Orr", "town": "Bonn"},
        "z": {"name": "[red]<i>Robert"},
    },
}


def write_people(root):
    """Ann is joined through a path, two Bobs compete, Cy stands twice, and Di was answered no."""
    ann = {"prior": -2, ("name", "name", 0.8): 1, ("town", "city", 1): 3}
    return write_clusters(
        root,
        PEOPLE,
        [["crm:1", "shop:1", "web:x"], ["crm:2", "shop:7", "web:z"], ["shop:8", "shop:9"]],
        shared={"label": "name", "city": "town"},
        scores={"web:x": 0.7, "crm:3": 0.8},
        links=[
            ("crm:1", "shop:1", 0.95, ann),
            ("shop:1", "web:x", 0.7, {("label", "name", 0.6): 0.5, ("city", None, 0): -0.2}),
            ("crm:2", "shop:7", 0.99, {"records": 4.6}),
            ("crm:3", "shop:7", 0.6, {"records": 0.4}),
            ("crm:5", "web:x", 0.1, {"prior": -2.2}),
        ],
        known=[("crm:2", "web:z", "seed"), ("crm:4", "web:y", "no"), ("crm:4", "shop:8", "no")],
    )
