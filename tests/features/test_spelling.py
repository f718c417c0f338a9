import numpy as np
import polars as pl

from ea_dgl.datasets.synthetic.world import make_world
from ea_dgl.features import spelling
from ea_dgl.features.tokens import plain, trigrams


def test_trigrams_stay_within_their_text():
    holds = trigrams(pl.Series(["ab", "", "a", "ab ab"])).toarray()
    assert holds.sum(axis=1).tolist() == [2, 0, 1, 3]
    assert (holds[0] <= holds[3]).all()


def test_the_nearest_are_those_of_highest_cosine():
    names = plain(make_world(120, 1, np.random.default_rng(0)).names)
    found = spelling.compare_spellings(pl.concat([pl.Series([""]), names]), 61, 2)
    cosines = (found.left.matrix() @ found.right.matrix().T).toarray()[1:]
    assert found.nearest[0].tolist() == [-1, -1]
    np.testing.assert_allclose(found.cosines[1:].clip(0), -np.sort(-cosines)[:, :2], atol=1e-6)
    rows, places = np.nonzero(found.nearest[1:] >= 0)
    listed = cosines[rows, found.nearest[1:][rows, places]]
    np.testing.assert_allclose(listed, found.cosines[1:][rows, places], atol=1e-6)


def test_a_name_is_found_where_every_trigram_is_too_common(monkeypatch):
    monkeypatch.setattr(spelling, "_POSTINGS_PER_TEXT", (50, 50))
    letters = np.random.default_rng(0).choice(list("abcd"), (2000, 20))
    names = pl.Series(["".join(row) for row in letters])
    found = spelling.compare_spellings(pl.concat([names.str.slice(1), names]), len(names), 1)
    assert (found.nearest[:, 0] == np.arange(len(names))).mean() > 0.9
