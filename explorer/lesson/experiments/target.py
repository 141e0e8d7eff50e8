"""Your own target."""

from explorer.figures.bars import Series, bars
from explorer.figures.chart import Axis
from explorer.figures.style import OUTPUT, percent, window
from explorer.lesson.experiments.bench.record import ALL_CHANGES, Experiment
from explorer.lesson.links import link
from explorer.lesson.scene import Scene
from explorer.lesson.screen import Field, Screen


def show(scene: Scene) -> Screen:
    run = scene.run
    shares, shown = run.output_probabilities, window(run.steps, scene.place.step, 16)
    rows = Axis(run.output_tokens, links=[link(step=n + 1) for n in range(run.steps)]).within(shown)
    series = Series(
        scene.say("label.probability"), shares[shown.start : shown.stop].tolist(), OUTPUT, percent, (0, 1)
    )
    values = {
        "least": run.output_tokens[int(shares.argmin())],
        "share": percent(float(shares.min())),
        "whole": percent(float(shares.double().prod())),
    }
    chart = bars(scene.display, rows, series, axis_title=scene.say("experiment.target.axis"))
    return scene.screen(
        values, chart=chart, controls=[Field(scene.say("ui.target"), "target", scene.view.target or run.text)]
    )


EXPERIMENT = Experiment(
    name="target",
    order=120,
    show=show,
    stages=("decoder-embedding",),
    honours=ALL_CHANGES,
    pickers=frozenset({"step"}),
)
