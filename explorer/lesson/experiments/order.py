"""Word order."""

from explorer.figures.style import number
from explorer.lesson.experiments.bench.pictures import comparison, other_field, output_line, shortened
from explorer.lesson.experiments.bench.record import Experiment, Guesses
from explorer.lesson.experiments.bench.rewording import swapped
from explorer.lesson.experiments.bench.runs import rerun, walk_link
from explorer.lesson.scene import Scene
from explorer.lesson.screen import Screen
from explorer.model import Part


def show(scene: Scene) -> Screen:
    other = scene.view.other.strip() or swapped(scene)
    off = frozenset({Part.ENCODER_POSITIONS})
    first, second = rerun(scene), rerun(scene, other)
    blind_first, blind_second = rerun(scene, off=off), rerun(scene, other, off=off)
    shown = [
        output_line(
            scene,
            scene.say(f"experiment.order.{label}", text=shortened(run.source_text)),
            run,
            original,
            walk_link(scene, run),
        )
        for label, run, original in (
            ("on", first, None),
            ("on", second, first),
            ("off", blind_first, None),
            ("off", blind_second, blind_first),
        )
    ]
    ids = [run.trace.source_ids.tolist() for run in (first, second)]
    outcome = "permuted" if sorted(ids[0]) == sorted(ids[1]) else "not_permuted"
    if ids[0] == ids[1]:
        outcome = "same_input"
    gap = (blind_first.trace.logits[0] - blind_second.trace.logits[0]).abs().max()
    summary = scene.say(f"experiment.order.{outcome}", gap=number(float(gap), 3))
    return scene.screen(
        {}, drawing=comparison(scene, *shown), summary=summary, controls=[other_field(scene, other)]
    )


EXPERIMENT = Experiment(
    name="order",
    order=10,
    show=show,
    guesses=Guesses(("differ", "same", "nothing"), usual="same"),
    stages=("encoder-embedding",),
    compares=frozenset({Part.ENCODER_POSITIONS}),
    sentence="犬が猫を見た。",
)
