import polars as pl
import pytest
import torch

import ea_dgl
from ea_dgl import InputError
from ea_dgl.datasets.synthetic.pair import generate_pair
from ea_dgl.evaluation.metrics import matching_metrics

STRUCTURE_ONLY = {"left_attributes": None, "right_attributes": None}


def align(pair, **changes):
    return ea_dgl.align(**pair.tables() | changes)


def links(result):
    return set(result.matches.select("left", "right").rows())


def test_structure_alone_aligns_and_finds_the_relations(tmp_path):
    result = align(generate_pair(2500), **STRUCTURE_ONLY, out=tmp_path / "out")
    assert result.metrics["matches"]["f1"] > 0.9
    relations = pl.read_parquet(tmp_path / "out" / "relations.parquet").filter(
        pl.col("score") > 0.5
    )
    assert ("publisher", "issuedBy", False) in [row[:3] for row in relations.rows()]
    assert len(relations) == 12


@pytest.mark.parametrize(("entities", "seed_share"), [(2000, 0), (2000, 0.4), (6000, 0.4)])
def test_scores_are_calibrated_when_many_entities_have_no_partner(entities, seed_share):
    pair = generate_pair(entities, unmatched=0.4, named=0.5, seed_share=seed_share)
    result = align(pair, seeds=pair.seeds if seed_share else None)
    assert result.metrics["matches"]["f1"] > 0.85
    expected = result.matches["score"].mean()
    assert result.metrics["matches"]["precision"] == pytest.approx(expected, abs=0.04)


def test_fifty_entities_need_no_seeds_and_the_random_seed_hardly_matters():
    pair = generate_pair(50, seed_share=0)
    results = [align(pair, seeds=None, settings={"seed": seed}) for seed in (0, 1)]
    assert all(result.metrics["matches"]["f1"] > 0.93 for result in results)
    assert len(links(results[0]) ^ links(results[1])) <= 2


@pytest.mark.parametrize("entities", [60, 1500])
def test_unrelated_graphs_give_next_to_no_matches(entities):
    one, other = generate_pair(entities, random_seed=1), generate_pair(entities, random_seed=2)
    result = ea_dgl.align(
        one.left,
        other.right,
        left_attributes=one.left_attributes,
        right_attributes=other.right_attributes,
    )
    assert len(result.matches) <= 1 + entities / 100


def test_with_neither_seeds_nor_literals_it_says_so(small_pair):
    with pytest.raises(InputError, match="no seeds, and no names or values"):
        align(small_pair, **STRUCTURE_ONLY, seeds=None)


def test_values_match_across_spellings_with_no_triples_in_common(tmp_path):
    days = pl.date_range(pl.date(1990, 1, 1), pl.date(1990, 3, 1), eager=True)
    sides = {}
    for side, attributes, form, amount in [
        ("left", ("born", "height"), "%Y-%m-%d", "{:d}"),
        ("right", ("dob", "size"), "%B %d, %Y", "{:,.1f}"),
    ]:
        rows = [
            (f"{side[0]}{at}", attribute, value)
            for at, day in enumerate(days)
            for attribute, value in zip(
                attributes, (day.strftime(form), amount.format(5000 + at)), strict=True
            )
        ]
        sides[side] = pl.DataFrame([(f"{side[0]}900", "near", f"{side[0]}901")], orient="row")
        sides[f"{side}_attributes"] = pl.DataFrame(rows, orient="row")
    result = ea_dgl.align(**sides, out=tmp_path / "out")
    assert links(result) == {(f"l{at}", f"r{at}") for at in range(len(days))}
    attributes = pl.read_parquet(tmp_path / "out" / "attributes.parquet")
    assert {row[:2] for row in attributes.rows()} == {("born", "dob"), ("height", "size")}


def test_a_shared_iri_is_evidence_but_a_shared_plain_id_is_not(small_pair):
    def same_graph_twice(prefix):
        graph = small_pair.left.with_columns(
            (prefix + pl.col(end)).alias(end) for end in ("head", "tail")
        )
        return ea_dgl.align(graph, graph)

    found = links(same_graph_twice("https://example.org/"))
    assert len(found) > 280
    assert all(left == right for left, right in found)
    with pytest.raises(InputError, match="nothing to start from"):
        same_graph_twice("")


