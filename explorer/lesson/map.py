"""The map of the architecture, with this model's order of blocks and a mark on the current stage."""

from explorer.figures.architecture import Block, Stack, architecture
from explorer.figures.drawing import Drawing
from explorer.lesson import stages
from explorer.lesson.scene import Scene
from explorer.lesson.stages import STAGES, Side, Stage
from explorer.model import Config
from explorer.running.switches import layer_count


def lesson_map(scene: Scene) -> Drawing:
    encoder = _stack(scene, "encoder", _block(scene, STAGES["tokens"]))
    decoder = _stack(scene, "decoder", _block(scene, STAGES["decoder-embedding"], "shift"))
    return architecture(_block(scene, STAGES["overview"]), encoder, decoder, scene.config.norm_first)


def _stack(scene: Scene, side: Side, first: Block) -> Stack:
    embedding, *rest = (
        stage
        for stage in stages.in_order(scene.config)
        if stage.side == side and stage.kind not in ("overview", "tokens")
    )
    count = layer_count(scene.config, side)
    is_inside = scene.stage.side == side and scene.stage.sublayer
    return Stack(
        inputs=(first, _block(scene, embedding)),
        layer=tuple(_block(scene, stage) for stage in rest if stage.sublayer),
        outputs=tuple(_block(scene, stage) for stage in rest if not stage.sublayer),
        title=scene.say(f"map.{side}"),
        repeats=f"{scene.layer + 1} / {count}" if is_inside else f"× {count}",
    )


def _block(scene: Scene, stage: Stage, part: str = "") -> Block:
    """The decoder's embedding stage has two blocks: one for its "shift" part, and one for the rest."""
    here = stage == scene.stage and (scene.part == "shift") == (part == "shift")
    name = "so_far" if part == "shift" else _name(stage, scene.config)
    return Block(scene.say(f"map.{name}"), scene.link_to(stage, part), here)


def _name(stage: Stage, config: Config) -> str:
    if stage.kind == "embedding":
        return f"embedding_{config.positions}"
    if stage.kind == "norm":
        return "rms" if config.norm_first else "norm"
    return stage.name
