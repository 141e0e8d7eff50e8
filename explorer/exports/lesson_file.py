"""The lesson in one HTML file: the page's own scripts, and screens that were drawn beforehand.

`page/static/scripts/sources/file_source.js` is the other end.
"""

import base64
import gzip
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import orjson

from explorer.errors import Problem
from explorer.exports import prerendering
from explorer.figures.base.style import Display
from explorer.inference import progress
from explorer.inference.engine import Engine
from explorer.lesson import experiments
from explorer.lesson.navigation.screens import opening_screen
from explorer.lesson.navigation.view import View
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.common.motion import motion
from explorer.locales import say
from explorer.page import assets, content
from explorer.page.controls import Controls
from explorer.page.markup import templates
from explorer.page.state import Page

LESSON_TITLE = "Transformer Explorer lesson: "
MOST_TEXTS = 10
MOST_TOKENS = 100  # in a text, and in its output
DRAWN = tuple(name for name in content.REGIONS if name not in ("top", "input"))  # it has its own of those


class Pool(dict[str, int]):
    """Many screens have the same map or the same words, and each is stored once."""

    def __missing__(self, text: str) -> int:
        self[text] = len(self)
        return self[text]


def lesson_file(engine: Engine, views: Sequence[View], lang: str, site: str = "") -> bytes:
    """Return a self-contained HTML lesson on each view's model and text, with a link to `site` if given."""
    if len(views) > MOST_TEXTS:
        raise Problem("too_many_for_a_file", limit=MOST_TEXTS)
    openings = [content.compose(engine, view, lang, Display()) for view in views]
    every = [(n, view) for n, opening in enumerate(openings) for view in _views(opening)]
    pool, screens = Pool(), []
    for done, (n, view) in enumerate(every):
        progress.report(done / len(every))
        wide, narrow = (content.compose(engine, view, lang, Display(narrow)) for narrow in (False, True))
        regions = content.regions(_without_hint(wide), DRAWN)
        screens.append(
            {
                "facts": {"sentence": n + 1} | _facts(wide),
                "own": _own_regions(openings, n, wide, site, pool),
                "regions": {name: pool[html] for name, html in regions.items()},
                "headings": {name: pool[html] for name, html in _other_headings(wide)},
                "wide": _picture(wide, pool, {}),
                "narrow": _picture(
                    narrow, pool, content.regions(_without_hint(narrow), ("drawing", "summary", "carried"))
                ),
            }
        )
    lesson = {"lang": lang, "pool": list(pool), "screens": screens, "absent": say(lang, "file.absent")}
    return (
        templates(lang)
        .get_template("file/page.html")
        .render(
            lang=lang,
            title=LESSON_TITLE + (openings[0].typed.question or openings[0].typed.text)[:60],
            style=assets.style_sheet(),
            imports={"imports": assets.inlined_modules()},
            lesson=_packed(gzip.compress(orjson.dumps(lesson), compresslevel=5)),
            plotly=_packed(assets.gzipped(assets.PLOTLY)),
        )
        .encode(errors="ignore")
    )


def _views(opening: Page) -> Iterator[View]:
    if not opening.scene:
        raise opening.problem or Problem("unexpected")
    run = opening.scene.run
    if max(len(run.source_tokens), run.steps) > MOST_TOKENS:
        raise Problem("too_long_for_a_file", limit=MOST_TOKENS)
    yield from prerendering.stage_views(opening.engine, opening.view, opening.task, run)
    if opening.scene.model.has_words:
        yield from prerendering.experiment_views(opening.engine, opening.view, opening.task, run)


def _facts(page: Page) -> dict[str, object]:
    """Return where a screen stands. Positions count from 1, as in a link."""
    view, scene = page.view, page.scene
    if not isinstance(scene, StageScene):
        return {
            "experiment": view.experiment.name,
            "preface": view.experiment.preface,
            "guessed": bool(view.guess),
            "point": view.experiment.point or 1,
        }
    place = scene.place
    return {
        "stage": scene.stage.name,
        "part": scene.part,
        "opens": scene.spec is opening_screen(scene.model, scene.stage),
        "sheet": view.tour.sheet or 1,
        "layer": place.layer + 1,
        "head": place.head + 1,
        "step": place.step + 1,
        "played": bool(view.tour.focus),
    }


def _without_hint(page: Page) -> Page:
    """Return the page less its hint, since most hints invite a click that needs the model."""
    hint = page.say("file.only_here") if page.view.tour.part == "heads" else ""
    return replace(page, screen=page.screen and replace(page.screen, hint=hint))


def _own_regions(openings: Sequence[Page], n: int, page: Page, site: str, pool: Pool) -> dict[str, int]:
    context = {
        "site": site,
        "texts": [one.typed for one in openings],
        "chosen": n,
        "page": page,
        "controls": Controls(page),
    }
    return {
        name: pool[templates(page.lang).get_template(f"file/{name}.html").render(context)]
        for name in ("top", "input")
    }


def _other_headings(page: Page) -> Iterator[tuple[str, str]]:
    """Yield the heading with the formula shown, and with the verdict on each guess."""
    if not (page.screen and page.scene):
        return
    variants = {"formula": replace(page, view=page.view.changed(formula=1))} if page.screen.formula else {}
    for guess, verdict in (
        experiments.other_verdicts(page.scene, page.screen).items() if page.view.guess else ()
    ):
        variants[f"guess{guess}"] = replace(page, screen=replace(page.screen, verdict=verdict))
    for name, variant in variants.items():
        yield name, content.regions(variant, ("heading",))["heading"]


def _picture(page: Page, pool: Pool, regions: dict[str, str]) -> dict[str, Any]:
    scene, screen = page.scene, page.screen
    chart = screen.chart if screen else None
    return {
        "regions": {name: pool[html] for name, html in regions.items()},
        "figure": chart.spec() if chart else None,
        "chartHeight": chart.phone_height if chart else 0,
        "motion": motion(scene, screen) if isinstance(scene, StageScene) and screen else None,
    }


def _packed(data: bytes) -> str:
    return base64.b64encode(data).decode()