def test_names_in_another_script_are_matched(small_pair):
    cyrillic = dict(zip("abcdefghiklmnoprstuvwy", "абкдефгхиклмнопрстуввы", strict=True))
    names = small_pair.right_attributes.filter(attribute="label").with_columns(
        pl.col("value").str.to_lowercase().str.replace_many(cyrillic)
    )
    assert align(small_pair, right_attributes=names, seeds=None).metrics["matches"]["f1"] > 0.9


def test_duplicates_share_a_partner_only_when_allowed(small_pair):
    twinned = small_pair.gold.drop_nulls().join(
        small_pair.left_attributes, left_on="left", right_on="entity", how="semi"
    )["left"][:20]

    def with_twins(table, column):
        twins = table.filter(pl.col(column).is_in(twinned.implode()))
        return pl.concat([table, twins.with_columns(pl.col(column) + "0000")])

    tables = {
        "left": with_twins(small_pair.left, "head"),
        "left_attributes": with_twins(small_pair.left_attributes, "entity"),
    }
    assert align(small_pair, **tables).matches["right"].is_unique().all()
    shared = align(small_pair, **tables, settings={"many_to_one": True}).matches
    partner = dict(shared.select("left", "right").rows())
    assert sum(partner.get(f"{left}0000", "") == partner.get(left) for left in twinned) >= 17


def test_wrong_seeds_are_pointed_out_but_not_overruled(tmp_path):
    pair = generate_pair(1000, seed_share=0.3)
    stolen = pair.gold.drop_nulls()["right"][:14]
    seeds = pair.seeds.with_columns(pair.seeds["right"].clone().scatter(range(14), stolen))
    result = align(pair, seeds=seeds, gold=None, out=tmp_path / "out")
    suspects = pl.read_parquet(tmp_path / "out" / "suspect_seeds.parquet")
    corrected = suspects.select("left", right="better_right").join(pair.seeds, on=["left", "right"])
    assert 12 <= len(corrected) <= len(suspects) <= 15
    assert result.matches.join(seeds, on="right").is_empty()
    best = result.candidates.filter(rank=1).join(pair.gold, on=["left", "right"])
    assert stolen.is_in(best["right"].implode()).sum() >= 11
    assert "doubtful seed" in (tmp_path / "out" / "review.csv").read_text()


def test_torch_gets_its_threads_back(small_pair):
    before = torch.get_num_threads()
    try:
        torch.set_num_threads(3)
        align(small_pair)
        assert torch.get_num_threads() == 3
    finally:
        torch.set_num_threads(before)


def test_seeds_from_an_exact_join_do_not_hurt():
    pair = generate_pair(3000, typos=0.6, seed_share=0)
    names = [
        table.filter(pl.col("attribute").is_in(["name", "label"]))
        for table in (pair.left_attributes, pair.right_attributes)
    ]
    joined = names[0].join(names[1], on="value").select(left="entity", right="entity_right")
    seeds = joined.join(pair.gold, on=["left", "right"])
    others = pair.gold.join(seeds, on="left", how="anti")
    plain, seeded = (
        matching_metrics(align(pair, seeds=given, gold=None).matches, others)["f1"]
        for given in (None, seeds)
    )
    assert len(seeds) > 800
    assert seeded >= plain - 0.01 > 0.9


def test_name_vectors_bridge_unrelated_spellings(tmp_path):
    english, french = ["dog", "cat", "horse", "cow"], ["chien", "chat", "cheval", "vache"]
    lines = [
        f"{word} {' '.join(str(int(at == axis)) for axis in range(8))}\n"
        for words in (english, french)
        for at, word in enumerate(words)
    ]
    (tmp_path / "vectors.txt").write_text("".join(lines))
    left, right = (
        pl.DataFrame([(word, "is", "Q1") for word in words], orient="row")
        for words in (english, french)
    )
    result = ea_dgl.align(left, right, settings={"word_vectors": tmp_path / "vectors.txt"})
    best = result.candidates.filter(rank=1).select("left", "right").rows()
    assert set(zip(english, french, strict=True)) <= set(best)
