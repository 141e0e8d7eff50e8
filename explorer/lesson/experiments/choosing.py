"""Experiments on how the next token is chosen."""

import dataclasses

from explorer.figures import sentences
from explorer.figures.bars import Series, bars
from explorer.figures.chart import Axis
from explorer.figures.drawing import Chip
from explorer.figures.style import GREY, OUTPUT, number, percent, window
from explorer.lesson import request
from explorer.lesson.experiments.bench import comparison, ids_link, output_line, rerun, walk_link
from explorer.lesson.scene import Scene
from explorer.lesson.screen import Buttons, Field, Link, Screen, Slider
from explorer.lesson.view import RANGES, link
from explorer.running.decoding import Sampling
from explorer.running.decoding.stepper import without_banned

CANDIDATES = 6
HOT = 1.2


def choice(scene: Scene) -> Screen:
    greedy = rerun(scene)
    scene = dataclasses.replace(scene, run=greedy)
    step = scene.step
    runner_up = int(without_banned(greedy.trace.logits[step], scene.checkpoint).topk(2).indices[1])
    others = {
        "greedy": greedy,
        "runner_up": rerun(scene, prefix=(*greedy.output_ids[:step], runner_up)),
        "beam": rerun(scene, beams=4),
        "sampled": rerun(scene, sampling=Sampling(HOT, seed=scene.view.unit + 1)),
    }
    shares = {name: float(run.output_probabilities.double().prod()) for name, run in others.items()}
    shown = [
        output_line(
            scene,
            scene.say(f"experiment.choice.{name}", share=percent(shares[name]), hot=HOT),
            run,
            greedy,
            walk_link(scene, run, prefix=ids_link(run.output_ids)),
        )
        for name, run in others.items()
    ]
    best = max(shares.values())
    summary = scene.say(
        "experiment.choice.beaten" if best > 1.001 * shares["greedy"] else "experiment.choice.unbeaten",
        best=percent(best),
        share=percent(shares["greedy"]),
    )
    again = Buttons("", [Link(scene.say("ui.sample_again"), link(unit=scene.view.unit + 1))])
    return scene.screen({}, drawing=comparison(scene, *shown), summary=summary, controls=[again])


def sampling(scene: Scene) -> Screen:
    run, view, step = scene.run, scene.view, scene.step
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


def target(scene: Scene) -> Screen:
    run = scene.run
    shares, shown = run.output_probabilities, window(run.steps, scene.step, 16)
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


def beams(scene: Scene) -> Screen:
    run, tokenizer = rerun(scene, beams=scene.view.beams, off=scene.run.settings.off), scene.checkpoint.target
    search = run.beam_search
    assert search is not None
    inspect = {branch.ids: walk_link(scene, run, prefix=ids_link(branch.ids)) for branch in search.finished}
    surviving = {branch.ids[: n + 1] for branch in search.finished for n in range(len(branch.ids))}
    columns = [
        [
            sentences.Node(
                branch.ids,
                Chip(
                    tokenizer.labels(branch.ids)[-1],
                    OUTPUT if branch.ids in surviving else GREY,
                    1 if branch.ids == run.output_ids[: len(branch.ids)] else 0.16,
                    dashed=branch.ids not in surviving,
                    below=number(branch.log_probability),
                    link=inspect.get(branch.ids, ""),
                ),
                branch.log_probability,
                branch.ids in surviving,
            )
            for branch in step
        ]
        for step in search.steps
    ]
    finished = [
        Link(f"{number(branch.score)}  {tokenizer.decode(branch.ids)[:60]}", inspect[branch.ids])
        for branch in search.finished
    ]
    controls = [
        Slider(scene.say("sizes.beams"), "beams", scene.view.beams, *RANGES["beams"]),
        Buttons(scene.say("experiment.beams.finished"), finished),
    ]
    header = [scene.say(key) for key in ("ui.step", "label.rank", "label.token", "label.log_probability")]
    pruned = sum(not node.survives for column in columns for node in column)
    return scene.screen(
        {"best": run.text[:60], "pruned": pruned},
        drawing=sentences.tree(scene.display, columns, header),
        controls=controls,
    )
