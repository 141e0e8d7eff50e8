"""A page as a line of the JSON that `page/static/scripts/sources/source.js` calls `Screen`."""

import dataclasses
from urllib.parse import urlencode

import orjson

from explorer.errors import Problem
from explorer.lesson.navigation.view import View
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.common.motion import motion
from explorer.locales import say
from explorer.page import content, navigation
from explorer.page.controls import Controls
from explorer.page.state import Page
from explorer.tasks.readable import LONGEST_TEXT


def as_json(view: View, page: Page) -> bytes:
    """Return the page as JSON. `view` is as the visitor named it; the page's own has its task settled."""
    query, link = urlencode(view.parameters()), navigation.link_for(view)
    if link != query:
        page = dataclasses.replace(page, notices=(*page.notices, Problem("link_too_long")))
    scene, screen = page.scene, page.screen
    chart = screen.chart if screen else None
    task = navigation.task_of(page.engine, view)
    written = orjson.dumps(
        {
            "view": query,
            "link": link,
            "task": task,
            "taskView": urlencode(navigation.of_the_task(view.parameters())),
            "neighbours": _neighbours(view, task, page) if page.is_lasting else {},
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
    return written + b"\n"  # the copy also lets go of orjson's far larger buffer


def _neighbours(view: View, task: str, page: Page) -> dict[str, dict[str, str]]:
    """Return where Next and Back lead. Into another task, that depends on what the visitor left there."""
    progress, found = Controls(page).progress(), {}
    for name, change in (("next", progress.next), ("back", progress.back)) if progress else ():
        there = view.following(change or "")
        if change and not there.lab.name and navigation.task_of(page.engine, there) == task:
            found[name] = {"change": change, "view": urlencode(there.parameters())}
    return found
