"""Head roles."""

from typing import NamedTuple

import torch

from explorer.analysis.measures import attentions, head_roles
from explorer.figures.heatmaps import Scale
from explorer.figures.style import ENCODER, number
from explorer.lesson.experiments.bench.pictures import head_grid
from explorer.lesson.experiments.bench.record import ALL_CHANGES, Experiment
from explorer.lesson.links import link
from explorer.lesson.names import part_name
from explorer.lesson.scene import Scene
from explorer.lesson.screen import Link, Menu, Screen
from explorer.model import Head
from explorer.running import switches

STAGE_OF = {"encoder": "encoder-attention", "decoder": "masked-attention", "cross": "cross-attention"}
CLEAR_ROLE = 0.4
EVEN = 0.75


class Role(NamedTuple):
    score: float
    name: str


def show(scene: Scene) -> Screen:
    found, count = _main_roles(scene), scene.config.heads
    said = {head: scene.say(f"role.{role.name}") for head, role in found.items()}
    cells = [said[head] if role.score >= CLEAR_ROLE else "" for head, role in found.items()]
    chart = head_grid(
        scene,
        torch.tensor([role.score for role in found.values()]).reshape(-1, count),
        Scale(ENCODER, scene.say("experiment.roles.strength")),
        [_link_to(scene, head) for head in found],
        texts=[cells[n : n + count] for n in range(0, len(cells), count)],
    )
    with_favourite = [head for head, role in found.items() if role.name != "spread"]
    ranked = sorted(with_favourite or list(found)[:1], key=lambda head: -found[head].score)
    options = [
        Link(
            f"{part_name(scene.voice.lang, head)}: {said[head]} {number(found[head].score)}",
            _link_to(scene, head),
        )
        for head in ranked
    ]
    top = ranked[0]
    values = {"most": part_name(scene.voice.lang, top), "role": said[top], "score": number(found[top].score)}
    menu = Menu(scene.say("experiment.roles.open"), [Link("…", "", True), *options])
    return scene.screen(values, chart=chart, controls=[menu])


def _main_roles(scene: Scene) -> dict[Head, Role]:
    found = {}
    for kind in switches.KINDS:
        for layer, attention in enumerate(attentions(scene.run.trace, kind)):
            measured = head_roles(attention.weights, kind)
            for n in range(scene.config.heads):
                found[Head(kind, layer, n)] = _clearest(
                    {name: float(one[n]) for name, one in measured.items()}
                )
    return found


def _clearest(scores: dict[str, float]) -> Role:
    """A favourite key says more than a spread, so it wins when it is clear."""
    favourite = max(Role(score, name) for name, score in scores.items() if name != "spread")
    if favourite.score < CLEAR_ROLE and scores["spread"] >= EVEN:
        return Role(scores["spread"], "spread")
    return favourite


def _link_to(scene: Scene, head: Head) -> str:
    place = {"layer": head.layer + 1, "head": head.number + 1, "step": scene.run.steps}
    return link(experiment="", stage=STAGE_OF[head.kind], part="heads", **place)


EXPERIMENT = Experiment(
    name="roles",
    order=150,
    show=show,
    honours=ALL_CHANGES,
)
