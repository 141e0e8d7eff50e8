"""Knowing or reading."""

import re

from explorer.lesson import request
from explorer.lesson.experiments.bench.pictures import comparison, output_line, shortened
from explorer.lesson.experiments.bench.record import Experiment, Guesses
from explorer.lesson.experiments.bench.runs import rerun
from explorer.lesson.links import link
from explorer.lesson.scene import Scene
from explorer.lesson.screen import Field, Screen
from explorer.tasks import QUESTION, Typed

SENTENCE_END = re.compile(r"(?<=[.!?])\s+")


def show(scene: Scene) -> Screen:
    text, question = request.typed(scene.view, scene.checkpoint.family)
    base = rerun(scene)
    word = base.text.rpartition(" ")[2]  # replacing only this keeps the sentence whole
    fact = re.compile(rf"(?<!\w){re.escape(word)}(?!\w)", re.IGNORECASE)
    shown = [output_line(scene, scene.say("experiment.passage.original"), base)]
    if not word or not fact.search(text):
        return scene.screen(
            {}, drawing=comparison(scene, *shown), summary=scene.say("experiment.passage.not_found")
        )

    new = scene.view.other.strip() or ("1492" if word.isdigit() else "Taro" if word.istitle() else "bathtub")
    request.check_readable(scene.checkpoint, new)
    sentences = SENTENCE_END.split(text)
    stated = next((sentence for sentence in sentences if fact.search(sentence)), text)
    passages = (
        fact.sub(lambda _: new, text),
        " ".join(sentence for sentence in sentences if not fact.search(sentence)) or ".",
    )
    changed, deleted = (
        rerun(scene, scene.task.prompt(scene.checkpoint, Typed(edited, question))) for edited in passages
    )
    for name, run, edited, quoted in (
        ("changed", changed, passages[0], fact.sub(lambda _: new, stated)),
        ("deleted", deleted, passages[1], stated),
    ):
        go = link(experiment="", stage="cross-attention", part="reading", text=edited, question=question)
        shown.append(
            output_line(
                scene, scene.say(f"experiment.passage.{name}", sentence=shortened(quoted, 140)), run, base, go
            )
        )
    values = {"first": base.text, "second": changed.text, "third": deleted.text}
    return scene.screen(
        values,
        drawing=comparison(scene, *shown, size=26),
        controls=[Field(scene.say("experiment.passage.new_fact"), "other", new)],
    )


EXPERIMENT = Experiment(
    name="passage",
    order=90,
    show=show,
    guesses=Guesses(("old", "new", "objects"), usual="new"),
    task=QUESTION,
)
