"""The screen or the file that a browser asked for."""

import dataclasses
import logging
import threading
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlencode

import orjson
from cachetools import LRUCache

from explorer.errors import Problem
from explorer.figures.style import Display
from explorer.lesson.lab import while_training
from explorer.lesson.lab.bench import Bench
from explorer.lesson.motion import motion
from explorer.lesson.stage_scene import StageScene
from explorer.lesson.view import View
from explorer.locales import LANGUAGES, say
from explorer.running import progress
from explorer.running.runs import LONGEST_TEXT
from explorer.ui import content, navigation, saving
from explorer.ui.asking import Ask
from explorer.ui.server import Server
from explorer.ui.state import Page

_lab_screens: LRUCache[Hashable, bytes] = LRUCache(256)
_drawing_lab = threading.Lock()


@dataclass(frozen=True)
class Answers:
    server: Server

    def screen(self, ask: Ask, report_progress: Callable[[float], object]) -> bytes:
        """JSON, of the type that `web/static/source.js` calls `Screen`."""
        shelf = self.server.shelf
        view = navigation.next_view(shelf, ask)
        if ask.download:
            shelf.request_download(view)
        if view.lab and (key := _training_key(view, ask)):
            # A class asks for the same few screens again and again. Drawing each would starve the run.
            with _drawing_lab:
                if key not in _lab_screens:
                    _lab_screens[key] = self._drawn(view, ask, report_progress)
                return _lab_screens[key]
        return self._drawn(view, ask, report_progress)

    def _drawn(self, view: View, ask: Ask, report_progress: Callable[[float], object]) -> bytes:
        with progress.reporting_to(report_progress):
            page = self._page(view, ask)
        view = dataclasses.replace(view, updates=page.view.updates, train=page.view.train)  # the lab moves on
        try:
            return self._as_json(view, page)
        except Exception:  # in a chart's layout or a template, which `compose` does not reach
            logging.getLogger(__name__).exception("Could not send %s", view)
        page = dataclasses.replace(page, screen=None, problem=Problem("unexpected"))
        with suppress(Exception):  # with its scene, Back and Next still work
            return self._as_json(view, page)
        return self._as_json(view, dataclasses.replace(page, scene=None))

    def file(self, ask: Ask) -> tuple[str, bytes]:
        """Its name and its contents."""
        return saving.make_file(self._page(navigation.next_view(self.server.shelf, ask), ask), ask.kind)

    def _as_json(self, view: View, page: Page) -> bytes:
        shelf = self.server.shelf
        query, link = urlencode(view.parameters()), navigation.link_for(view)
        if link != query:
            page = dataclasses.replace(page, notices=(*page.notices, Problem("link_too_long")))
        scene, screen = page.scene, page.screen
        chart = screen.chart if screen else None
        return orjson.dumps(
            {
                "view": query,
                "link": link,
                "task": navigation.task_of(shelf, view),
                "taskView": urlencode(navigation.of_the_task(view.parameters())),
                "regions": content.regions(page),
                "figure": chart.spec() if chart else None,
                "motion": motion(scene, screen) if isinstance(scene, StageScene) and screen else None,
                "flags": page.flags,
                "words": {
                    "working": say(page.lang, "ui.working"),
                    "offline": say(page.lang, "ui.offline"),
                    "failed": say(page.lang, "problem.unexpected"),
                    "tooLarge": say(page.lang, "problem.too_large_to_send", characters=LONGEST_TEXT),
                },
            }
        )

    def _page(self, view: View, ask: Ask) -> Page:
        lang = view.lang if view.lang in LANGUAGES else ask.lang
        return content.compose(self.server, view, lang, Display(ask.narrow, ask.scale))


def _training_key(view: View, ask: Ask) -> Hashable:
    with suppress(Problem):  # the page will say it
        return while_training(Bench(view, ask.lang, Display(ask.narrow, ask.scale)))
    return None
