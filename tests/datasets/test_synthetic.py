import polars as pl
import pytest

from ea_dgl.datasets.synthetic.pair import generate_hard_pair, generate_pair


def test_a_pair_has_the_size_hubs_and_faults_asked_for():
    pair = generate_pair(5000, triples_per_entity=5, unmatched=0.2, typos=0.5, named=1)
    degrees = pl.concat([pair.left["head"], pair.left["tail"]]).value_counts()["count"]
    assert len(degrees) == pytest.approx(5000, rel=0.02)
    assert len(pair.left) == pytest.approx(25_000, rel=0.15)
    assert degrees.max() > 50 * degrees.median()
    assert pair.gold["right"].null_count() == pair.gold["left"].null_count() == 1000

    names = pair.left_attributes.filter(attribute="name").select(left="entity", name="value")
    labels = pair.right_attributes.filter(attribute="label").select(right="entity", label="value")
    both = pair.gold.join(names, on="left").join(labels, on="right")
    assert (both["name"] != both["label"]).mean() == pytest.approx(0.5, abs=0.06)


def test_ids_say_nothing_and_seeds_are_not_in_the_gold(small_pair):
    links = small_pair.gold.drop_nulls()
    assert (links["left"].str.slice(1) == links["right"].str.slice(1)).mean() < 0.03
    assert links.join(small_pair.seeds, on="left").is_empty()


def test_the_seed_decides_the_pair():
    assert generate_pair(50, random_seed=3).left.equals(generate_pair(50, random_seed=3).left)
    assert not generate_pair(50, random_seed=3).left.equals(generate_pair(50, random_seed=4).left)


def test_a_hard_pair_has_namesakes_and_a_third_without_a_partner():
    pair = generate_hard_pair(3000)
    names = pair.left_attributes.filter(attribute="name")["value"]
    assert 0.25 < names.is_duplicated().mean() < 0.5
    assert pair.gold["right"].null_count() == pytest.approx(1000, abs=30)
