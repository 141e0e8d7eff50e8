"""Word order: without positions, a sentence and its reordering are one input."""

from explorer.lesson.experiments.bench.abridging import abridged, shortened
from explorer.lesson.experiments.bench.fields import misread, second_text
from explorer.lesson.experiments.bench.pictures import comparison, output_line, outputs_table
from explorer.lesson.experiments.bench.record import Experiment, Finding, Guesses
from explorer.lesson.experiments.bench.rewording import swapped
from explorer.lesson.experiments.bench.runs import rerun, typed, walk_link
from explorer.lesson.scene import Scene
from explorer.model import Part
from explorer.running.runs import Run

POSITIONS = frozenset({Part.ENCODER_POSITIONS})
CAPTION_WIDTH = 34


def show(scene: Scene) -> Finding:
    own, (other, tried) = typed(scene).text, swapped(scene)
    field, second = second_text(scene, other)
    pairs = {
        "on": (scene.run, second),
        "off": (rerun(scene, off=POSITIONS), rerun(scene, other, off=POSITIONS)),
    }
    own_label, other_label = (
        shortened(abridged(one, [beside], CAPTION_WIDTH), 2 * CAPTION_WIDTH)
        for one, beside in ((own, other), (other, own))
    )
    shown = []
    named: dict[str, Run] = {}
    for state, (a, b) in pairs.items():
        key = f"experiment.order.{state}"
        shown.append(output_line(scene.say(key, text=own_label), a, go=walk_link(scene, a), beside=[b]))
        if other != own:
            shown.append(output_line(scene.say(key, text=other_label), b, a, walk_link(scene, b, other)))
        named |= {scene.say(key, text="A"): a, scene.say(key, text="B"): b}

    case = _case(*pairs["on"], *pairs["off"])
    if not scene.view.other.strip():
        case = {"same_input": "no_swap", "no_effect": "none_found"}.get(case, case)
    screen = scene.screen(
        {},
        drawing=comparison(scene, *shown),
        summary=scene.say(f"experiment.order.{case}", tried=tried),
        aside=misread(scene, field),
        table=outputs_table(scene, named),
        controls=[field],
    )
    return Finding(screen, {"merged": "same", "still_apart": "differ"}.get(case))


def _case(first: Run, second: Run, blind_first: Run, blind_second: Run) -> str:
    first_ids, second_ids = first.trace.source_ids.tolist(), second.trace.source_ids.tolist()
    if first_ids == second_ids:
        return "same_input"
    if sorted(first_ids) != sorted(second_ids):
        return "not_permuted"
    if first.output_ids == second.output_ids:
        return "no_effect"
    return "merged" if blind_first.output_ids == blind_second.output_ids else "still_apart"


EXPERIMENT = Experiment(
    name="order",
    order=10,
    show=show,
    guesses=Guesses(("differ", "same", "nothing"), usual="same"),
    stages=("encoder-embedding",),
    compares=POSITIONS,
    sentence="犬が猫を見た。",
)
