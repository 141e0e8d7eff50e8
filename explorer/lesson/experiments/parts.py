"""Removing parts."""

from explorer.lesson.experiments.bench.pictures import comparison, output_line
from explorer.lesson.experiments.bench.record import Experiment, Guesses
from explorer.lesson.experiments.bench.runs import attempt, rerun, walk_link
from explorer.lesson.names import part_name
from explorer.lesson.scene import Scene
from explorer.lesson.screen import Screen
from explorer.model import Part
from explorer.running.runs import Run


def show(scene: Scene) -> Screen:
    base = rerun(scene)
    shown, changed = [output_line(scene, scene.say("ui.original"), base)], 0
    for part in (Part.RESIDUAL, Part.LAYER_NORM, Part.FFN):
        run = attempt(scene, off=frozenset({part}))
        changed += not isinstance(run, Run) or run.output_ids != base.output_ids
        go = walk_link(scene, run) if isinstance(run, Run) else ""
        shown.append(
            output_line(scene, scene.say("change.off", part=part_name(scene.voice.lang, part)), run, base, go)
        )
    return scene.screen({"changed": changed}, drawing=comparison(scene, *shown, size=20))


EXPERIMENT = Experiment(
    name="parts",
    order=60,
    show=show,
    guesses=Guesses(("none", "one", "each"), usual="each"),
    stages=(
        "encoder-attention-norm",
        "encoder-ffn",
        "encoder-ffn-norm",
        "masked-attention-norm",
        "cross-attention-norm",
        "decoder-ffn",
        "decoder-ffn-norm",
    ),
    compares=frozenset({Part.RESIDUAL, Part.LAYER_NORM, Part.FFN}),
)
