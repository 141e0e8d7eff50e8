"""Head roles: where each head tends to look, over many texts or else in this run."""

from explorer.analysis.habits import layer_habits, measurements_for
from explorer.figures.base import tables
from explorer.figures.base.style import ENCODER
from explorer.figures.charts.heatmaps import Scale
from explorer.lesson.experiments.common.pictures import by_head, grid_page, head_grid, is_removed
from explorer.lesson.experiments.common.record import ALL_CHANGES, Experiment
from explorer.lesson.navigation.links import link
from explorer.lesson.navigation.stages import ATTENTION_STAGES
from explorer.lesson.scene.scene import Scene
from explorer.lesson.scene.screen import Link, Menu, Screen
from explorer.lesson.wording.names import habit_pairs, part_name
from explorer.model import Head

WIDE_CELLS = 4  # with more heads, a cell has no room for the number


def show(scene: Scene) -> Screen:
    measured = measurements_for(scene.run, scene.run.last_side) if scene.run.settings.is_plain else None
    habits = {
        head: habit
        for kind in scene.model.attention_kinds
        for layer in range(scene.model.layers(kind))
        for n, habit in enumerate(layer_habits(scene.run, kind, layer, measured))
        if not is_removed(scene, head := Head(kind, layer, n))
    }
    shares = {head: habit.share for head, habit in habits.items()}
    names = {head: part_name(scene.voice.lang, head, scene.task.worded_as) for head in habits}
    roles = {head: scene.say(f"habit.{habit.name}.name") for head, habit in habits.items()}
    between = "\n" if scene.display.narrow else " "
    texts = {head: f"{roles[head]}{between}{shares[head]:.0%}" for head in habits}
    links = {head: _link_to(head) for head in scene.model.all_heads}
    columns: dict[str, tables.Column] = {
        scene.say("habit.roles.habit"): list(roles.values()),
        scene.say("habit.roles.share"): list(shares.values()),
    }
    text, pairs = scene.say("habit.roles.here"), dict.fromkeys(habits, "")
    if measured:
        text = scene.say("habit.roles.usual", texts=f"{measured['texts']:,}")
        pairs = {
            head: habit_pairs(scene.checkpoint, head.kind, measured["heads"][str(head)]) for head in habits
        }
        columns[scene.say("habit.roles.pairs")] = list(pairs.values())

    aimed = [head for head in habits if habits[head].name != "spread"]
    firmest, summary = max(aimed, key=shares.__getitem__, default=None), scene.say("habit.roles.none")
    if firmest:
        does, share = scene.say(f"habit.{habits[firmest].name}.does"), f"{shares[firmest]:.0%}"
        summary = scene.say("habit.roles.clearest", most=names[firmest], does=does, share=share)
        if pairs[firmest]:
            summary = scene.say("habit.pairs", told=summary, pairs=pairs[firmest])
    page, pages = grid_page(scene, firmest)
    scale = Scale(ENCODER, scene.say("habit.roles.share"))
    in_cells = texts if scene.model.heads <= WIDE_CELLS else roles
    options = [Link(f"{names[head]}  {texts[head]}", links[head]) for head in habits]
    return scene.screen(
        {},
        text=text,
        chart=head_grid(scene, by_head(scene, shares), scale, links, in_cells, page),
        summary=summary,
        aside=scene.say("experiments.removed") if len(habits) < len(links) else "",
        table=lambda: tables.columns(list(names.values()), columns),
        controls=[*pages, Menu(scene.say("experiment.roles.open"), [Link("…", "", True), *options])],
    )


def _link_to(head: Head) -> str:
    stage, _ = ATTENTION_STAGES[head.kind]
    return link(
        experiment=None, stage=stage, part="heads", layer=head.layer + 1, head=head.number + 1, step=None
    )


EXPERIMENT = Experiment(name="roles", order=150, show=show, honours=ALL_CHANGES)
