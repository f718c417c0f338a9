"""The clusters that `resolve` finds in generated sources."""

from random import Random

import numpy as np
import polars as pl
import pytest

import ea_dgl
from ea_dgl.common.errors import InputError
from ea_dgl.datasets.synthetic.sources import generate_sources
from ea_dgl.datasets.synthetic.world import make_world
from ea_dgl.pipeline import linkage


def resolve(sources, **options):
    return ea_dgl.resolve(sources, progress=False, **options)


def partition(result):
    members = result.clusters.group_by("cluster").agg(pl.concat_str("source", "id").sort())
    return sorted(members["source"].to_list())


def cluster_of(result, source, id_):
    return result.clusters.filter(source=source, id=id_)["cluster"].item()


def answers(*rows):
    names = ["left_source", "left", "right_source", "right", "answer"]
    return pl.DataFrame(rows, names, orient="row")


@pytest.fixture(scope="module")
def three():
    return generate_sources(3, 250, duplicates=0.2, random_seed=2)


@pytest.fixture(scope="module")
def shared_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


def test_duplicates_and_partners_come_together_in_any_order(three, shared_cache):
    result = resolve(three.tables, gold=three.gold, cache=shared_cache)
    assert result.metrics["pairs"]["f1"] > 0.95
    assert result.metrics["calibration_error"] < 0.04
    turned = {name: table.reverse() for name, table in reversed(three.tables.items())}
    assert resolve(turned, cache=shared_cache).clusters.equals(result.clusters)


def test_a_no_holds_through_every_path(three, shared_cache):
    # Two copies in one source, whose partners in both other sources would join them again.
    full = three.gold.filter(pl.col("source").n_unique().over("cluster") == 3)
    copies = full.filter(pl.len().over("cluster", "source") == 2).sort("cluster", "source")
    (source, one, thing), (_, other, _) = copies.head(2).rows()
    partner = full.filter(pl.col("source") != source, cluster=thing).row(0)[:2]
    before = resolve(three.tables, cache=shared_cache)
    assert cluster_of(before, source, one) == cluster_of(before, source, other)
    for apart in ((source, other), partner):
        given = answers((source, one, *apart, "no"))
        result = resolve(three.tables, answers=given, cache=shared_cache)
        assert cluster_of(result, source, one) != cluster_of(result, *apart)


def test_a_yes_joins_strangers_even_in_a_source_without_duplicates(three):
    table = three.tables["source1"].head(30)
    one, other = table["id"][:2]
    given = answers(("only", one, "only", other, "yes"))
    result = resolve({"only": table}, answers=given, duplicates=False)
    assert result.clusters["cluster"].n_unique() == 29
    assert cluster_of(result, "only", one) == cluster_of(result, "only", other)


def test_many_sources_need_few_pairs(monkeypatch):
    compared, compare = [], linkage.Linkage._compare
    counted = lambda *given: compared.append(1) or compare(*given)  # noqa: E731
    monkeypatch.setattr(linkage.Linkage, "_compare", counted)
    sources = generate_sources(7, 80, coverage=0.6, random_seed=2)
    # The columns have other names in some sources.
    tables = sources.tables | {
        name: sources.tables[name].rename(lambda own: own.replace("column", "field"))
        for name in ("source2", "source7")
    }
    result = resolve(tables, gold=sources.gold, duplicates=False)
    assert len(compared) == 6
    assert result.metrics["pairs"]["f1"] > 0.9
    assert not any(name.startswith("field") for name in result.records.columns)


def products(count, rng):
    """Families whose members differ only in a colour, a size or a model number."""
    letters, rows = "abcdefghiklmnoprstuvw", []
    words = ["".join(rng.choices(letters, k=rng.randint(4, 9))) for _ in range(count)]
    while len(rows) < count:
        brand, title = rng.choice(words[:20]), " ".join(rng.sample(words, 3))
        model, price = rng.randrange(1000, 9000), rng.randrange(20, 900)
        for at, colour in enumerate(
            rng.sample(["black", "white", "red", "silver"], rng.randint(1, 4))
        ):
            rows.append((f"{title} {colour} {brand[:2]}{model + at}", brand, f"{price}.99"))
    return rows


