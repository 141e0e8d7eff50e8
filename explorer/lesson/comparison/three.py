"""The three bundled models side by side: their parts, who looks at whom, and what each guesses."""

import math

import numpy as np

from explorer.arrays import Array, Matrix, Vector, softmax
from explorer.figures.base import tables
from explorer.figures.base.drawing import Chip
from explorer.figures.base.style import DECODER, ENCODER, GREY, OUTPUT, percent, window
from explorer.figures.diagrams import sentences
from explorer.figures.diagrams.sentences import Line
from explorer.figures.diagrams.shapes import AttentionPanel, Shape, attention_panels, three_shapes
from explorer.inference.runs import Run
from explorer.lesson.comparison.siblings import sibling, through_bert, through_gpt, tokens_of
from explorer.lesson.navigation.example_picker import worth_of
from explorer.lesson.navigation.links import link
from explorer.lesson.navigation.stages import sublayer_stages
from explorer.lesson.navigation.view import index
from explorer.lesson.scene.scene import Scene
from explorer.lesson.scene.screen import Screen
from explorer.model.description import describe
from explorer.model.trace import AttentionTrace, ids_in, stack_in
from explorer.tasks import CONTINUE, FILL, TRANSLATE

MOST_TOKENS, MOST_WRITTEN, MOST_CHIPS = 8, 5, 12
MORE = Chip("…", strength=0)


def halves(scene: Scene) -> Screen:
    """Return the screen on which parts of the translator GPT and BERT each have."""
    parts = [(stack.side, one) for stack in scene.model.stacks for one in stack.sublayers]
    names = [scene.say(f"map.{sublayer_stages(*part)[0]}") for part in parts]
    shapes = []
    for task in (FILL, TRANSLATE, CONTINUE):
        model = scene.model if task is TRANSLATE else describe(sibling(scene.engine, task).model.config)
        has = [side in model.sides and one in model.stack(side).sublayers for side, one in parts]
        opens = link(stage="overview", part=None) + ("" if task is TRANSLATE else f"&{link(task=task.name)}")
        shapes.append(
            Shape(scene.say(f"shapes.name.{task.name}"), scene.say(f"shapes.does.{task.name}"), has, opens)
        )
    sides = {side: scene.say(f"map.{side}") for side in scene.model.sides}
    rows = [f"{sides[side]}: {' '.join(name.split())}" for (side, _), name in zip(parts, names, strict=True)]
    return scene.screen(
        {},
        drawing=three_shapes(scene.display, shapes, [side for side, _ in parts], names, sides),
        table=lambda: tables.columns(rows, {shape.name: list(map(int, shape.has)) for shape in shapes}),
    )


def looks(scene: Scene) -> Screen:
    run, layer, ids = scene.run, scene.place.layer, tokens_of(scene.engine, scene.run.source_text)
    assert isinstance(run, Run)
    bert, gpt, labels = (
        through_bert(scene.engine, ids),
        through_gpt(scene.engine, ids),
        sibling(scene.engine, FILL).source.labels,
    )
    encoder, decoder = run.trace.encoder.layers[layer], run.trace.decoder.layers[layer]
    assert decoder.cross_attention
    read, written = min(len(run.source_tokens), MOST_TOKENS), min(run.steps, MOST_WRITTEN)
    unseen = np.full((read, written), math.nan)  # the encoder has finished before anything is written
    translator = np.concatenate(
        [
            np.concatenate([_mean(encoder.self_attention)[:read, :read], unseen], 1),
            np.concatenate(
                [
                    _mean(decoder.cross_attention)[:written, :read],
                    _mean(decoder.self_attention)[:written, :written],
                ],
                1,
            ),
        ]
    )
    count = min(len(ids) + 1, MOST_TOKENS)
    panels = [
        AttentionPanel(
            scene.say("shapes.name.fill"),
            labels(ids_in(bert, "encoder").tolist())[:count],
            [ENCODER] * count,
            _mean(stack_in(bert, "encoder").layers[layer].self_attention)[:count, :count],
        ),
        AttentionPanel(
            scene.say("shapes.name.translate"),
            run.source_tokens[:read] + run.decoder_tokens[:written],
            [ENCODER] * read + [DECODER] * written,
            translator,
        ),
        AttentionPanel(
            scene.say("shapes.name.continue"),
            labels(ids_in(gpt, "decoder").tolist())[:count],
            [DECODER] * count,
            _mean(stack_in(gpt, "decoder").layers[layer].self_attention)[:count, :count],
        ),
    ]
    is_whole = count > len(ids) and read == len(run.source_tokens) and written == run.steps
    return scene.screen(
        {"cells": count * count, "open": int(np.isfinite(panels[2].weights).sum())},
        aside="" if is_whole else scene.voice.caption("part"),
        drawing=attention_panels(scene.display, panels),
        table=lambda: tables.stacked(
            {
                one.name: tables.columns(
                    [query for query in one.tokens for _ in one.tokens],
                    {
                        scene.say("label.key"): [*one.tokens] * len(one.tokens),
                        scene.say("label.weight"): one.weights.flatten(),
                    },
                )
                for one in panels
            }
        ),
    )


