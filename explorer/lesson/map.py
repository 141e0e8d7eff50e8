"""The map of the architecture, with this model's order of blocks and a mark on the current stage."""

from explorer.figures.architecture import Block, Stack, architecture
from explorer.figures.drawing import Drawing
from explorer.lesson import stages
from explorer.lesson.scene import Scene
from explorer.lesson.stages import STAGES, Side, Stage
from explorer.switches import layer_count


def lesson_map(scene: Scene) -> Drawing:
    config = scene.config

    def block(stage: Stage, name: str = "", part: str = "") -> Block:
        name = name or (
            "rms"
            if stage.kind == "norm" and config.norm_first
            else "norm"
            if stage.kind == "norm"
            else stage.name
        )
        if stage.kind == "embedding" and not part:
            name = f"embedding_{config.positions}"
        here = stage == scene.stage and (scene.part == "shift") == (part == "shift")
        return Block(scene.say(f"map.{name}"), scene.link_to(stage, part), here)

    def stack(side: Side, first: Block) -> Stack:
        own = [
            stage
            for stage in stages.in_order(config)
            if stage.side == side and stage.kind not in ("overview", "tokens")
        ]
        layer = [stage for stage in own if stage.sublayer]
        count = layer_count(config, side)
        repeats = f"{scene.layer + 1} / {count}" if scene.stage in layer else f"× {count}"
        return Stack(
            [first, block(own[0])],
            list(map(block, layer)),
            list(map(block, own[len(layer) + 1 :])),
            scene.say(f"map.{side}"),
            repeats,
        )

    encoder = stack("encoder", block(STAGES["tokens"]))
    decoder = stack("decoder", block(STAGES["decoder-embedding"], "so_far", "shift"))
    return architecture(block(STAGES["overview"]), encoder, decoder, config.norm_first)
