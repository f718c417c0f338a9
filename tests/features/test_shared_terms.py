import polars as pl
import pytest

from ea_dgl.common.errors import InputError
from ea_dgl.data_contracts import AttributeNames, Relations
from ea_dgl.features.settings import FeatureSettings
from ea_dgl.features.shared_terms import build

IRI = "http://example.org/knows"


@pytest.fixture
def shared(tmp_path):
    terms = {"left": ["r1", IRI, "born"], "right": [IRI, "birthPlace", "r1"]}
    for side, ids in terms.items():
        (tmp_path / side).mkdir()
        table = pl.DataFrame({"id": ids}).with_row_index().cast({"index": pl.Int32})
        for contract in (Relations, AttributeNames):
            contract.write(table, tmp_path / side)

    def run(seeds=None):
        path = tmp_path / "relations.csv"
        path.write_text(seeds or "")
        settings = FeatureSettings(relation_seeds=path if seeds else None)
        arrays = build(tmp_path / "left", tmp_path / "right", settings.for_kind("shared_terms"))
        return {name: array.tolist() for name, array in arrays.items()}

    return run


def test_one_iri_is_one_relation_and_one_id_is_one_attribute(shared):
    assert shared() == {"relations": [[1, 0]], "attributes": [[0, 2], [1, 0]]}


def test_given_pairs_are_added_and_overrule_an_iri(shared):
    assert shared("left,right\nborn,birthPlace\n")["relations"] == [[1, 0], [2, 1]]
    assert shared(f"<{IRI}>\tbirthPlace\n")["relations"] == [[1, 1]]


def test_an_unknown_relation_is_named_with_its_line(shared):
    with pytest.raises(InputError, match="line 2: the right graph has no relation 'bornIn'"):
        shared("r1,r1\nborn,bornIn\n")
