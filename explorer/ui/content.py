"""A view becomes the HTML of each region of the page."""

import dataclasses
import logging
from functools import cache

from explorer.errors import Problem
from explorer.figures.sentences import differences
from explorer.figures.style import Display
from explorer.lesson import experiments, request
from explorer.lesson.experiments.bench import rerun
from explorer.lesson.map import lesson_map
from explorer.lesson.scene import Scene
from explorer.lesson.screens import lesson_screen
from explorer.lesson.view import View
from explorer.model import Part
from explorer.running import switches
from explorer.ui.controls import Controls
from explorer.ui.server import Server
from explorer.ui.state import Page
from explorer.web.markup import templates

REGIONS = ("top", "input", "output", "banner", "map", "heading", "drawing", "summary", "words", "steps")


def compose(server: Server, view: View, lang: str, display: Display) -> Page:
    """Never raises: whatever goes wrong becomes the page's message."""
    if view.experiment not in experiments.EXPERIMENTS:
        view = dataclasses.replace(view, experiment="")
    entry, view = server.shelf.choose(view)
    page = Page(server, entry, view, lang)
    try:
        if (checkpoint := entry.open()) is None:
            return page
        scene = Scene(view, request.requested_run(view, checkpoint), lang, display)
        notices = scene.run.notices
        if Part.SCALING in request.named_parts(view) and (
            problem := switches.why_not(Part.SCALING, scene.config)
        ):
            notices.append(problem)
        plain = rerun(scene)
        original = () if plain is scene.run else differences(scene.run.output_tokens, plain.output_tokens)
        page = dataclasses.replace(page, scene=scene, notices=tuple(notices), original=original)
        return dataclasses.replace(
            page, screen=(experiments.experiment_screen if view.experiment else lesson_screen)(scene)
        )
    except Problem as problem:
        return dataclasses.replace(page, problem=problem)
    except Exception:
        logging.getLogger(__name__).exception("Could not draw %s", view)
        return dataclasses.replace(page, problem=Problem("unexpected"))


def regions(page: Page) -> dict[str, str]:
    """The browser redraws only those whose HTML has changed."""
    context = {
        "page": page,
        **vars(page),
        "controls": Controls(page),
        "lesson_map": lesson_map,
        "qr_code": qr_code,
    }
    return {
        name: templates(page.lang).get_template(f"regions/{name}.html").render(context) for name in REGIONS
    }


@cache
def qr_code(address: str) -> str:
    import segno

    return str(segno.make(address).svg_inline(omitsize=True, light="#fff", border=3))
