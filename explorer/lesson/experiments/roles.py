"""Head roles: where each head tends to look in this sentence."""

from typing import NamedTuple

from explorer.analysis.measures import attentions, head_roles
from explorer.figures.base import tables
from explorer.figures.base.style import ENCODER, number
from explorer.figures.charts.heatmaps import Scale
from explorer.lesson.experiments.common.pictures import by_head, grid_page, head_grid, is_removed
from explorer.lesson.experiments.common.record import ALL_CHANGES, Experiment
from explorer.lesson.navigation.links import link
from explorer.lesson.navigation.stages import ATTENTION_STAGES
from explorer.lesson.scene.scene import Scene
from explorer.lesson.scene.screen import Link, Menu, Screen
from explorer.lesson.wording.names import part_name
from explorer.model import Head

CLEAR = 0.4
EVEN = 0.75
WIDE_CELLS = 4  # with more heads, a cell has no room for the number


class Habit(NamedTuple):
    weight: float  # on the target that it favours
    target: str
    evenness: float

    @property
    def role(self) -> str:
        """A clear target says more than an even spread. Many heads have neither."""
        return self.target if self.weight >= CLEAR else "spread" if self.evenness >= EVEN else ""


def show(scene: Scene) -> Screen:
    habits = _habits(scene)
    weights = {head: habit.weight for head, habit in habits.items()}
    names = {head: part_name(scene.voice.lang, head, scene.task.worded_as) for head in habits}
    words = scene.voice.words("experiment.roles.role") | {"": ""}
    roles = {head: words[habit.role] for head, habit in habits.items()}
    clear = sorted((head for head in habits if weights[head] >= CLEAR), key=lambda head: -weights[head])
    between = "\n" if scene.display.narrow else " "
    texts = roles | {head: f"{roles[head]}{between}{number(weights[head])}" for head in clear}
    in_cells = texts if scene.model.heads <= WIDE_CELLS else roles
    links = {head: _link_to(scene, head) for head in scene.model.all_heads}
    strength = scene.say("experiment.roles.strength")

    summary = scene.say("experiment.roles.none")
    if clear:
        values = {"most": names[clear[0]], "role": roles[clear[0]], "weight": number(weights[clear[0]])}
        summary = scene.say("experiment.roles.clearest", **values)
    columns: dict[str, tables.Column] = {
        scene.say("experiment.roles.target"): [words[habit.target] for habit in habits.values()],
        scene.say("label.weight"): list(weights.values()),
        scene.say("experiment.roles.evenness"): [habit.evenness for habit in habits.values()],
    }
    page, pages = grid_page(scene, clear[0] if clear else None)
    options = [Link(f"{names[head]}  {texts[head]}", links[head]) for head in habits]
    return scene.screen(
        {"clear": CLEAR, "even": EVEN},
        chart=head_grid(scene, by_head(scene, weights), Scale(ENCODER, strength), links, in_cells, page),
        summary=summary,
        aside=scene.say("experiments.removed") if len(habits) < len(links) else "",
        table=lambda: tables.columns(list(names.values()), columns),
        controls=[*pages, Menu(scene.say("experiment.roles.open"), [Link("…", "", True), *options])],
    )


def _habits(scene: Scene) -> dict[Head, Habit]:
    """Of the heads that are on."""
    found = {}
    for kind in scene.model.attention_kinds:
        for layer, attention in enumerate(attentions(scene.run.trace, kind)):
            targets = head_roles(attention.weights, kind)
            evenness = targets.pop("spread").tolist()
            for n in range(scene.model.heads):
                if not is_removed(scene, head := Head(kind, layer, n)):
                    weight, target = max((float(one[n]), name) for name, one in targets.items())
                    found[head] = Habit(weight, target, evenness[n])
    return found


def _link_to(scene: Scene, head: Head) -> str:
    stage, _ = ATTENTION_STAGES[head.kind]
    layer, steps = head.layer + 1, scene.run.steps
    return link(experiment=None, stage=stage, part="heads", layer=layer, head=head.number + 1, step=steps)


EXPERIMENT = Experiment(name="roles", order=150, show=show, honours=ALL_CHANGES)
