"""Reading the source."""

from explorer.figures.bars import Series, bars
from explorer.figures.chart import Axis
from explorer.figures.style import DECODER, ENCODER, GREY, percent
from explorer.lesson.experiments.bench.pictures import other_field, shortened
from explorer.lesson.experiments.bench.record import Experiment, Guesses
from explorer.lesson.experiments.bench.rewording import replaced
from explorer.lesson.experiments.bench.runs import rerun
from explorer.lesson.scene import Scene
from explorer.lesson.screen import Screen
from explorer.model import Part


def show(scene: Scene) -> Screen:
    base, other = rerun(scene), scene.view.other.strip() or replaced(scene)
    texts = base.source_text, other
    held = {
        name: [rerun(scene, text, target=base.output_ids, off=off).trace.logits.softmax(-1) for text in texts]
        for name, off in (("reads", frozenset()), ("cut", frozenset({Part.CROSS_ATTENTION})))
    }
    change = (held["reads"][0] - held["reads"][1]).abs().sum(-1) / 2
    step = int(change.argmax())
    candidates = list(
        dict.fromkeys(token for shares in held["reads"] for token in shares[step].topk(2).indices.tolist())
    )
    named = [
        (shortened(texts[0]), held["reads"][0], ENCODER),
        (shortened(texts[1]), held["reads"][1], DECODER),
        (scene.say("experiment.source.cut"), held["cut"][0], GREY),
    ]
    series = [
        Series(name, shares[step, candidates].tolist(), colour, percent, (0, 1))
        for name, shares, colour in named
    ]
    prefix = " ".join(base.decoder_tokens[: step + 1][-6:])
    rows = Axis(list(map(scene.checkpoint.target.spelling, candidates)))
    chart = bars(scene.display, rows, *series, axis_title=scene.say("experiment.source.axis", prefix=prefix))
    values = {
        "moved": percent(float(change[step])),
        "cut": percent(float((held["cut"][0] - held["cut"][1])[step].abs().sum() / 2)),
    }
    return scene.screen(values, chart=chart, controls=[other_field(scene, other)])


EXPERIMENT = Experiment(
    name="source",
    order=30,
    show=show,
    guesses=Guesses(("follow", "still", "even"), usual="follow"),
    stages=("cross-attention",),
    compares=frozenset({Part.CROSS_ATTENTION}),
    pickers=frozenset({"token"}),
)
