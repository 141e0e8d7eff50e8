import threading
from concurrent.futures import ThreadPoolExecutor

import explorer
from explorer.analysis import ablation
from explorer.running import workshop
from tests.conftest import refusal


def test_slow_work_is_done_once_and_does_not_hold_up_quick_work(monkeypatch):
    started, release, calls = threading.Event(), threading.Event(), []

    def slow():
        calls.append(started.set())
        return release.wait(30)

    with ThreadPoolExecutor(5) as visitors:
        waiting = [visitors.submit(workshop.shared, "same", slow, slow=True) for _ in range(5)]
        started.wait(30)
        assert workshop.shared("quick", lambda: 7) == 7
        monkeypatch.setattr(workshop, "MOST_WAITING", 1)
        assert refusal(workshop.shared, "another", slow, slow=True).key == "busy"
        release.set()
    assert [future.result() for future in waiting] == [True] * 5 and len(calls) == 1


def test_the_cache_is_bounded_by_bytes():
    for n in range(8):
        workshop.shared(("large", n), lambda: bytes(workshop.CACHE_BYTES // 5))
    assert ("large", 0) not in workshop._cache and workshop._cache.currsize <= workshop.CACHE_BYTES


def test_too_large_a_head_grid_is_refused(bundled, monkeypatch):
    monkeypatch.setattr(ablation, "WORK_LIMIT", 1e9)
    assert refusal(ablation.probability_lost, explorer.run(bundled, "Birds sing.")).key == "too_much_work"


def test_slow_work_may_ask_for_more_slow_work():
    def outer():
        return workshop.shared("inner", lambda: 2, slow=True) + 1

    assert workshop.shared("outer", outer, slow=True) == 3
