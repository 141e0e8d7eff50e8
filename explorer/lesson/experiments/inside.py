"""Tools for looking deeper into a run."""

import torch

from explorer.analysis.attribution import gradient_times_input, norm_weighted_attention
from explorer.analysis.lens import logit_lens
from explorer.figures.bars import Series, bar_panels, span_of
from explorer.figures.chart import Axis, Chart
from explorer.figures.heatmaps import Scale, heatmap
from explorer.figures.style import DECODER, ENCODER, GREY, OUTPUT, percent, text_width, window
from explorer.lesson.experiments.bench import other_field, rerun
from explorer.lesson.experiments.rewording import replaced
from explorer.lesson.scene import Scene
from explorer.lesson.screen import Screen
from explorer.lesson.view import link
from explorer.running import workshop


def lens(scene: Scene) -> Screen:
    run, layers = scene.run, scene.config.decoder_layers
    shown = window(run.steps, scene.step, 3 if scene.display.narrow else 6)
    key = "lens", run.checkpoint, run.source_text, run.settings, shown
    best = workshop.shared(key, lambda: torch.stack([logit_lens(run, step) for step in shown], 1).max(-1))
    labels = [list(map(scene.checkpoint.target.spelling, row)) for row in best.indices.tolist()]
    texts = [
        [
            f"{label} {share:.0%}" if layers > 4 else f"{label}\n{share:.0%}"
            for label, share in zip(*pair, strict=True)
        ]
        for pair in zip(labels, best.values.tolist(), strict=True)
    ]
    rows = Axis(scene.numbered("layer", layers).labels[::-1])
    columns = Axis(
        run.decoder_tokens,
        scene.say("experiment.lens.columns"),
        DECODER,
        [link(step=n + 1) for n in range(run.steps)],
    ).within(shown)
    chart = Chart(scene.display)
    heatmap(
        chart.panel(),
        best.values.flip(0),
        rows,
        columns,
        Scale(OUTPUT, scene.say("label.probability")),
        texts=texts[::-1],
    )
    chart.rows += [[name, *row] for name, row in zip(rows.labels, labels[::-1], strict=True)]
    guesses = [row[scene.step - shown.start] for row in labels]
    return scene.screen({"guesses": " → ".join(guesses)}, chart=chart)


def attribution(scene: Scene) -> Screen:
    run, step, layer = scene.run, scene.step, scene.layer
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


def compare(scene: Scene) -> Screen:
    other = scene.view.other.strip() or replaced(scene)
    runs = [rerun(scene, text, off=scene.run.settings.off) for text in (scene.run.source_text, other)]
    label_room = min(
        0.25, (max(text_width(label, 18) for label in runs[1].output_tokens) + 50) / scene.display.width
    )
    chart = Chart(scene.display)
    for panel, run in zip(chart.panels(["A", "B"], label_room), runs, strict=True):
        rows, columns = window(run.steps, scene.step, 14), window(len(run.source_tokens), scene.token, 12)
        weights = run.trace.decoder.layers[scene.layer].cross_attention.weights.mean(0)[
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
