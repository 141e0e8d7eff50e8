"""Knowing or reading: the fact that answers the question is changed in the passage, and then deleted."""

import re

from explorer.inference.any_shape import AnyRun
from explorer.lesson.experiments.common.abridging import abridged, shortened
from explorer.lesson.experiments.common.fields import check_source, misread, reading
from explorer.lesson.experiments.common.pictures import comparison, output_line, outputs_table
from explorer.lesson.experiments.common.record import TWO_STACKS, Experiment, Finding
from explorer.lesson.experiments.common.runs import rerun, typed, walk_link
from explorer.lesson.scene.scene import Scene
from explorer.lesson.scene.screen import Field, Screen
from explorer.lesson.wording.guessing import Guesses
from explorer.tasks import QUESTION
from explorer.tasks.question import units

SENTENCE_END = re.compile(r"(?<=[.!?]\s)|(?<=[。！？])")
COUNTER = "[つ時分日月年人個本枚匹円冊回歳台階]"
COUNTED = re.compile(f"[一二三四五六七八九十百千]+(?={COUNTER})")
BECAUSE = re.compile("(?<=[たいるだ])(ので|から|ため)$")
QUOTE_WIDTH = 70
ANSWER_WIDTH = 14


def show(scene: Scene) -> Screen | Finding:
    base, passage, original = scene.run, typed(scene).text, scene.say("experiment.passage.original")
    word = base.text.rpartition(" ")[2]  # replacing only this keeps the sentence whole
    fact = re.compile(rf"(?<![A-Za-z0-9]){re.escape(word)}(?![A-Za-z0-9])", re.IGNORECASE)
    if not units(word) or not (found := fact.search(passage)):
        return scene.screen(
            {},
            text=scene.say("experiment.passage.needs_fact"),
            hint="",
            drawing=comparison(scene, output_line(original, base)),
            summary=scene.say("experiment.passage.not_found"),
            table=outputs_table(scene, {original: base}),
        )

    new = scene.view.experiment.other.strip() or _odd_fact(found[0])
    field = Field(scene.say("experiment.passage.new_fact"), "other", new)
    sentences = SENTENCE_END.split(passage)
    stated = next((sentence for sentence in sentences if fact.search(sentence)), passage)
    with reading(field):
        check_source(scene, new)
        with_new, restated = (fact.sub(lambda _: new, text) for text in (passage, stated))
        changed = rerun(scene, with_new)
    without = "".join(sentence for sentence in sentences if not fact.search(sentence)).strip() or "."
    deleted = rerun(scene, without)

    shown, named = [output_line(original, base, room=base.steps)], {original: base}
    for name, run, edited, quoted, beside in (
        ("changed", changed, with_new, restated, stated),
        ("deleted", deleted, without, stated, restated),
    ):
        quote = shortened(abridged(quoted, [beside], QUOTE_WIDTH), 2 * QUOTE_WIDTH)
        go = walk_link(scene, run, edited, stage="cross-attention", part="reading")
        caption = scene.say(f"experiment.passage.{name}", sentence=quote)
        shown.append(output_line(caption, run, base, go, room=run.steps))
        named[scene.say(f"experiment.passage.{name}", sentence=quoted.strip())] = run
    answers = {"first": base, "second": changed, "third": deleted}
    screen = scene.screen(
        {name: shortened(run.text, ANSWER_WIDTH) for name, run in answers.items()},
        drawing=comparison(scene, *shown, size=26),
        aside=misread(scene, field),
        table=outputs_table(scene, named),
        controls=[field],
    )
    return Finding(screen, _outcome(base, changed, new))


def _odd_fact(fact: str) -> str:
    """Return an unlikely word of the same sort as the fact, so that the sentence still reads."""
    if fact[0].isdigit() or re.search(rf"\d{COUNTER}", fact):
        return re.sub(r"\d+", "1066" if "1492" in fact else "1492", fact, count=1)
    if counted := COUNTED.search(fact):
        return fact.replace(counted[0], "三" if counted[0] == "八" else "八", 1)
    if because := BECAUSE.search(fact):
        return ("雪が降った" if "宇宙人" in fact else "宇宙人が来た") + because[0]
    if not fact.isascii() and fact[-1] >= "ぁ":
        choices = "ピラミッド", "水族館"
    else:
        choices = ("Taro", "Hanako") if fact.istitle() else ("bathtub", "spaceship")
    return next(choice for choice in choices if choice != fact)


def _outcome(base: AnyRun, changed: AnyRun, new: str) -> str | None:
    if changed.text == base.text:
        return "old"
    return "new" if units(new) and set(units(new)) <= set(units(changed.text)) else None


EXPERIMENT = Experiment(
    name="passage",
    order=90,
    show=show,
    shapes=TWO_STACKS,
    guesses=Guesses(("old", "new", "objects"), usual="new"),
    task=QUESTION,
)
