import numpy as np
import pytest

from ea_dgl.common.sorted_keys import equal_keys, is_among


@pytest.mark.parametrize("count", [0, 1, 30])
def test_joins_agree_with_comparing_every_two(count):
    random = np.random.default_rng(0)
    keys, wanted = np.sort(random.integers(10, size=count)), random.integers(-2, 12, 40)
    equal = wanted[:, None] == keys
    np.testing.assert_array_equal(equal_keys(keys, wanted), equal.nonzero())
    np.testing.assert_array_equal(is_among(keys, wanted), equal.any(axis=1))
