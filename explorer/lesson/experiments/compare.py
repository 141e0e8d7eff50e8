"""Two sentences."""

from explorer.figures.chart import Axis, Chart
from explorer.figures.heatmaps import Scale, heatmap
from explorer.figures.style import DECODER, ENCODER, OUTPUT, text_width, window
from explorer.lesson.experiments.bench.pictures import other_field
from explorer.lesson.experiments.bench.record import Experiment
from explorer.lesson.experiments.bench.rewording import replaced
from explorer.lesson.experiments.bench.runs import rerun
from explorer.lesson.scene import Scene
from explorer.lesson.screen import Screen


def show(scene: Scene) -> Screen:
    other = scene.view.other.strip() or replaced(scene)
    runs = [rerun(scene, text, off=scene.run.settings.off) for text in (scene.run.source_text, other)]
    label_room = min(
        0.25, (max(text_width(label, 18) for label in runs[1].output_tokens) + 50) / scene.display.width
    )
    chart = Chart(scene.display)
    for panel, run in zip(chart.panels(["A", "B"], label_room), runs, strict=True):
        rows, columns = (
            window(run.steps, scene.place.step, 14),
            window(len(run.source_tokens), scene.place.token, 12),
        )
        weights = run.trace.decoder.layers[scene.place.layer].cross_attention.weights.mean(0)[
            rows.start : rows.stop, columns.start : columns.stop
        ]
        written = Axis(run.output_tokens, scene.say("label.written"), OUTPUT).within(rows)
        heatmap(
            panel,
            weights,
            written,
            Axis(run.source_tokens, scene.say("label.keys_cross"), ENCODER).within(columns),
            Scale(DECODER, scene.say("label.weight")),
        )
    return scene.screen(
        {"first": runs[0].text[:60], "second": runs[1].text[:60]},
        chart=chart,
        controls=[other_field(scene, other)],
    )


EXPERIMENT = Experiment(
    name="compare",
    order=170,
    show=show,
    stages=("tokens", "encoder-output"),
    last_layer=True,
    pickers=frozenset({"layer", "token", "step"}),
)
