"""Word order: without positions, a sentence and its reordering are one input."""

from collections import Counter

from explorer.figures.base.drawing import Chip
from explorer.figures.base.style import ENCODER, percent
from explorer.figures.diagrams.sentences import Line
from explorer.inference.any_shape import AnyRun
from explorer.inference.runs import Run
from explorer.lesson.experiments.common.abridging import abridged, shortened
from explorer.lesson.experiments.common.fields import misread, second_text
from explorer.lesson.experiments.common.pictures import (
    GAP_CHIP,
    SHOWN_TOKENS,
    comparison,
    output_line,
    outputs_table,
)
from explorer.lesson.experiments.common.record import Experiment, Finding
from explorer.lesson.experiments.common.rewording import have_same_tokens, swap_that_changes_tokens, swapped
from explorer.lesson.experiments.common.runs import rerun, typed, walk_link
from explorer.lesson.navigation.links import Changes, link
from explorer.lesson.scene.scene import Scene
from explorer.lesson.scene.screen import Buttons, Control, Link
from explorer.lesson.wording.guessing import Guesses
from explorer.model import Part
from explorer.model.description import Shape

CAPTION_WIDTH = 34
SHOWN_WITH_SHARES = 8
MOST_UNSHARED = 3
OPENING = "Yes, "  # after it, every word of a sentence has a space before it


def show(scene: Scene) -> Finding:
    own, (other, tried) = typed(scene).text, swapped(scene)
    field, second = second_text(scene, other)
    is_typed = bool(scene.view.experiment.other.strip())
    shows_nothing = not is_typed and _result(second) == _result(scene.run)
    if shows_nothing and (natural := swap_that_changes_tokens(scene)):
        other = natural
        field, second = second_text(scene, other)
    positions, alone = EXPERIMENT.compared(scene.model), len(scene.model.stacks) == 1
    pairs = {
        "on": (scene.run, second),
        "off": (rerun(scene, off=positions), rerun(scene, other, off=positions)),
    }
    own_label, other_label = (
        shortened(abridged(one, [beside], CAPTION_WIDTH), 2 * CAPTION_WIDTH)
        for one, beside in ((own, other), (other, own))
    )
    shown, room = [], SHOWN_WITH_SHARES if alone else SHOWN_TOKENS
    named: dict[str, AnyRun] = {}
    for state, (a, b) in pairs.items():
        key = f"experiment.order.{state}"
        shown.append(
            output_line(
                scene.say(key, text=own_label), a, go=walk_link(scene, a), beside=[b], scored=alone, room=room
            )
        )
        if other != own:
            shown.append(
                output_line(
                    scene.say(key, text=other_label),
                    b,
                    a,
                    walk_link(scene, b, other),
                    scored=alone,
                    room=room,
                )
            )
        named |= {scene.say(key, text="A"): a, scene.say(key, text="B"): b}

    case = _case(*pairs["on"], *pairs["off"])
    if not is_typed:
        case = {"same_input": "no_swap", "no_effect": "none_found"}.get(case, case)
    summary = scene.say(f"experiment.order.{case}", tried=tried)
    controls: list[Control] = [field]
    if case == "not_permuted":
        shown.insert(0, _unshared_tokens(scene, second))
        if go := _with_opening(scene, own, other):
            summary = scene.say("experiment.order.first_word", before=summary)
            controls.append(
                Buttons("", [Link(scene.say("experiment.order.open", opening=OPENING.strip()), go)])
            )
    screen = scene.screen(
        {},
        drawing=comparison(scene, *shown),
        summary=summary,
        aside=misread(scene, field),
        table=outputs_table(scene, named),
        controls=controls,
    )
    return Finding(screen, {"merged": "same", "still_apart": "differ"}.get(case))


def _unshared_tokens(scene: Scene, second: AnyRun) -> Line:
    """Return the tokens that only the first sentence has, and then those that only the second has."""
    first_ids, second_ids = Counter(scene.run.source_ids), Counter(second.source_ids)

    def chips(ids: Counter[int]) -> list[Chip]:
        spelled = [Chip(scene.checkpoint.source.spelling(one), ENCODER) for one in ids]
        shown = spelled[:MOST_UNSHARED] + [GAP_CHIP] * (len(spelled) > MOST_UNSHARED)
        return shown or [Chip("∅", strength=0)]

    row = [*chips(first_ids - second_ids), Chip("↔", strength=0), *chips(second_ids - first_ids)]
    return Line(scene.say("experiment.order.unshared"), row)


def _with_opening(scene: Scene, own: str, other: str) -> str:
    """Return a link that puts a word before both sentences, if that gives them the same tokens."""
    first, second = OPENING + own, OPENING + other
    if not have_same_tokens(scene, first, second):
        return ""
    go = Changes(text=first, other=second, own=scene.view.experiment.own or own)
    return link(**go | Changes(question=question) if (question := typed(scene).question) else go)


def _case(first: AnyRun, second: AnyRun, blind_first: AnyRun, blind_second: AnyRun) -> str:
    first_ids, second_ids = first.source_ids, second.source_ids
    if first_ids == second_ids:
        return "same_input"
    if sorted(first_ids) != sorted(second_ids):
        return "not_permuted"
    if _result(first) == _result(second):
        return "no_effect"
    return "merged" if _result(blind_first) == _result(blind_second) else "still_apart"


def _result(run: AnyRun) -> object:
    """Return what the picture shows of a run: its output, or one stack's guesses with their shares."""
    if isinstance(run, Run):
        return run.output_ids
    shares = map(percent, run.output_probabilities.tolist())
    return list(zip(run.output_ids, shares, strict=True))[:SHOWN_WITH_SHARES]


EXPERIMENT = Experiment(
    name="order",
    order=10,
    show=show,
    guesses=Guesses(("differ", "same", "nothing"), usual="same", unless={Shape.DECODER_ONLY: "differ"}),
    stages=("encoder-embedding",),
    stages_alone=("decoder-embedding",),
    compares=frozenset({Part.ENCODER_POSITIONS}),
    sentence="犬が猫を見た。",
)
