"""The decoder reads its own output, one place later."""

from explorer.figures.base import tables
from explorer.figures.base.drawing import Chip
from explorer.figures.base.style import DECODER, OUTPUT
from explorer.figures.diagrams.generation import shifted_rows
from explorer.inference.runs import Run
from explorer.lesson.navigation import tour
from explorer.lesson.navigation.example_picker import Row, example_row
from explorer.lesson.navigation.screens import ScreenSpec
from explorer.lesson.scene.keys import token_key
from explorer.lesson.scene.screen import Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.common import carried, pickers, places, switches
from explorer.lesson.stages.common.motion import still
from explorer.lesson.stages.embedding.formulas import embedding_formula


def picture(scene: StageScene) -> Screen:
    run, step = scene.run, scene.place.step
    assert isinstance(run, Run)
    shown = range(step + 1)[-4 if scene.display.narrow else -7 :]
    read = [
        Chip(
            run.decoder_tokens[n],
            DECODER,
            marked=n == step,
            below=scene.say("label.step_n", n=n + 1),
            link=tour.to_step(scene, n),
            key=token_key("read", n),
        )
        for n in shown
    ]
    predicted = [
        Chip(
            run.output_tokens[n],
            OUTPUT,
            marked=n == step,
            link=tour.to_step(scene, n),
            key=token_key("written", n),
        )
        for n in shown
    ]
    words = scene.voice.words("diagram.shift")
    tokens = {words["read"]: scene.labels[: step + 1], words["predicted"]: run.output_tokens[: step + 1]}
    is_chosen = example_row(run, "decoder") == Row(scene.place.layer, scene.place.head, step, tells=True)
    drawing = shifted_rows(scene.display, read, predicted, words)
    values = {"start": run.decoder_tokens[0]}
    return scene.screen(
        values,
        text=scene.voice.caption("text" if step or run.steps == 1 else "first", **values),
        summary=scene.voice.caption("summary" if step else "begins", **values),
        note=scene.voice.caption("chosen") if is_chosen else "",
        chosen=is_chosen and not scene.view.step,
        drawing=drawing,
        table=lambda: tables.columns(range(1, step + 2), tokens),
    )


SCREEN = ScreenSpec(
    part="shift",
    belongs=lambda model, stage: stage.kind == "embedding" and stage.side != model.sides[0],
    place=places.on_example,
    picture=picture,
    formula=embedding_formula,
    motion=still,
    strip=carried.through_embedding,
    pickers=pickers.following(),
    switches=switches.of_positions,
    prerendered=frozenset(),
    shows_flow=False,
)
