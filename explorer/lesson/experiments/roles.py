"""Head roles: where each head tends to look in this sentence."""

from typing import NamedTuple

from explorer.analysis.measures import attentions, head_roles
from explorer.figures import tables
from explorer.figures.heatmaps import Scale
from explorer.figures.style import ENCODER, number
from explorer.lesson.experiments.bench.pictures import by_head, head_grid, is_removed
from explorer.lesson.experiments.bench.record import ALL_CHANGES, Experiment
from explorer.lesson.links import link
from explorer.lesson.names import part_name
from explorer.lesson.scene import Scene
from explorer.lesson.screen import Link, Menu, Screen
from explorer.lesson.stages import ATTENTION_STAGES
from explorer.model import Head

CLEAR_ROLE = 0.4
EVEN = 0.75


class Role(NamedTuple):
    score: float
    name: str


def show(scene: Scene) -> Screen:
    found = _main_roles(scene)
    scores = {head: role.score for head, role in found.items()}
    names = {head: part_name(scene.voice.lang, head) for head in found}
    said = {head: scene.say(f"experiment.roles.role.{role.name}") for head, role in found.items()}
    clear = {head: said[head] for head in found if scores[head] >= CLEAR_ROLE}
    links = {head: _link_to(scene, head) for head in scene.model.all_heads}
    strength = scene.say("experiment.roles.strength")

    ranked = sorted((head for head in found if found[head].name != "spread"), key=lambda head: -scores[head])
    options = [Link(f"{names[head]}: {said[head]} {number(scores[head])}", links[head]) for head in ranked]
    if ranked and ranked[0] in clear:
        summary = scene.say("experiment.roles.clearest", most=names[ranked[0]], role=said[ranked[0]])
    else:
        summary = scene.say("experiment.roles.none")
    columns: dict[str, tables.Column] = {
        scene.say("experiment.roles.habit"): list(said.values()),
        strength: list(scores.values()),
    }
    return scene.screen(
        {"clear": CLEAR_ROLE, "even": EVEN},
        chart=head_grid(scene, by_head(scene, scores), Scale(ENCODER, strength), links, clear),
        summary=summary,
        aside=scene.say("bench.removed") if len(found) < len(links) else "",
        table=lambda: tables.columns(list(names.values()), columns),
        controls=[Menu(scene.say("experiment.roles.open"), [Link("…", "", True), *options])],
    )


def _main_roles(scene: Scene) -> dict[Head, Role]:
    """Of the heads that are on."""
    found = {}
    for kind in scene.model.attention_kinds:
        for layer, attention in enumerate(attentions(scene.run.trace, kind)):
            measured = head_roles(attention.weights, kind)
            for n in range(scene.model.heads):
                if not is_removed(scene, head := Head(kind, layer, n)):
                    found[head] = _clearest({name: float(one[n]) for name, one in measured.items()})
    return found


def _clearest(scores: dict[str, float]) -> Role:
    """A favourite key says more than a spread, so it wins when it is clear."""
    favourite = max(Role(score, name) for name, score in scores.items() if name != "spread")
    if favourite.score < CLEAR_ROLE and scores["spread"] >= EVEN:
        return Role(scores["spread"], "spread")
    return favourite


def _link_to(scene: Scene, head: Head) -> str:
    stage, _ = ATTENTION_STAGES[head.kind]
    layer, steps = head.layer + 1, scene.run.steps
    return link(experiment=None, stage=stage, part="heads", layer=layer, head=head.number + 1, step=steps)


EXPERIMENT = Experiment(name="roles", order=150, show=show, honours=ALL_CHANGES)
