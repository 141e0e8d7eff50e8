"""The whole model at a glance, and how text becomes tokens."""

from explorer.figures import sentences
from explorer.figures.drawing import Chip
from explorer.figures.overview import overview
from explorer.figures.sentences import Line
from explorer.figures.style import ENCODER, OUTPUT, Rows, window
from explorer.lesson.formulas import ACTIVATIONS
from explorer.lesson.scene import Scene
from explorer.lesson.screen import Screen
from explorer.lesson.stages import STAGES
from explorer.lesson.view import link
from explorer.model import Config

MOST_CHIPS = 13
PAPER = Config(37000, 37000, d_model=512, d_head=64, d_ffn=2048, heads=8, encoder_layers=6, decoder_layers=6)
PAPER_PARAMETERS = 65_000_000


def flow(scene: Scene) -> Screen:
    run = scene.run
    shown = window(len(run.source_tokens), scene.token, MOST_CHIPS)
    source = [
        Chip(run.source_tokens[n], ENCODER, marked=n == scene.token, link=link(token=n + 1)) for n in shown
    ]
    output = [
        Chip(run.output_tokens[n], OUTPUT, link=scene.link_to(STAGES["next-token"], step=n + 1))
        for n in window(run.steps, 0, MOST_CHIPS)
    ]
    encoder, decoder = (
        scene.say("label.one_layer") if count == 1 else scene.say("label.n_layers", n=count)
        for count in (scene.config.encoder_layers, scene.config.decoder_layers)
    )
    words = scene.words("diagram.overview", encoder_layers=encoder, decoder_layers=decoder)
    words |= {f"{side}_link": scene.link_to(STAGES[f"{side}-embedding"]) for side in ("encoder", "decoder")}
    if len(shown) < len(run.source_tokens):
        words["source_shape"] = f"{shown.start + 1}–{shown.stop} / {len(run.source_tokens)}"
    if len(output) < run.steps:
        words["output_shape"] = f"1–{len(output)} / {run.steps}"
    memory = run.trace.encoder.output[shown.start : shown.stop]
    return scene.screen({}, drawing=overview(scene.display, source, memory, output, words))


def sizes(scene: Scene) -> Screen:
    def column(config: Config, parameters: int, beams: int) -> dict[str, str]:
        activation = ACTIVATIONS[config.activation]
        return {
            "layers": f"{config.encoder_layers} + {config.decoder_layers}",
            "heads": f"{config.heads} × {config.d_head}",
            "width": f"{config.d_model} / {config.d_ffn:,}",
            "vocab": f"{config.target_vocab:,}",
            "parameters": f"{parameters:,}",
            "norm": scene.say("sizes.norm_before" if config.norm_first else "sizes.norm_after"),
            "positions": scene.say(f"sizes.{config.positions}"),
            "scaling": f"÷ √{config.d_head}" if config.scale_scores else scene.say("sizes.none"),
            "ffn": scene.say("sizes.gated", activation=activation) if config.gated_ffn else activation,
            "beams": str(beams),
        }

    ours = column(scene.config, scene.checkpoint.parameter_count, scene.run.settings.beams)
    paper = column(PAPER, PAPER_PARAMETERS, 4)
    for rounded in ("vocab", "parameters"):
        paper[rounded] = f"≈ {paper[rounded]}"
    table: Rows = [["", scene.say("sizes.ours"), scene.say("sizes.paper")]]
    table += [[scene.say(f"sizes.{name}"), ours[name], paper[name]] for name in ours]
    return scene.screen({"ratio": f"{scene.checkpoint.parameter_count / PAPER_PARAMETERS:.2f}"}, table=table)


def tokens(scene: Scene) -> Screen:
    run, tokenizer = scene.run, scene.checkpoint.source
    ids = run.trace.source_ids.tolist()
    rare = list(map(tokenizer.is_rare, ids))
    chips = [
        Chip(
            label if rare[n] else tokenizer.spelling(ids[n]),
            ENCODER,
            marked=n == scene.token,
            dashed=rare[n],
            below=str(ids[n]),
            kind="in-view" * (n == scene.token),
            link=link(token=n + 1),
        )
        for n, label in enumerate(run.source_tokens)
    ]
    lines = [Line(scene.say("label.tokens_and_ids"), chips)]
    cleaned = tokenizer.normalized(run.source_text)
    spellings = [Line(scene.say("label.typed"), run.source_text)]
    if cleaned != " ".join(run.source_text.split()):
        spellings.append(Line(scene.say("label.cleaned"), cleaned))
    is_short = len(ids) <= MOST_CHIPS
    lines = spellings + lines if is_short else lines + spellings[1:]
    rows: Rows = [
        [scene.say("label.token"), "id"],
        *([chip.label, token_id] for chip, token_id in zip(chips, ids, strict=True)),
    ]
    drawing = sentences.lines(
        scene.display, *lines, size=28 if is_short and not scene.display.narrow else 18, rows=rows
    )
    values = {"characters": len(run.source_text), "id": ids[scene.token], "vocab": f"{len(tokenizer.ids):,}"}
    return scene.screen(
        values, drawing=drawing, **({"note": scene.say("screen.tokens.main.rare")} if any(rare) else {})
    )
