"""A model so small that each of its operations fits on one screen, with every number written out."""

import numpy as np

from explorer.figures.base import tables
from explorer.lesson.by_hand.sheets import sheet_of
from explorer.lesson.navigation.links import link
from explorer.lesson.navigation.stages import SHEETS
from explorer.lesson.navigation.view import index
from explorer.lesson.scene.screen import Buttons, Link, Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.tasks.toys import Toy


def numbers(scene: StageScene) -> Screen:
    names = SHEETS[scene.stage.kind]
    name = names[index(scene.view.tour.sheet, len(names))]
    sheet = sheet_of(scene, name)
    result = sheet.result
    of_source = scene.stage.name == "cross-attention" and name in ("key", "value")
    row = index(
        scene.view.tour.query, result.shape[0], scene.place.token if of_source else scene.place.position
    )
    chosen = sheet.grids[0].values[row].argmin() if name == "relu" else result.values[row].argmax()
    column = index(scene.view.tour.key, result.shape[1], int(chosen))

    drawing, on_paper = sheet.drawn(scene.display, (row, column), lambda r, c: link(query=r + 1, key=c + 1))
    values = {"name": result.name, "row": row + 1, "column": column + 1, "value": result.written(row, column)}
    topic = f"sheet.{name}{_variant(scene, name)}"
    tabs = [
        Link(scene.say(f"sheet.{other}.tab"), link(sheet=n, query=None, key=None), other == name)
        for n, other in enumerate(names, 1)
    ]
    return Screen(
        title=scene.say(f"{topic}.title"),
        text=scene.say(f"{topic}.text"),
        hint=scene.say("sheet.hint"),
        summary=scene.say(
            "sheet.same" if on_paper == values["value"] else "sheet.rounded", **values, paper=on_paper
        ),
        drawing=drawing,
        table=lambda: tables.stacked(
            {
                grid.name: tables.matrix(grid.values, grid.rows or range(1, grid.shape[0] + 1))
                for grid in sheet.grids
            }
        ),
        controls=[Buttons("", tabs)] * (len(tabs) > 1) + _symbols(scene),
    )


def _variant(scene: StageScene, name: str) -> str:
    """Return the ending of a sheet's topic, where this kind of attention needs words of its own."""
    if name in ("query", "key", "value") and scene.stage.attention == "cross":
        return "_cross"
    if name == "scale" and np.isinf(scene.attention.masked_scores).any():
        return "_masked"
    return ""


def _symbols(scene: StageScene) -> list[Buttons]:
    """Return buttons that each turn one symbol of the input into the next."""
    if not isinstance(scene.task, Toy):
        return []
    known, view, place = scene.task.symbols, scene.view, scene.place
    typed = [piece for piece in scene.checkpoint.source.split(scene.run.source_text) if piece in known]
    stays = link(
        token=place.token + 1, step=place.step + 1, query=view.tour.query or None, key=view.tour.key or None
    )
    options = []
    for n, symbol in enumerate(typed):
        changed = [*typed[:n], known[(known.index(symbol) + 1) % len(known)], *typed[n + 1 :]]
        options.append(Link(symbol, f"{link(text=''.join(changed))}&{stays}"))
    return [Buttons(scene.say("sheet.change"), options)]
