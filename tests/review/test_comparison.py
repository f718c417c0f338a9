import polars as pl
import pytest

from ea_dgl.results.explain.graph import GraphTables
from ea_dgl.review.comparison import Comparer
from ea_dgl.review.links import published_correspondences
from ea_dgl.review.search import search

from ..results.explain.hand_run import ENTITIES, SEEDS, write_run


@pytest.fixture
def graphs(tmp_path):
    run = write_run(tmp_path)
    return {side: GraphTables(run[side].folder) for side in ENTITIES}


@pytest.fixture
def compare(graphs, tmp_path):
    """Each row as text: = marks the same, and brackets a difference."""

    def cell(it):
        return it and f"{it['property']} {it['sign']} " + ", ".join(
            "=" * (item["mark"] == "same")
            + "".join(f"[{piece}]" if differs else piece for piece, differs in item["parts"])
            for item in it["items"]
        )

    def compare(**ids):
        links = pl.DataFrame(SEEDS, ["left", "right", "source"], orient="row")
        groups = {side: links.select(id=side, key="right") for side in graphs}
        indexes = {side: ENTITIES[side].index(id_) for side, id_ in ids.items()}
        found = Comparer(graphs, groups, published_correspondences(tmp_path)).compare(indexes)
        return [(cell(row["left"]), cell(row["right"])) for rows in found.values() for row in rows]

    return compare


def test_like_properties_share_a_row_and_the_words_that_differ_are_marked(compare):
    assert compare(left="ann", right="ANN") == [
        ("birth = =1990-02-01", "dob = =1 February 1990"),
        ("name = Ann [Smith]", "label = Ann [Smyth]"),
        ("born → =paris", "from → =PARIS"),
        ("spouse → =bob", "husband ← =BOB"),
    ]


def test_the_model_s_correspondences_pair_what_disagrees(compare, tmp_path):
    assert compare(left="dan", right="DAN")[1:] == [("born → lyon", None), (None, "from → PARIS")]
    learned = {"left_relation": "born", "right_relation": "from", "inverse": False, "score": 0.9}
    pl.DataFrame(learned).write_parquet(tmp_path / "relations.parquet")
    assert compare(left="dan", right="DAN") == [
        ("birth = 1970-01-01", "dob = 1970-01-[02]"),
        ("born → [lyon]", "from → [PARIS]"),
    ]


def test_one_record_alone_has_no_marks(compare):
    assert compare(right="EVE1") == [(None, "label = Eve")]


def test_entities_are_found_by_id_name_or_value_the_exact_ones_first(graphs):
    def found(text):
        return [graphs[side].entity(index).id for side, index in search(graphs, text)]

    assert found("ANN") == ["ANN", "ann"]
    assert found(" smith an ") == ["ann"]
    assert found("eve")[0] == "eve"
    assert found("1985-07") == ["bob"]
    assert found(" ") == found(".*") == []
