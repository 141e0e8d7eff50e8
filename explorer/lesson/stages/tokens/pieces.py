"""How text becomes tokens."""

from collections.abc import Iterator

from explorer.figures.base import tables
from explorer.figures.base.drawing import Chip, Drawing
from explorer.figures.base.style import text_width
from explorer.figures.diagrams import sentences
from explorer.figures.diagrams.byte_rows import byte_rows
from explorer.figures.diagrams.sentences import Line
from explorer.inference.runs import Run
from explorer.lesson.navigation.example_picker import example_row
from explorer.lesson.navigation.links import link
from explorer.lesson.navigation.screens import ScreenSpec
from explorer.lesson.scene import origins
from explorer.lesson.scene.keys import TYPED_TEXT, token_key, token_keys
from explorer.lesson.scene.screen import Move, Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.common import carried, pickers, places, switches
from explorer.lesson.stages.common.formulas import clauses, shape
from explorer.model.trace import ids_in
from explorer.tokenization.fast import FastTokenizer

MOST_CHIPS = 24  # a longer text is set smaller, and may scroll
MOST_BYTES = 66  # more would need scrolling


def picture(scene: StageScene) -> Screen:
    run, tokenizer, followed = scene.run, scene.checkpoint.source, scene.place.token
    ids = ids_in(run.trace, scene.place.side)[: len(scene.labels)].tolist()
    found = origins.origins(run)
    rare = [tokenizer.is_rare(one) and origin != "prompt" for one, origin in zip(ids, found, strict=False)]
    chips = [
        Chip(
            label if tokenizer.is_rare(ids[n]) else tokenizer.spelling(ids[n]),
            scene.label_colours[n],
            marked=n == followed,
            dashed=rare[n],
            below=str(ids[n]),
            kind="in-view" * (n == followed),
            link=link(token=n + 1),
            key=token_key(scene.token_row, n),
        )
        for n, label in enumerate(scene.labels)
    ]
    data = list(map(tokenizer.bytes_of, ids))
    in_bytes = isinstance(tokenizer, FastTokenizer) and tokenizer.is_byte_level and "prompt" not in found
    if in_bytes and sum(map(len, data)) <= MOST_BYTES:
        drawing, note = byte_rows(scene.display, chips, data, scene.voice.words("diagram.bytes")), "bytes"
    else:
        drawing, note = _as_lines(scene, chips), "rare" if any(rare) else "note"
    is_chosen = not scene.view.token and (example_row(run, "encoder").tells if isinstance(run, Run) else True)
    return scene.screen(
        {"id": ids[followed], "vocab": f"{scene.config.source_vocab:,}", "count": len(ids)} | _frame(scene),
        hint=scene.voice.caption("chosen" if is_chosen else "hint"),
        note=scene.voice.caption(note, **_frame(scene)),
        drawing=drawing,
        table=lambda: tables.columns([chip.label for chip in chips], {"id": ids}),
    )


def _as_lines(scene: StageScene, chips: list[Chip]) -> Drawing:
    run, is_short = scene.run, len(chips) <= MOST_CHIPS
    lines = origins.apart(run, scene.voice.lang, scene.say("label.tokens_and_ids"), chips)
    cleaned = scene.checkpoint.source.normalized(run.source_text)
    spellings = [Line(scene.say("label.typed"), run.source_text, TYPED_TEXT)]
    if cleaned != " ".join(run.source_text.split()):
        spellings.append(Line(scene.say("label.cleaned"), cleaned))
    if len(lines) == 1:  # otherwise the boxes above show each part as typed
        lines = spellings + lines if is_short else lines + spellings[1:]
    if is_short:
        width, sizes, room = (
            (370, (24, 22, 20, 18), 360) if scene.display.narrow else (1000, (40, 36, 32, 28), 400)
        )
        on_one_line = [size for size in sizes if text_width(run.source_text, size) < width - 6]
        drawings = [
            sentences.lines(scene.display, *lines, size=size, width=width)
            for size in on_one_line or sizes[1:]
        ]
        if drawing := next((one for one in drawings if one.height <= room), None):
            drawing.scrolls = False
            return drawing
    if scene.display.narrow:
        return sentences.lines(scene.display, *lines, size=18)
    return sentences.largest_fitting(scene.display, lines, (18, 16, 15))


def _frame(scene: StageScene) -> dict[str, object]:
    """Return a sentence on the tokens that this model adds to every text."""
    tokenizer = scene.checkpoint.source
    added = {"start": tokenizer.opening[:1], "end": tokenizer.closing[-1:]}
    said = [
        scene.say(f"label.added_{name}", mark=tokenizer.piece(ids[0])) for name, ids in added.items() if ids
    ]
    said.append(scene.say("label.space_mark" if tokenizer.marks_spaces else "label.piece_mark"))
    return {
        "frame": scene.say("label.between_sentences").join(said),
        "hidden": len(tokenizer.opening + tokenizer.closing),
    }


def formula(scene: StageScene) -> str:
    read = len(scene.labels)
    ids = rf"x = (\text{{id}}_1, \dots, \text{{id}}_{{{read}}}) {shape(read)}"
    return clauses(ids, rf"0 \le \text{{id}} < {scene.config.source_vocab}")


def motion(scene: StageScene) -> Iterator[Move]:
    for key in token_keys(scene.token_row, len(scene.labels)):
        yield Move(key, "splits", [TYPED_TEXT])


SCREEN = ScreenSpec(
    part="main",
    belongs=lambda _, stage: stage.kind == "tokens",
    place=places.on_example,
    picture=picture,
    formula=formula,
    motion=motion,
    strip=carried.through_vocabulary,
    pickers=pickers.following(),
    switches=switches.none,
    prerendered=frozenset(),
    shows_flow=False,
)
