"""The handout: one sentence's tour on paper. It says so if it comes from a changed run."""

from pathlib import Path

from explorer.errors import Problem
from explorer.figures.base.style import FONT, Display
from explorer.inference import progress
from explorer.inference.any_shape import AnyRun
from explorer.inference.engine import Engine
from explorer.lesson.navigation import tour
from explorer.lesson.navigation.screens import Stop
from explorer.lesson.navigation.view import View
from explorer.lesson.scene import changes, origins
from explorer.lesson.scene.screen import Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages import lesson_screen
from explorer.model.description import describe
from explorer.page import assets
from explorer.page.markup import templates
from explorer.tasks import FILL, QUESTION, Task

HANDOUT_TITLE = "Transformer Explorer: "


def handout_file(engine: Engine, view: View, task: Task, run: AnyRun, lang: str) -> bytes:
    """Return the tour for one sentence as a single HTML file, which needs no network and prints well."""
    if not run.steps:
        raise Problem("no_blank")
    step = view.tour.focus or view.step
    if step >= run.steps and task is not FILL:  # a handout on writing the end token would teach little
        step = 0
    stops = tour.route(describe(run.config), view.tour.name == "full", task is QUESTION)
    views = (
        View.of(
            tour=view.tour.name,
            stage=stage.name,
            part=part,
            layer=view.layer,
            head=view.head,
            token=view.token,
            step=step,
            sheet=sheet + 1,
        )
        for stage, part in stops
        for sheet in range(tour.sheets_at(Stop(stage, part)))
    )
    scenes = [StageScene.of(engine, one, task, run, lang, Display()) for one in views]
    screens: list[tuple[str, Screen]] = []
    for scene in scenes:
        progress.report(len(screens) / len(scenes))
        screens.append((scene.whereabouts, lesson_screen(scene)))
    page = templates(lang).get_template("handout.html")
    return page.render(
        lang=lang,
        title=scenes[0].say("ui.handout_title"),
        run=run,
        asked=origins.asked(run) if task is QUESTION else None,
        mark=changes.mark(run, lang),
        screens=screens,
        font=FONT,
        plotly=assets.scripts()[assets.PLOTLY].decode(),
    ).encode(errors="ignore")


def is_export(title: str, path: Path) -> bool:
    """Return whether the file is an earlier export, which is known by how its title begins."""
    with path.open("rb") as file:
        return f"<title>{title}".encode() in file.read(1000)