def _mean(attention: AttentionTrace[Array]) -> Matrix:
    """Return the mean of the heads' weights, with NaN where the mask hides a key."""
    return np.where(np.isinf(attention.masked_scores[0]), math.nan, attention.weights.mean(0))


def guesses(scene: Scene) -> Screen:
    """Return the screen on which GPT and BERT guess the same hidden token."""
    run, tokenizer, ids = (
        scene.run,
        sibling(scene.engine, FILL).source,
        tokens_of(scene.engine, scene.run.source_text),
    )
    assert isinstance(run, Run) and tokenizer.blank_id is not None
    worth, labels = worth_of(tokenizer, ids), tokenizer.labels(ids)
    hidden = index(scene.view.pick, len(ids), max(range(len(ids)), key=lambda n: worth[n] * (0.1 + (n > 0))))
    shares = {
        FILL: softmax(
            through_bert(scene.engine, [*ids[:hidden], tokenizer.blank_id, *ids[hidden + 1 :]]).logits[hidden]
        ),
        CONTINUE: softmax(through_gpt(scene.engine, ids[:hidden]).logits[hidden]),
    }

    def guess(probabilities: Vector) -> Chip:
        best = int(probabilities.argmax())
        verdict = f"{'✓' if best == ids[hidden] else '✗'} {percent(float(probabilities[best]))}"
        return Chip(tokenizer.labels([best])[0], OUTPUT, 1 if best == ids[hidden] else 0.25, below=verdict)

    shown = window(len(ids), hidden, MOST_CHIPS)

    def line(colour: str, probabilities: Vector, sees_later: bool) -> list[Chip]:
        chips = [
            guess(probabilities)
            if n == hidden
            else Chip(labels[n], colour, link=link(pick=n + 1))
            if n < hidden or sees_later
            else Chip(labels[n], GREY, 0, dashed=True, ink=GREY, link=link(pick=n + 1))
            for n in shown
        ]
        return [*[MORE] * (shown.start > 0), *chips, *[MORE] * (shown.stop < len(ids))]

    step = scene.place.step
    translating = [
        *(Chip(label, ENCODER) for label in run.source_tokens[:-1][:MOST_CHIPS]),
        *[MORE] * (len(run.source_tokens) - 1 > MOST_CHIPS),
        Chip("→", strength=0),
        *[MORE] * (step > MOST_WRITTEN),
        *(Chip(label, DECODER) for label in run.output_tokens[:step][-MOST_WRITTEN:]),
        Chip(run.output_tokens[step], OUTPUT, 1, below=percent(float(run.output_probabilities[step]))),
    ]
    right = {task: float(probabilities[ids[hidden]]) for task, probabilities in shares.items()}
    lines = (
        Line(scene.voice.caption("answer"), [Chip(labels[hidden], GREY, marked=True)]),
        Line(scene.voice.caption("bert"), line(ENCODER, shares[FILL], sees_later=True)),
        Line(scene.voice.caption("gpt"), line(DECODER, shares[CONTINUE], sees_later=False)),
        Line(scene.voice.caption("translator"), translating),
    )
    sizes = (size for size in (26, 22) if all(sentences.fits(scene.display, one, size) for one in lines))
    return scene.screen(
        {"hidden": labels[hidden], "bert": percent(right[FILL]), "gpt": percent(right[CONTINUE])}
        | {"bert_best": guess(shares[FILL]).label, "gpt_best": guess(shares[CONTINUE]).label},
        drawing=sentences.lines(scene.display, *lines, size=next(sizes, 18)),
        table=lambda: tables.columns(
            list(map(tokenizer.spelling, range(len(shares[FILL])))),
            {scene.say(f"shapes.name.{task.name}"): one for task, one in shares.items()},
        ),
    )
