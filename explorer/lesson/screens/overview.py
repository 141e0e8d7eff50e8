"""The model beside the paper's, and how text becomes tokens."""

from explorer.figures import sentences, tables
from explorer.figures.drawing import Chip
from explorer.figures.sentences import Line
from explorer.lesson import origins
from explorer.lesson.formulas import ACTIVATIONS
from explorer.lesson.keys import TYPED_TEXT, token_key
from explorer.lesson.links import link
from explorer.lesson.screen import Screen
from explorer.lesson.stage_scene import StageScene
from explorer.lesson.telling import telling_row
from explorer.model import Config
from explorer.model.description import describe

MOST_CHIPS = 13
PAPER = Config(37000, 37000, d_model=512, d_head=64, d_ffn=2048, heads=8, encoder_layers=6, decoder_layers=6)
PAPER_PARAMETERS = 65_000_000


def sizes(scene: StageScene) -> Screen:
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
    ratio = f"{scene.checkpoint.parameter_count / PAPER_PARAMETERS:.2g}"
    ours["parameters"] += f" (× {ratio})"
    names = [scene.say(f"sizes.{name}") for name in ours]
    columns = {scene.say("sizes.ours"): list(ours.values()), scene.say("sizes.paper"): list(paper.values())}
    return scene.screen(
        {"ratio": ratio},
        grid=[("", *columns), *zip(names, *columns.values(), strict=True)],
        table=lambda: tables.columns(names, columns),
    )


def tokens(scene: StageScene) -> Screen:
    run, tokenizer = scene.run, scene.checkpoint.source
    ids = run.trace.source_ids.tolist()
    rare = list(map(tokenizer.is_rare, ids))
    colours = origins.colours(run)
    chips = [
        Chip(
            label if rare[n] else tokenizer.spelling(ids[n]),
            colours[n],
            marked=n == scene.place.token,
            dashed=rare[n],
            below=str(ids[n]),
            kind="in-view" * (n == scene.place.token),
            link=link(token=n + 1),
            key=token_key("source", n),
        )
        for n, label in enumerate(run.source_tokens)
    ]
    lines = origins.apart(run, scene.voice.lang, scene.say("label.tokens_and_ids"), chips)
    cleaned = tokenizer.normalized(run.source_text)
    spellings = [Line(scene.say("label.typed"), run.source_text, TYPED_TEXT)]
    if cleaned != " ".join(run.source_text.split()):
        spellings.append(Line(scene.say("label.cleaned"), cleaned))
    is_chosen = not scene.view.token and telling_row(run, "encoder").tells
    is_short = len(ids) <= MOST_CHIPS
    if not origins.asked(run):  # the boxes above show a question and its passage as typed
        lines = spellings + lines if is_short else lines + spellings[1:]
    drawing = sentences.lines(scene.display, *lines, size=28 if is_short and not scene.display.narrow else 18)
    return scene.screen(
        {"id": ids[scene.place.token], "vocab": f"{scene.config.source_vocab:,}"},
        hint=scene.voice.caption("chosen" if is_chosen else "hint"),
        note=scene.voice.caption("rare" if any(rare) else "note"),
        drawing=drawing,
        table=lambda: tables.columns([chip.label for chip in chips], {"id": ids}),
    )
