"""Experiments that take a part out of the model."""

import torch

from explorer.analysis.ablation import probability_lost
from explorer.analysis.measures import attentions, entropy
from explorer.figures.chart import Axis, Chart
from explorer.figures.heatmaps import Scale, heatmap
from explorer.figures.style import DECODER, ENCODER, number, percent, window
from explorer.lesson.experiments.bench import attempt, comparison, head_grid, output_line, rerun, walk_link
from explorer.lesson.names import part_name
from explorer.lesson.scene import Scene
from explorer.lesson.screen import Buttons, Link, Menu, Screen
from explorer.lesson.view import link
from explorer.model import Head, Part
from explorer.running import switches, workshop
from explorer.running.runs import Run


def scaling(scene: Scene) -> Screen:
    runs = rerun(scene), rerun(scene, off=frozenset({Part.SCALING}))
    layer, shown = (
        min(scene.layer, scene.config.encoder_layers - 1),
        window(len(scene.run.source_tokens), scene.token, 12),
    )
    tokens = Axis(scene.run.source_tokens, colour=ENCODER)
    rows, columns = (
        tokens._replace(title=scene.say(f"label.{name}_encoder")).within(shown)
        for name in ("queries", "keys")
    )
    chart = Chart(scene.display)
    for panel, run in zip(
        chart.panels([scene.say(f"experiment.scaling.{name}") for name in ("on", "off")]), runs, strict=True
    ):
        weights = run.trace.encoder.layers[layer].self_attention.weights[
            scene.head, shown.start : shown.stop, shown.start : shown.stop
        ]
        heatmap(
            panel, weights, rows, columns, Scale(ENCODER, scene.say("label.weight")), legend=run is runs[1]
        )
        if not panel.leftmost:
            panel.unlabel(panel.y)
    before, after = (
        torch.stack([entropy(one.weights) for one in attentions(run.trace, "encoder")]).mean() for run in runs
    )
    drawing = comparison(
        scene,
        output_line(
            scene, scene.say("experiment.scaling.output"), runs[1], runs[0], walk_link(scene, runs[1])
        ),
        size=18,
    )
    return scene.screen(
        {"before": number(float(before)), "after": number(float(after))}, chart=chart, drawing=drawing
    )


def heads(scene: Scene) -> Screen:
    base = rerun(scene)
    key = "heads", base.checkpoint, base.source_text, base.settings
    lost = workshop.shared(key, lambda: probability_lost(base, workshop.report_progress), slow=True)
    matrix = 100 * torch.tensor(list(lost.values())).reshape(-1, scene.config.heads)
    links = [link(experiment="switches", off=head) for head in lost]
    chart = head_grid(
        scene, matrix, Scale.around(DECODER, scene.say("experiment.heads.lost"), matrix), links, digits=1
    )
    most = max(lost, key=lost.__getitem__)
    values = {
        "most": part_name(scene.lang, most),
        "lost": number(100 * lost[most], 1),
        "idle": int((matrix < 1).sum()),
        "count": len(lost),
    }
    return scene.screen(values | {"whole": percent(float(base.output_probabilities.mean()))}, chart=chart)


def parts(scene: Scene) -> Screen:
    base = rerun(scene)
    shown, changed = [output_line(scene, scene.say("ui.original"), base)], 0
    for part in (Part.RESIDUAL, Part.LAYER_NORM, Part.FFN):
        run = attempt(scene, off=frozenset({part}))
        changed += not isinstance(run, Run) or run.output_ids != base.output_ids
        go = walk_link(scene, run) if isinstance(run, Run) else ""
        shown.append(
            output_line(scene, scene.say("ui.without", part=part_name(scene.lang, part)), run, base, go)
        )
    return scene.screen({"changed": changed}, drawing=comparison(scene, *shown, size=20))


def switchboard(scene: Scene) -> Screen:
    run, base, off = scene.run, rerun(scene), scene.run.settings.off

    def toggle(part: Part | Head) -> Link:
        name = part_name(scene.lang, part)
        label = scene.say("ui.without", part=name) if part in off else name
        return Link(label, link(off=switches.written(off ^ {part})), part in off)

    kept = rerun(scene, off=off, target=base.output_ids)
    shown = (
        output_line(scene, scene.say("ui.original"), base),
        output_line(scene, scene.say("ui.changed"), run, base),
    )
    controls = [
        Buttons(scene.say("experiment.switches.parts"), list(map(toggle, Part))),
        Menu(
            scene.say("experiment.switches.heads"),
            [
                Link("…", "", True),
                *(toggle(head) for head in switches.all_heads(scene.config) if head not in off),
            ],
        ),
        Buttons("", [Link(scene.say("ui.walk"), link(experiment="", stage="overview"))]),
    ]
    before, after = (percent(float(one.output_probabilities.mean())) for one in (base, kept))
    summary = scene.say(f"experiment.switches.{'effect' if off else 'all_on'}", before=before, after=after)
    drawing = comparison(scene, *shown[: 1 if run is base else 2], size=28)
    return scene.screen({}, drawing=drawing, summary=summary, controls=controls)
