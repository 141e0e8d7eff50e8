"""The server's cache and queues. Work here waits for an event, never for a time."""

import asyncio
import dataclasses
import threading
from functools import partial, wraps
from itertools import count

import pytest
from explorer.hosts.server.asking import Ask
from explorer.hosts.server.server import Server

import explorer
from explorer.analysis import ablation
from explorer.errors import Problem
from explorer.exports import saving
from explorer.hosts.server import scheduler as limits
from explorer.hosts.server import warm_up
from explorer.hosts.server.answers import NO_SCREEN, Answers
from explorer.hosts.server.registry import Shelf
from explorer.hosts.server.scheduler import Desk
from explorer.inference import progress, workshop
from explorer.lesson.stages.memory import sense_words
from tests.conftest import refusal


def at_a_desk(test):
    @wraps(test)
    def run(*arguments, **keywords):
        asyncio.run(asyncio.wait_for(test(*arguments, **keywords), 60))

    return run


class Held:
    """Work that goes on, and reports, until it is released."""

    def __init__(self):
        self.started, self.release, self.ended, self.calls = *(threading.Event() for _ in range(3)), 0

    def __call__(self):
        self.calls += 1
        self.started.set()
        try:
            while not self.release.wait(0.01):
                progress.report(0.5)
            return "made"
        finally:
            self.ended.set()

    def asked_at(self, desk, slow=True, **more):
        return asyncio.create_task(desk.serve(partial(workshop.shared, self, self, slow), **more))


async def until(condition):
    while not condition():
        await asyncio.sleep(0.005)


@at_a_desk
async def test_slow_work_is_done_once_with_progress_and_does_not_hold_up_quick_work():
    desk, slow, shares = Desk(), Held(), []
    waiting = [slow.asked_at(desk, report=shares.append) for _ in range(5)]
    await until(lambda: 0.5 in shares)
    assert await desk.serve(partial(workshop.shared, object(), lambda: 7)) == 7
    slow.release.set()
    assert await asyncio.gather(*waiting) == ["made"] * 5 and slow.calls == 1


class InPieces:
    """Long work that reports before each piece. The first piece lasts until it is released."""

    def __init__(self, log):
        self.log, self.first = log, Held()

    def __call__(self):
        for piece in range(3):
            progress.report(piece / 3)
            if piece == 0:
                with progress.as_a_detail():
                    self.first()
            self.log.append(piece)
        return b"file"


async def order_of_work(desk, asking, long):
    """In what order the pieces are done, when another's slow run is asked for during the first."""
    waiting = asyncio.create_task(asking)
    await until(long.first.started.is_set)
    other = asyncio.create_task(
        desk.serve(partial(workshop.shared, object(), partial(long.log.append, "other"), True))
    )
    await until(lambda: len(desk.slow.jobs) == 2)
    long.first.release.set()
    await asyncio.gather(waiting, other)
    return long.log


@pytest.mark.parametrize(("kind", "maker"), [("lesson", "lesson_file"), ("html", "handout_file")])
@at_a_desk
async def test_another_s_run_waits_only_for_the_piece_of_a_save_that_is_in_hand(kind, maker, monkeypatch):
    answers, long = Answers(Server(Shelf([]), None)), InPieces([])
    monkeypatch.setattr(saving, maker, lambda *_: long())
    asking = answers.file(Ask("model=bundled-gpt&text=A+file+in+pieces", kind=kind))
    assert await order_of_work(answers.desk, asking, long) == [0, "other", 1, 2]


@pytest.mark.xfail(strict=True, reason="a run is one piece, however many tokens it writes")
@at_a_desk
async def test_another_s_run_does_not_wait_for_all_the_steps_of_a_long_run():
    desk, long = Desk(), InPieces([])
    assert await order_of_work(desk, desk.serve(partial(workshop.shared, long, long, True)), long) == [
        0,
        "other",
        1,
        2,
    ]


@at_a_desk
async def test_a_save_that_nobody_waits_for_gives_up_its_turn():
    desk, long = Desk(), InPieces([])
    waiting = asyncio.create_task(desk.serve(partial(workshop.shared, long, long, True, True)))
    await until(long.first.started.is_set)
    waiting.cancel()
    assert await desk.serve(partial(workshop.shared, object(), lambda: 7, True)) == 7 and long.log == []


