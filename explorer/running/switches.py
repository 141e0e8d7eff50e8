"""The names of the parts that can be switched off, and whether a model has them."""

import re
from collections.abc import Iterable
from typing import cast

from explorer.errors import Problem
from explorer.model import Config, Head, Part
from explorer.model.interventions import AttentionKind

Off = frozenset[Part | Head]
HEAD_NAME = re.compile(r"(encoder|decoder|cross)\.([1-9]\d{0,2})\.([1-9]\d{0,2})", re.ASCII)
KINDS: tuple[AttentionKind, ...] = ("encoder", "decoder", "cross")


def parse(names: Iterable[str]) -> Off:
    return frozenset(map(parse_one, names))


def parse_one(name: str) -> Part | Head:
    if name in set(Part):
        return Part(name)
    if match := HEAD_NAME.fullmatch(name):
        return Head(cast(AttentionKind, match[1]), int(match[2]) - 1, int(match[3]) - 1)
    raise Problem("unknown_part", name=name, parts=", ".join(Part))


def written(off: Iterable[Part | Head]) -> str:
    """As in a URL."""
    return ",".join(sorted(map(str, off)))


def layer_count(config: Config, kind: AttentionKind) -> int:
    return config.encoder_layers if kind == "encoder" else config.decoder_layers


def all_heads(config: Config) -> list[Head]:
    return [
        Head(kind, layer, number)
        for kind in KINDS
        for layer in range(layer_count(config, kind))
        for number in range(config.heads)
    ]


def why_not(part: Part | Head, config: Config) -> Problem | None:
    """The reason that this model has no such switch, if it has none."""
    if isinstance(part, Head):
        layers = layer_count(config, part.kind)
        if part.layer >= layers or part.number >= config.heads:
            return Problem("no_such_head", name=str(part), layers=layers, heads=config.heads)
    elif part is Part.SCALING and not config.scale_scores:
        return Problem("never_scales")
    return None


def check(off: Off, config: Config) -> None:
    for part in sorted(off, key=str):
        if problem := why_not(part, config):
            raise problem