@pytest.mark.parametrize("share", [0, 0.02])
def test_rare_duplicates_stand_out_from_look_alikes(share):
    rng = Random(0)
    rows = products(1000, rng)
    copied = rng.sample(range(len(rows)), round(share * len(rows)))
    for row in copied:
        title, brand, price = rows[row]
        at = rng.randrange(12)
        rows.append((title[:at] + title[at + 1 :], brand, rng.choice([price, None])))
    table = pl.DataFrame(rows, ["title", "brand", "price"], orient="row").with_row_index("id")
    found = resolve({"shop": table}).clusters.sort(pl.col("id").cast(int))["cluster"].to_numpy()
    right = sum(found[copied] == found[len(rows) - len(copied) :])
    made = sum(size * (size - 1) // 2 for size in np.bincount(found))
    assert right >= 0.8 * len(copied)
    assert made - right <= max(0.1 * made, 1)


def test_thousands_of_equal_rows_are_one_cluster_but_empty_ones_are_not():
    table = generate_sources(1, 200, random_seed=2).tables["source1"].drop("id")
    unknown = pl.DataFrame({"name": ["n/a"] * 20})
    rows = pl.concat([table, table[[0] * 3000], unknown], how="diagonal").with_row_index("id")
    sizes = resolve({"rows": rows}).clusters["cluster"].value_counts()["count"]
    assert sorted(sizes) == [1] * 219 + [3001]


def graphs(count, kept):
    """Each has its own ids, and that share of a world's triples. The last runs them backwards."""
    rng = np.random.default_rng(0)
    triples, tables, gold = make_world(400, 8, rng).triples, {}, []
    for name in [f"g{at}" for at in range(count)]:
        own = triples[rng.random(len(triples)) < kept][:, :: -1 if len(gold) == count - 1 else 1]
        rows = [(f"{name}_{head}", f"{name}r{by}", f"{name}_{tail}") for head, by, tail in own]
        tables[name] = pl.DataFrame(rows, ["head", "relation", "tail"], orient="row")
        things = np.unique(own[:, ::2])
        ids = [f"{name}_{thing}" for thing in things]
        gold.append(pl.DataFrame({"source": name, "id": ids, "cluster": things}))
    return tables, pl.concat(gold)


def test_graphs_pool_their_neighbours(monkeypatch, tmp_path):
    tables, gold = graphs(3, 0.5)
    options = {"seeds": gold.filter(pl.col("cluster") % 5 == 0), "gold": gold}
    pooled = resolve(tables, **options).metrics["new_pairs"]
    monkeypatch.setattr(linkage.Linkage, "_compare_with_the_rest", lambda *_: None)
    alone = resolve(tables, **options).metrics["new_pairs"]
    assert pooled["f1"] > alone["f1"] + 0.01
    assert pooled["precision"] > 0.85


def test_graphs_with_nothing_to_start_from_are_refused():
    with pytest.raises(InputError, match="nothing to start from"):
        resolve(graphs(2, 0.1)[0])


def test_namesakes_in_a_graph_are_told_apart_by_their_neighbours():
    rng = Random(0)
    names = {
        f"p{at}": " ".join("".join(rng.choices("abdeiklmnoru", k=7)) for _ in "ab")
        for at in range(100)
    }
    born = {person: f"town{at % 20}" for at, person in enumerate(names)}
    for at in range(20):
        names[f"q{at}"], born[f"q{at}"] = names[f"p{at}"], f"town{at if at < 10 else at - 1}"
    triples = [(person, "born", town) for person, town in born.items()]
    triples += [(f"p{at}", "knows", f"p{at + 1}") for at in range(20, 99)]
    values = [(person, "name", name) for person, name in names.items()]
    graph, attributes = (pl.DataFrame(rows, orient="row") for rows in (triples, values))
    result = resolve({"g": graph}, attributes={"g": attributes})
    joined = [members for members in partition(result) if len(members) > 1]
    assert joined == [[f"gp{at}", f"gq{at}"] for at in range(10)]


def test_rows_that_are_equal_by_chance_stay_apart():
    rng = Random(0)
    columns = {
        name: rng.choices([name + own for own in "abcde"], k=1000)
        for name in ("sex", "age", "land")
    }
    table = pl.DataFrame(columns).with_row_index("id")
    assert resolve({"survey": table}).clusters["cluster"].n_unique() == 1000


def test_stated_duplicates_are_looked_for_harder():
    sources = generate_sources(1, 400, duplicates=0.02, noise=0.9, random_seed=5)
    found = [
        resolve(sources.tables, gold=sources.gold, duplicates=stated).metrics["pairs"]["found"]
        for stated in (False, None, True)
    ]
    assert found[0] == 0
    assert found[1] < found[2] <= 8


def test_a_column_of_placeholders_alone_stays_empty():
    table = pl.DataFrame({"id": [1, 2], "name": ["Ann Smith", "Bo Larsen"], "phone": ["n/a"] * 2})
    records = resolve({"crm": table}).records
    assert sorted(records["name"]) == ["Ann Smith", "Bo Larsen"]
    assert records["phone"].to_list() == [None, None]
