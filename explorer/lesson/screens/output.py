"""What each stack hands on: the encoder's vectors, then logits, probabilities and the next token."""

import torch

from explorer.analysis.measures import entropy, similarity
from explorer.figures.bars import Series, bars
from explorer.figures.chart import Axis
from explorer.figures.drawing import Chip
from explorer.figures.generation import generation_loop
from explorer.figures.heatmaps import Scale
from explorer.figures.multiples import enlarged_and_small
from explorer.figures.style import DECODER, OUTPUT, number, percent, window
from explorer.lesson import worked
from explorer.lesson.scene import Scene
from explorer.lesson.screen import Screen, Worked
from explorer.lesson.view import index, link

CANDIDATES = 8


def memory(scene: Scene) -> Screen:
    encoder, shown = scene.trace.encoder, window(len(scene.labels), scene.token)
    states = torch.stack(
        [encoder.embedding.output, *(layer.output for layer in encoder.layers[:-1]), encoder.output]
    )
    matrices = similarity(states[:, shown.start : shown.stop])
    layers = scene.numbered("layer", scene.layers)
    copies = Axis(
        [scene.say("label.before_layers"), *layers.labels], links=["", *layers.links], marked=scene.layer + 1
    )
    rows = scene.token_axis().within(shown)
    scale = Scale(scene.colour, scene.say("label.similarity"), signed=True)
    chart = enlarged_and_small(
        scene.display, matrices, copies, rows, rows._replace(links=(), marked=None), scale
    )
    others = ~torch.eye(len(shown), dtype=torch.bool)
    before, after = (number(float(matrices[n][others].mean())) for n in (0, scene.layer + 1))
    return scene.screen({"before": before, "after": after}, chart=chart)


def linear(scene: Scene) -> Screen:
    ids, rows, arithmetic = _candidates(scene)
    logits = scene.trace.logits[scene.step]
    chart = bars(
        scene.display,
        rows,
        Series(scene.say("label.logit"), logits[ids].tolist(), OUTPUT),
        axis_title=scene.say("label.top_logits", count=len(ids)),
    )
    values = {"best": rows.labels[0], "high": number(float(logits.max())), "low": number(float(logits.min()))}
    return scene.screen(values, chart=chart, worked=arithmetic)


def softmax(scene: Scene) -> Screen:
    ids, rows, arithmetic = _candidates(scene)
    probabilities = scene.trace.logits[scene.step].double().softmax(-1)
    shares = probabilities[ids].tolist()
    rows = rows._replace(labels=[*rows.labels, scene.say("label.all_others")], links=[*rows.links, ""])
    series = Series(
        scene.say("label.probability"), [*shares, max(0, 1 - sum(shares))], OUTPUT, percent, (0, 1)
    )
    values = {
        "best": rows.labels[0],
        "share": percent(shares[0]),
        "end": percent(float(probabilities[scene.checkpoint.generation.end_id])),
        "bits": number(float(entropy(probabilities))),
    }
    return scene.screen(
        values,
        chart=bars(scene.display, rows, series, axis_title=scene.say("label.probability_total")),
        worked=arithmetic,
    )


def next_token(scene: Scene) -> Screen:
    run = scene.run
    share = percent(float(scene.trace.logits[scene.step].softmax(-1)[run.output_ids[scene.step]]))
    read = [Chip(label, DECODER, link=link(step=n + 1)) for n, label in enumerate(scene.labels)]
    goes_on = scene.step + 1 < run.steps
    drawing = generation_loop(
        scene.display,
        read,
        Chip(run.output_tokens[scene.step], OUTPUT, 1, below=share),
        goes_on,
        scene.words("diagram.loop"),
    )
    ending = "goes_on" if goes_on else "limit" if run.reached_limit else "ends"
    so_far = scene.checkpoint.target.decode(run.output_ids[: scene.step + 1])
    return scene.screen(
        {}, drawing=drawing, summary=scene.say(f"screen.next.main.{ending}", share=share, so_far=so_far)
    )


def _candidates(scene: Scene) -> tuple[list[int], Axis, Worked]:
    logits = scene.trace.logits[scene.step]
    ids = logits.topk(min(CANDIDATES, len(logits))).indices.tolist()
    rank = index(scene.view.unit, len(ids))
    rows = Axis(
        list(map(scene.checkpoint.target.spelling, ids)),
        links=[link(unit=n + 1) for n in range(len(ids))],
        marked=rank,
    )
    return ids, rows, worked.logit(scene, ids[rank], rank, len(ids))
