"""The time of a search is the search's own."""

import gc

import pytest

from workbench.kernel.failures import OutOfTime, check_clock, time_limit


def test_the_garbage_collector_takes_none_of_a_search_s_time():
    passes = []

    def count(phase, _):
        passes.append(phase)

    gc.callbacks.append(count)
    try:
        with time_limit(60):
            passes.clear()
            kept = [[] for _ in range(2 * gc.get_threshold()[0])]
            during = len(passes)
    finally:
        gc.callbacks.remove(count)
    assert kept
    assert during == 0


def test_the_collector_resumes_when_the_time_is_up():
    with pytest.raises(OutOfTime), time_limit(60), time_limit(-1):
        check_clock()
    assert gc.isenabled()