@at_a_desk
async def test_a_full_queue_refuses_but_a_kept_answer_is_still_given(monkeypatch):
    monkeypatch.setattr(limits, "MOST_SLOW_ORDERS", 1)
    monkeypatch.setattr(limits, "MOST_WAITING", 2)
    desk, slow, quick = Desk(), Held(), Held()
    waiting = [slow.asked_at(desk)]
    await until(slow.started.is_set)
    with pytest.raises(Problem, match="Too many"):
        await Held().asked_at(desk)
    waiting += [quick.asked_at(desk, slow=False) for _ in range(2)]
    await until(quick.started.is_set)
    with pytest.raises(Problem, match="Too many"):
        await desk.serve(lambda: "drawn")
    assert await desk.serve(lambda: "drawn", lambda: "kept") == "kept"
    slow.release.set(), quick.release.set()
    assert await asyncio.gather(*waiting) == ["made"] * 3
    assert await desk.serve(lambda: "drawn") == "drawn"


@at_a_desk
async def test_work_is_dropped_when_its_last_visitor_leaves():
    desk, running, queued = Desk(), Held(), Held()
    first, second, third = running.asked_at(desk), running.asked_at(desk), queued.asked_at(desk)
    await until(lambda: len(desk.slow.jobs) == 2)
    first.cancel(), third.cancel()
    await until(lambda: len(desk.slow.jobs) == 1)
    assert not running.ended.is_set()
    second.cancel()
    await until(running.ended.is_set)
    assert await desk.serve(partial(workshop.shared, object(), lambda: 7, True)) == 7
    assert queued.calls == 0 and running not in workshop._cache


@at_a_desk
async def test_looking_ahead_waits_for_real_requests_and_never_runs_the_model():
    desk, real, unwanted, drawn = Desk(), Held(), Held(), threading.Event()
    assert await desk.serve_ahead(partial(workshop.shared, unwanted, unwanted), lambda: None) is None
    waiting = real.asked_at(desk, slow=False)
    await until(real.started.is_set)
    ahead = asyncio.create_task(desk.serve_ahead(lambda: drawn.set() or "ahead", lambda: None))
    assert await desk.serve(lambda: "real") == "real" and not drawn.is_set()
    real.release.set()
    assert (await waiting, await ahead, unwanted.calls) == ("made", "ahead", 0)


@at_a_desk
async def test_looking_ahead_opens_no_model():
    shelf = Shelf([])
    assert await Answers(Server(shelf, None)).screen(Ask("task=continue", ahead=True), print) == NO_SCREEN
    assert not any(entry.checkpoint for entry in shelf.entries.values())


@at_a_desk
async def test_a_slow_drawing_does_not_keep_its_turn():
    desk, opening = Desk(), Held()
    waiting = asyncio.create_task(desk.serve(opening))
    await until(opening.started.is_set)
    assert await desk.serve(lambda: "drawn") == "drawn"
    opening.release.set()
    await waiting


@at_a_desk
async def test_a_screen_gets_all_its_results_though_the_cache_holds_only_one(monkeypatch):
    monkeypatch.setattr(workshop, "SMALL_RESULT", workshop.CACHE_BYTES)
    made = count(1)

    def draw():
        return [workshop.shared(("outsize", n), lambda: next(made)) for n in range(3)]

    assert await Desk().serve(draw) == [1, 2, 3]


@at_a_desk
async def test_work_may_ask_for_more_work_and_its_failure_reaches_the_screen():
    def outer():
        return workshop.shared("inner", lambda: 2, slow=True) + 1

    def fails():
        raise Problem("empty")

    desk = Desk()
    assert await desk.serve(partial(workshop.shared, "outer", outer, True)) == 3
    assert (await desk.serve(partial(refusal, workshop.shared, "fails", fails))).key == "empty"


def test_the_cache_is_bounded_by_bytes():
    for n in range(8):
        workshop.shared(("large", n), lambda: bytes(workshop.CACHE_BYTES // 5))
    assert ("large", 0) not in workshop._cache and workshop._cache.currsize <= workshop.CACHE_BYTES


def test_too_large_a_head_grid_is_refused(bundled, monkeypatch):
    monkeypatch.setattr(ablation, "WORK_LIMIT", 1e9)
    assert refusal(ablation.probability_lost, explorer.run(bundled, "Birds sing.")).key == "too_much_work"


@at_a_desk
async def test_a_prepared_model_draws_every_word_s_senses_without_running(bundled, monkeypatch):
    monkeypatch.setattr(warm_up, "FIRST_SCREEN_PAUSE", 0)
    fresh = dataclasses.replace(bundled, name="fresh")
    fetches = [
        partial(sense_words.shared_vectors, fresh, frozenset(), word) for word in sense_words.words().values()
    ]
    assert all(isinstance(workshop.attempt(fetch, {}), workshop.Order) for fetch in fetches)
    await warm_up.prepare(Desk(), fresh)
    assert not any(isinstance(workshop.attempt(fetch, {}), workshop.Order) for fetch in fetches)
