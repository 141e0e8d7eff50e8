"""The top choice."""

import dataclasses

from explorer.figures.style import percent
from explorer.lesson.experiments.bench.pictures import comparison, output_line
from explorer.lesson.experiments.bench.record import Experiment, Guesses
from explorer.lesson.experiments.bench.runs import ids_link, rerun, walk_link
from explorer.lesson.links import link
from explorer.lesson.scene import Scene
from explorer.lesson.screen import Buttons, Link, Screen
from explorer.running.decoding import Sampling
from explorer.running.decoding.stepper import without_banned

HOT = 1.2


def show(scene: Scene) -> Screen:
    greedy = rerun(scene)
    scene = dataclasses.replace(scene, run=greedy)
    step = scene.place.step
    runner_up = int(without_banned(greedy.trace.logits[step], scene.checkpoint).topk(2).indices[1])
    others = {
        "greedy": greedy,
        "runner_up": rerun(scene, prefix=(*greedy.output_ids[:step], runner_up)),
        "beam": rerun(scene, beams=4),
        "sampled": rerun(scene, sampling=Sampling(HOT, seed=scene.view.pick + 1)),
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
    again = Buttons("", [Link(scene.say("ui.sample_again"), link(pick=scene.view.pick + 1))])
    return scene.screen({}, drawing=comparison(scene, *shown), summary=summary, controls=[again])


EXPERIMENT = Experiment(
    name="choice",
    order=70,
    show=show,
    guesses=Guesses(("carries_on", "nonsense", "corrects"), usual="carries_on"),
    stages=("softmax",),
    pickers=frozenset({"step"}),
)
