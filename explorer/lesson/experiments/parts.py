"""Removing parts: the output without the residual connections, the norms or the FFNs."""

from explorer.errors import Problem
from explorer.figures.diagrams.sentences import Line
from explorer.inference.any_shape import AnyRun
from explorer.lesson.experiments.common.pictures import comparison, output_line, outputs_table
from explorer.lesson.experiments.common.record import Experiment, Finding
from explorer.lesson.experiments.common.runs import rerun, walk_link
from explorer.lesson.scene.scene import Scene
from explorer.lesson.wording.guessing import Guesses
from explorer.lesson.wording.names import part_name
from explorer.model import Part

PARTS = (Part.RESIDUAL, Part.LAYER_NORM, Part.FFN)


def show(scene: Scene) -> Finding:
    base, lang, whole = scene.run, scene.voice.lang, scene.say("experiment.parts.whole")
    removals = {scene.say("change.off", part=part_name(lang, part)): _without(scene, part) for part in PARTS}
    finished = [run for run in removals.values() if isinstance(run, AnyRun)]
    shown = [output_line(whole, base, beside=finished)] + [
        output_line(caption, run, base, walk_link(scene, run))
        if isinstance(run, AnyRun)
        else Line(caption, run.message(lang))
        for caption, run in removals.items()
    ]
    changed = len(PARTS) - sum(run.output_ids == base.output_ids for run in finished)
    screen = scene.screen(
        {"changed": changed},
        drawing=comparison(scene, *shown, size=20),
        table=outputs_table(scene, {whole: base} | removals),
    )
    return Finding(screen, {0: "none", 1: "one", len(PARTS): "each"}.get(changed))


def _without(scene: Scene, part: Part) -> AnyRun | Problem:
    """Return the run without this part; or its overflow, which is a result worth showing."""
    try:
        return rerun(scene, off=frozenset({part}))
    except Problem as problem:
        if not problem.key.startswith("overflow"):
            raise
        return problem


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
    compares=frozenset(PARTS),
)
