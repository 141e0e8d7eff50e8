"""The model beside the paper's."""

from decimal import Decimal

from explorer.figures.base import tables
from explorer.lesson.navigation.screens import ScreenSpec
from explorer.lesson.scene.screen import Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.common import carried, places, switches
from explorer.lesson.stages.common.formulas import ACTIVATIONS, whole_model_formula
from explorer.lesson.stages.common.motion import still
from explorer.model import Config
from explorer.model.description import Shape, describe

PAPER = Config(37000, 37000, d_model=512, d_head=64, d_ffn=2048, heads=8, encoder_layers=6, decoder_layers=6)
PAPER_PARAMETERS = 65_000_000


def picture(scene: StageScene) -> Screen:
    def column(config: Config, parameters: int, beams: int) -> dict[str, str]:
        model, activation = describe(config), ACTIVATIONS[config.activation]
        return {
            "layers": f"{config.encoder_layers} + {config.decoder_layers}",
            "heads": f"{config.heads} × {config.d_head}",
            "width": f"{config.d_model} / {config.d_ffn:,}",
            "vocab": f"{config.target_vocab:,}",
            "parameters": f"{parameters:,}",
            "norm": scene.say(f"sizes.norm_{model.norm_place}", norm=scene.say(f"norm.{model.norm}.name")),
            "positions": scene.say(f"positions.{model.positions}.name"),
            "scaling": f"÷ √{config.d_head}" if config.scale_scores else scene.say("sizes.none"),
            "ffn": scene.say("sizes.gated", activation=activation) if config.gated_ffn else activation,
            "beams": str(beams),
        }

    ours = column(scene.config, scene.checkpoint.parameter_count, scene.run.settings.beams)
    paper = column(PAPER, PAPER_PARAMETERS, 4)
    for rounded in ("vocab", "parameters"):
        paper[rounded] = f"≈ {paper[rounded]}"
    ratio = f"{Decimal(f'{scene.checkpoint.parameter_count / PAPER_PARAMETERS:.2g}'):f}"  # with no exponent
    ours["parameters"] += f" (× {ratio})"
    if scene.model.shape is Shape.ENCODER_ONLY:
        del ours["beams"], paper["beams"]
    names = [scene.say(f"sizes.{name}") for name in ours]
    columns = {scene.say("sizes.ours"): list(ours.values()), scene.say("sizes.paper"): list(paper.values())}
    return scene.screen(
        {"ratio": ratio},
        grid=[("", *columns), *zip(names, *columns.values(), strict=True)],
        table=lambda: tables.columns(names, columns),
    )


SCREEN = ScreenSpec(
    part="sizes",
    belongs=lambda _, stage: stage.kind == "overview",
    place=places.on_example,
    picture=picture,
    formula=whole_model_formula,
    motion=still,
    strip=carried.no_strip,
    pickers=lambda _: frozenset(),
    switches=switches.none,
    prerendered=frozenset(),
    shows_flow=False,
)
