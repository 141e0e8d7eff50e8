"""A word after the blank is changed. BERT's guess moves, and GPT's at that place cannot."""

from explorer.arrays import Vector, largest, softmax
from explorer.figures.base import tables
from explorer.figures.base.chart import Axis
from explorer.figures.base.style import GREY, OUTPUT, percent
from explorer.figures.charts.bars import Series, paired_panels
from explorer.inference.any_shape import AnyRun
from explorer.lesson.comparison.siblings import through_gpt
from explorer.lesson.experiments.common.fields import misread, second_text
from explorer.lesson.experiments.common.pictures import legends
from explorer.lesson.experiments.common.rewording import replaced_later
from explorer.lesson.experiments.common.runs import typed
from explorer.lesson.scene.scene import Scene
from explorer.lesson.scene.screen import Screen

EACH_SENTENCES_BEST = 3


def both_sides(scene: Scene) -> Screen:
    other, _ = replaced_later(scene)
    field, second = second_text(scene, other)
    runs, spelling = (scene.run, second), scene.checkpoint.target.spelling
    shares = {
        scene.say("shapes.name.fill"): [softmax(run.step_logits[0].astype(float)) for run in runs],
        scene.say("shapes.name.continue"): [_gpt_at_blank(scene, run) for run in runs],
    }
    names, panels, moves = legends(typed(scene).text, other), {}, []
    for model, pair in shares.items():
        ranked = largest(pair[0], EACH_SENTENCES_BEST) + largest(pair[1], EACH_SENTENCES_BEST)
        ids = list(dict.fromkeys(ranked))
        series = [
            Series(name, one[ids].tolist(), colour, percent)
            for name, one, colour in zip(names, pair, (GREY, OUTPUT), strict=True)
        ]
        panels[model] = Axis(list(map(spelling, ids))), series
        moves.append(
            {"best": spelling(ids[0]), "a": percent(series[0].values[0]), "b": percent(series[1].values[0])}
        )

    before, before_second = (run.source_ids[: run.rows[0]] for run in runs)
    case = (
        "same"
        if scene.run.source_ids == second.source_ids
        else "later"
        if before == before_second
        else "earlier"
    )
    values = {
        f"{model}_{name}": one
        for model, move in zip(("bert", "gpt"), moves, strict=True)
        for name, one in move.items()
    }
    return scene.screen(
        {},
        summary=scene.voice.caption(case, **values),
        aside=misread(scene, field),
        chart=paired_panels(scene.display, panels),
        table=lambda: tables.stacked(
            {
                model: tables.columns(axis.labels, {one.name: one.values for one in series})
                for model, (axis, series) in panels.items()
            }
        ),
        controls=[field],
    )


def _gpt_at_blank(scene: Scene, run: AnyRun) -> Vector:
    """Return GPT's probabilities at the blank. It is given the whole sentence, as BERT has filled it."""
    ids = run.source_ids[: -len(run.checkpoint.source.closing)]
    for row, token in zip(run.rows, run.output_ids, strict=True):
        ids[row] = token
    return softmax(
        through_gpt(scene.engine, ids[: run.checkpoint.generation.input_limit - 1])
        .logits[run.rows[0]]
        .astype(float)
    )
