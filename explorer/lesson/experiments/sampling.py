"""Temperature and sampling."""

from explorer.figures.bars import Series, bars
from explorer.figures.chart import Axis
from explorer.figures.style import GREY, OUTPUT, percent
from explorer.lesson import request
from explorer.lesson.experiments.bench.pictures import comparison, output_line
from explorer.lesson.experiments.bench.record import ALL_CHANGES, Experiment
from explorer.lesson.experiments.bench.runs import ids_link, rerun
from explorer.lesson.links import link
from explorer.lesson.scene import Scene
from explorer.lesson.screen import Buttons, Link, Screen, Slider
from explorer.running.decoding.stepper import without_banned

CANDIDATES = 6


def show(scene: Scene) -> Screen:
    run, view, step = scene.run, scene.view, scene.place.step
    logits = run.trace_at(step).logits[step]
    raw, reshaped = (
        logits.softmax(-1),
        request.sampling(view).probabilities(without_banned(logits, scene.checkpoint)),
    )
    ids = without_banned(logits, scene.checkpoint).topk(CANDIDATES).indices.tolist()
    labels = list(map(scene.checkpoint.target.spelling, ids))
    picks = [
        link(prefix=ids_link((*run.output_ids[:step], token)), target="", step=step + 1) for token in ids
    ]
    series = [
        Series(
            scene.say(f"experiment.sampling.{name}"),
            [*shares[ids].tolist(), max(0, 1 - float(shares[ids].sum()))],
            colour,
            percent,
            (0, 1),
        )
        for name, shares, colour in (("raw", raw, GREY), ("reshaped", reshaped, OUTPUT))
    ]
    rows = Axis([*labels, scene.say("label.all_others")], links=[*picks, ""])
    controls = [
        Slider(scene.say("ui.temperature"), "temperature", view.temperature, 0, 3, 0.1),
        Slider("top-k", "top_k", view.top_k, 0, 20, shown="" if view.top_k else scene.say("ui.no_limit")),
        Slider("top-p", "top_p", view.top_p, 0.05, 1, 0.05),
        Buttons(
            "",
            [
                Link(
                    scene.say("ui.sample_again" if view.seed else "ui.sample"),
                    link(seed=view.seed + 1, prefix="", target=""),
                )
            ],
        ),
        Buttons(
            scene.say("experiment.sampling.pick"),
            [Link(labels[n], picks[n], ids[n] == run.output_ids[step]) for n in range(4)],
        ),
    ]
    drawing = comparison(scene, output_line(scene, scene.say("ui.output"), run, rerun(scene)), size=18)
    values = {
        "best": labels[0],
        "before": percent(float(raw[ids[0]])),
        "after": percent(float(reshaped[ids[0]])),
        "kept": f"{int((reshaped > 0).sum()):,}",
    }
    is_reshaped = (view.temperature, view.top_k, view.top_p) != (1, 0, 1)
    summary = scene.say(f"experiment.sampling.{'changed' if is_reshaped else 'unchanged'}", **values)
    chart = bars(scene.display, rows, *series)
    return scene.screen({}, chart=chart, drawing=drawing, summary=summary, controls=controls)


EXPERIMENT = Experiment(
    name="sampling",
    order=110,
    show=show,
    stages=("softmax",),
    honours=ALL_CHANGES,
    pickers=frozenset({"step"}),
)
