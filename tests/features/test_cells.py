import numpy as np
import polars as pl
import pytest

from ea_dgl.common.sparse import Rows
from ea_dgl.datasets.synthetic.world import make_world
from ea_dgl.features.cells import cells_of
from ea_dgl.features.readings import read_values
from ea_dgl.features.statements import NAME
from ea_dgl.features.tokens import trigrams


def read(*texts):
    rows = read_values(pl.DataFrame({"text": texts, "column": 0}))
    return {row["text"]: row for row in rows.to_dicts()}


def test_trigrams_stay_within_their_text():
    holds = trigrams(pl.Series(["ab", "", "a", "ab ab"])).toarray()
    assert holds.sum(axis=1).tolist() == [2, 0, 1, 3]
    assert (holds[0] <= holds[3]).all()


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("01234567890", "0123 456 7890"),
        ("01234567890", "(0123) 456-7890"),
        ("212/759 -5941", "212-759-5941"),
        ("Sony DSC-H10/B", "sony DSCH10B"),
        ("$1,299.00", "1299"),
        ("25 Jan 2011", "2011-01-25T00:00:00Z"),
        ("3m 3sec", "3:03"),
        ("H&#233;ctor", "Héctor"),
    ],
)
def test_spellings_of_one_value_have_the_same_words(one, other):
    assert read(one)[one]["words"] == read(other)[other]["words"]


def test_placeholders_are_dropped_and_real_values_are_not():
    empty = ["Unknown", "NULL", "n/a", "-", "9999-12-31", "1900-01-01", "000-000-0000", "99999"]
    real = ["Nancy", "Unknown Pleasures", "0", "1900", "99", "北京"]
    assert set(read(*empty, *real)) == set(real)


def test_a_zero_is_a_placeholder_only_among_unique_numbers():
    assert "0" not in read(*["0"] * 4, *map(str, range(5000, 5040)))
    assert "0" in read(*["0"] * 4, *["1", "2", "3"] * 10)


def test_a_date_lies_within_its_year():
    rows = read("1996", "1996-01-01", "1996-12-31", "1997-01-01")
    year, *days = (rows[text] for text in sorted(rows))
    inside = {
        day["text"] for day in days if year["low"] <= (day["low"] + day["high"]) / 2 <= year["high"]
    }
    assert inside == {"1996-01-01", "1996-12-31"}


def test_an_ambiguous_date_is_read_as_the_rest_of_its_column():
    assert read("01/02/2024", "25/03/2024")["01/02/2024"]["words"] == "2024 20240201"
    assert read("01/02/2024", "03/25/2024")["01/02/2024"]["words"] == "2024 20240102"


def test_the_nearest_records_are_those_of_highest_cosine():
    names = make_world(120, 1, np.random.default_rng(0)).names
    place = pl.int_range(120, dtype=pl.Int32)
    stated = pl.select(entity=place % 60, attribute=NAME, text=names, side=place // 60)
    arrays = cells_of(stated, [61, 60])
    records = Rows.stored(arrays, "records").matrix()
    cosines = (records[:60] @ records[61:].T).toarray()
    found = np.take_along_axis(cosines, arrays["nearest"][:60, :2], 1)
    np.testing.assert_allclose(found, -np.sort(-cosines)[:, :2], atol=1e-6)
    assert (arrays["nearest"][60] == -1).all()
