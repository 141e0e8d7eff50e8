"""The example's tour, drawn beforehand. `hosts/browser/scripts/tour.js` shows it while the model loads."""

import json
from typing import Any

from explorer.errors import Problem
from explorer.exports.lesson_file import Pool
from explorer.figures.base.style import Display
from explorer.inference.engine import Engine
from explorer.lesson.navigation.screens import opening_screen
from explorer.lesson.navigation.view import View
from explorer.lesson.scene.stage_scene import StageScene
from explorer.page import content
from explorer.page.packing import as_json

LAYOUTS = ("wide", "narrow", "present")


def tour_file(engine: Engine, lang: str, layout: str) -> bytes:
    """Returns, as JSON, each screen that Next leads through, just as the worker would draw it."""
    pool, stops = Pool(), list[dict[str, Any]]()
    view: View | None = View.of(present=int(layout == "present"))
    while view:
        page = content.compose(engine, view, lang, Display(layout == "narrow"), can_join=True)
        if not isinstance(page.scene, StageScene) or page.problem:
            raise page.problem or Problem("unexpected")
        screen, stage, part = json.loads(as_json(view, page)), page.scene.stage, page.scene.part
        regions = {name: pool[html] for name, html in screen.pop("regions").items()}
        opens = page.scene.spec is opening_screen(page.scene.model, stage)
        stops.append(
            {"stage": stage.name, "part": part, "opens": opens, "screen": screen, "regions": regions}
        )
        following = screen["neighbours"].get("next")
        view = following and View.from_query(following["view"])
    return json.dumps(
        {"pool": list(pool), "stops": stops}, ensure_ascii=False, separators=(",", ":")
    ).encode()
