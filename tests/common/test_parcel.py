import gc
import pickle

import numpy as np
import pytest

from ea_dgl.common.parcel import Parcel, drive


def received(parcel):
    return pickle.loads(pickle.dumps(parcel)).value


def written(folder):
    return sum(path.stat().st_size for path in folder.iterdir())


@pytest.fixture
def table():
    return np.random.default_rng(0).normal(size=(500, 200))


def test_views_of_every_layout_arrive_whole_and_share_one_copy(table, tmp_path):
    views = [table, table.T, table[100:], table[::-1, ::2], table[:, 5:50], table[0], table[:0]]
    parcel = Parcel.of(views, tmp_path)
    for view, copy in zip(views, received(parcel), strict=True):
        np.testing.assert_array_equal(view, copy)
        assert copy.flags.writeable
    assert written(tmp_path) == table.nbytes
    assert len(parcel.pickled) < 5000


def test_an_array_is_written_once_and_a_mapped_one_never(table, tmp_path):
    mapped = received(Parcel.of(table, tmp_path))
    again = received(Parcel.of([table, mapped[250:]], tmp_path))
    np.testing.assert_array_equal(again[1], table[250:])
    assert written(tmp_path) == table.nbytes


def test_a_file_goes_with_the_last_array_that_needs_it(tmp_path):
    drive(tmp_path)
    array = np.arange(100_000)
    mapped = received(Parcel.of(array, tmp_path))
    del array
    gc.collect()
    assert written(tmp_path) == mapped.nbytes
    del mapped
    gc.collect()
    assert written(tmp_path) == 0
