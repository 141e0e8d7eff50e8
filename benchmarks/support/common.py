import random
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, sync_playwright

from tests import servers

ENGLISH = "The old library opens early, and many students read there before their lessons begin. "


def side_by_side(*works: Callable[[], object], rounds: int = 15) -> list[float]:
    """The median seconds of each, taken in turns so that all meet the same conditions."""
    times: list[list[float]] = [[] for _ in works]
    for _ in range(rounds + 1):
        for work, taken in zip(works, times, strict=True):
            start = time.perf_counter()
            work()
            taken.append(time.perf_counter() - start)
    return [statistics.median(taken[1:]) for taken in times]


def new_sentences() -> Iterator[str]:
    """Thousands of different sentences of about 12 tokens."""
    who = ["私", "彼", "彼女", "トム", "母", "父", "先生", "兄", "姉", "友達"]
    when = ["昨日", "今朝", "先週", "去年", "今日"]
    where = ["駅", "店", "学校", "公園", "東京", "京都", "町", "空港"]
    what = ["本", "花", "水", "パン", "時計", "傘", "靴", "地図"]
    sentences = [f"{a}は{b}、{c}で{d}を買いました。" for a in who for b in when for c in where for d in what]
    random.Random(0).shuffle(sentences)
    return iter(sentences)


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=servers.chromium_path(), args=servers.QUIET)
