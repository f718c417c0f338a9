"""Cluster ids from one result to the next."""

import random
from collections import Counter
from dataclasses import dataclass

import polars as pl
import pytest

from ea_dgl.data_contracts.clusters import ClusterChanges, Clusters, RetiredIds
from ea_dgl.data_contracts.linkage import Members
from ea_dgl.results.publish.cluster_changes import Clustered, write_cluster_changes
from ea_dgl.stages.clusters.ids import number_clusters


@dataclass
class Result:
    artifact: object
    sources: dict

    def __post_init__(self):
        self.ids = dict(Clusters.read(self.artifact.folder).select("id", "cluster").rows())
        self.retired = dict(RetiredIds.read(self.artifact.folder).rows())


@pytest.fixture
def numbered(stage, source):
    """The result for these groups of ids, which are those of one source."""

    def number(groups, earlier=None, values=None, name="s"):
        rows = [(name, id_, group, 1.0) for group, ids in enumerate(groups) for id_ in ids]
        members = pl.DataFrame(rows, Members.column_names(), orient="row")
        sources = {name: source(values or {id_: [] for id_ in sorted(members["id"])})}
        made = stage(
            number_clusters,
            sources=sources,
            linkage=stage(lambda work: Members.write(members, work.folder)),
            basis="",
            first_id=earlier.artifact.summary["next_id"] if earlier else 1,
            earlier=earlier and earlier.artifact,
            earlier_sources=earlier and earlier.sources,
        )
        return Result(made, sources)

    return number


@pytest.fixture
def compared(stage):
    def compare(*results):
        both = [Clustered(result.artifact.folder, result.sources) for result in results]
        made = stage(lambda work: write_cluster_changes(*both, None, work.folder))
        traced = stage(lambda work: write_cluster_changes(*both, None, work.folder, is_traced=True))
        assert traced.digest == made.digest
        return ClusterChanges.read(made.folder).rows(), made.summary

    return compare


def test_a_worked_example(numbered, compared):
    first = numbered(["jk", "ab", "cde", "f", "gh", "i"])
    assert list(first.ids.values()) == [1, 1, 2, 2, 2, 3, 4, 4, 5, 6, 6]
    second = numbered(["abx", "c", "de", "fgh", "j"], first)
    assert second.ids == dict(zip("abxdefghjc", [1, 1, 1, 2, 2, 4, 4, 4, 6, 7], strict=True))
    assert second.retired == {3: 4, 5: None}
    changes, counts = compared(first, second)
    assert changes == [
        ("merged", 3, 4, 1),
        ("split", 2, 7, 1),
        ("removed", 5, None, 1),
        ("removed", 6, None, 1),
        ("added", None, 1, 1),
    ]
    assert counts == {"appeared": 2, "vanished": 2, "overruled": 0, "merged": 1, "split": 1}
    third = numbered(["abxfgh", "c", "de", "j", "i"], second)
    assert third.retired == {3: 1, 4: 1, 5: None}
    assert third.ids["i"] == 8


@pytest.mark.parametrize("seed", range(3))
def test_ids_last_and_are_never_given_again(numbered, seed):
    draw, earlier, issued = random.Random(seed), None, set()
    labels = {f"e{n}": draw.randrange(25) for n in range(60)}
    for step in range(5):
        one, other = draw.sample(sorted({*labels.values()}), 2)
        labels = {id_: one if own == other else own for id_, own in labels.items()}
        labels = {id_: own for id_, own in labels.items() if draw.random() > 0.08}
        labels |= {id_: draw.randrange(40) for id_ in draw.sample(sorted(labels), 6)}
        labels |= {f"n{step}-{n}": draw.randrange(40) for n in range(5)}
        groups = [[id_ for id_ in labels if labels[id_] == own] for own in {*labels.values()}]
        now, before = numbered(groups, earlier), earlier.ids if earlier else {}
        ids = {*now.ids.values()}
        assert len({(labels[id_], own) for id_, own in now.ids.items()}) == len(ids) == len(groups)
        assert not (ids - {*before.values()}) & issued
        issued |= ids
        assert now.retired.keys() == issued - ids
        assert {*now.retired.values()} <= ids | {None}
        shared = Counter((before[id_], now.ids[id_]) for id_ in before.keys() & now.ids.keys())
        assert all(shared[own, own] for own in ids & {*before.values()})
        # No id passes over a larger overlap.
        assert all(n <= max(shared[old, old], shared[new, new]) for (old, new), n in shared.items())
        if step == 4:
            assert numbered(groups[::-1], earlier).ids == now.ids == numbered(groups, now).ids
        earlier = now


def person(n, *more):
    return [f"Name {n}", f"{n} High Street", f"555-{n:04}", "UK", *more]


def table(people):
    """Rows that are numbered by their place."""
    return {str(row): values for row, values in enumerate(people)}


@pytest.mark.parametrize("stamp", [[], ["exported today"]])
def test_an_id_follows_its_record_when_rows_are_numbered_anew(numbered, stamp):
    first = numbered([[str(n)] for n in range(30)], values=table(map(person, range(30))))
    people = [person(99, *stamp), *(person(n, *stamp) for n in range(29))]
    people[5][0] = "A new name"
    second = numbered([[str(n)] for n in range(30)], first, table(people))
    assert [second.ids[str(n + 1)] for n in range(29)] == [first.ids[str(n)] for n in range(29)]
    assert second.ids["0"] == 31
    assert second.retired == {first.ids["29"]: None}


def test_ids_survive_edits_and_a_renamed_source_but_not_other_data(numbered):
    groups, people = [[str(n)] for n in range(30)], table(map(person, range(30)))
    first = numbered(groups, values=people)
    assert numbered(groups, first, people, name="renamed").ids == first.ids
    assert numbered(groups, first, people | {"3": person(77)}).ids == first.ids
    others = numbered(groups, first, table(map(person, range(100, 130))))
    assert others.retired.keys() == {*first.ids.values()}
