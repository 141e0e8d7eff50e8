"""Beam search."""

from explorer.figures.drawing import Chip
from explorer.figures.style import GREY, OUTPUT, number
from explorer.figures.tree import Node, tree
from explorer.lesson.experiments.bench.record import Experiment
from explorer.lesson.experiments.bench.runs import ids_link, rerun, walk_link
from explorer.lesson.scene import Scene
from explorer.lesson.screen import Buttons, Link, Screen, Slider
from explorer.lesson.view import RANGES


def show(scene: Scene) -> Screen:
    run, tokenizer = rerun(scene, beams=scene.view.beams, off=scene.run.settings.off), scene.checkpoint.target
    search = run.beam_search
    assert search is not None
    inspect = {branch.ids: walk_link(scene, run, prefix=ids_link(branch.ids)) for branch in search.finished}
    surviving = {branch.ids[: n + 1] for branch in search.finished for n in range(len(branch.ids))}
    columns = [
        [
            Node(
                branch.ids,
                Chip(
                    tokenizer.labels(branch.ids)[-1],
                    OUTPUT if branch.ids in surviving else GREY,
                    1 if branch.ids == run.output_ids[: len(branch.ids)] else 0.16,
                    dashed=branch.ids not in surviving,
                    below=number(branch.log_probability),
                    link=inspect.get(branch.ids, ""),
                ),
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
    pruned = sum(not node.survives for column in columns for node in column)
    return scene.screen(
        {"best": run.text[:60], "pruned": pruned},
        drawing=tree(scene.display, columns),
        controls=controls,
    )


EXPERIMENT = Experiment(
    name="beams",
    order=130,
    show=show,
    stages=("next-token",),
)
