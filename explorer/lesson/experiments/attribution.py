"""Is attention the reason?."""

from explorer.analysis.attribution import gradient_times_input, norm_weighted_attention
from explorer.figures.bars import Series, bar_panels, span_of
from explorer.figures.chart import Axis
from explorer.figures.style import DECODER, ENCODER, GREY, OUTPUT, percent, window
from explorer.lesson.experiments.bench.record import ALL_CHANGES, Experiment
from explorer.lesson.scene import Scene
from explorer.lesson.screen import Screen
from explorer.running import workshop


def show(scene: Scene) -> Screen:
    run, step, layer = scene.run, scene.place.step, scene.place.layer
    key = "gradient", run.checkpoint, run.source_text, run.settings, step
    measures = {
        "raw": run.trace_at(step).decoder.layers[layer].cross_attention.weights[:, step].mean(0),
        "weighted": norm_weighted_attention(run, layer, step),
        "gradient": workshop.shared(
            key, lambda: gradient_times_input(run, step).double().norm(dim=-1), slow=True
        ),
    }
    shares = {name: values / values.sum().clamp(min=1e-30) for name, values in measures.items()}
    shown = window(len(run.source_tokens), int(shares["weighted"].argmax()), 16)
    span = span_of(*(values.tolist() for values in shares.values()))
    series = [
        Series(
            scene.say(f"experiment.attribution.{name}"),
            values[shown.start : shown.stop].tolist(),
            colour,
            percent,
            span,
        )
        for (name, values), colour in zip(shares.items(), (GREY, DECODER, OUTPUT), strict=True)
    ]
    chart = bar_panels(
        scene.display, Axis(run.source_tokens, scene.say("label.keys_cross"), ENCODER).within(shown), *series
    )
    return scene.screen(
        {name: run.source_tokens[int(values.argmax())] for name, values in shares.items()}, chart=chart
    )


EXPERIMENT = Experiment(
    name="attribution",
    order=160,
    show=show,
    stages=("cross-attention",),
    honours=ALL_CHANGES,
    last_layer=True,
    pickers=frozenset({"layer", "step"}),
)
