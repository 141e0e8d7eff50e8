"""The map of the architecture, with this model's order of blocks and a mark on the current stage."""

from explorer.figures.base.drawing import Drawing
from explorer.figures.diagrams.architecture import Block, Stack, architecture
from explorer.lesson.navigation import tour
from explorer.lesson.navigation.stages import Stage, stages_of
from explorer.lesson.scene.stage_scene import StageScene
from explorer.model.description import Description, StackDescription


def lesson_map(scene: StageScene) -> Drawing:
    overview = _block(scene, stages_of(scene.model)["overview"])
    stacks = tuple(_stack(scene, stack) for stack in scene.model.stacks)
    absent = scene.say("map.absent") if len(stacks) == 1 else ""
    return architecture(overview, stacks, scene.model.norm_place == "before", absent)


def _stack(scene: StageScene, stack: StackDescription) -> Stack:
    stages = [stage for stage in stages_of(scene.model).values() if stage.side == stack.side]
    layer = [stage for stage in stages if stage.sublayer]
    before, after = stages[: stages.index(layer[0])], stages[stages.index(layer[-1]) + 1 :]
    inputs = [_block(scene, stage) for stage in before if stage.kind != "overview"]
    if len(inputs) == 1:  # a stack that reads no typed text reads the output so far
        inputs.insert(0, _block(scene, before[-1], "shift"))
    is_inside = scene.stage in layer
    return Stack(
        side=stack.side,
        inputs=tuple(inputs),
        layer=tuple(_block(scene, stage) for stage in layer),
        outputs=tuple(_block(scene, stage) for stage in after),
        title=scene.say(f"map.{stack.side}"),
        repeats=f"{scene.place.layer + 1} / {stack.layers}" if is_inside else f"× {stack.layers}",
    )


def _block(scene: StageScene, stage: Stage, part: str | None = None) -> Block:
    """Return a stage's block. The decoder's embedding has two: one for "shift", one for the rest."""
    return Block(
        label=scene.say("map.so_far" if part == "shift" else _phrase(stage, scene.model)),
        link=tour.jump(scene, stage, part),
        current=stage == scene.stage and (scene.part == "shift") == (part == "shift"),
        reads_source=stage.kind == "attention" and stage.attention == "cross",
    )


def _phrase(stage: Stage, model: Description) -> str:
    if stage.kind == "embedding":
        return f"positions.{model.positions}.map"
    if stage.kind == "norm":
        return f"norm.{model.norm}.name" if model.norm_place == "before" else "map.norm"
    return f"map.{stage.name}"
