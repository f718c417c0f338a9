from threading import Barrier

import pytest

from ea_dgl.common.threads import side_by_side


def test_the_calls_run_at_once_and_answer_in_order():
    barrier = Barrier(2, timeout=30)
    calls = [lambda number=number: (barrier.wait(), number)[1] for number in range(2)]
    assert side_by_side(*calls) == [0, 1]
    assert side_by_side() == []


def test_the_first_call_s_fault_is_raised_once_all_have_ended():
    ended = []

    def failing(error):
        ended.append(error)
        raise error

    with pytest.raises(KeyError):
        side_by_side(lambda: 1, lambda: failing(KeyError), lambda: failing(IndexError))
    assert set(ended) == {KeyError, IndexError}
