"""A model's stages and their screens, in the order computed. They follow from its description."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Literal, NamedTuple, get_args

from explorer.lesson.wording.schemes import POSITIONS
from explorer.model.description import Description, Side, StackDescription, Sublayer
from explorer.model.interventions import AttentionKind

StageName = Literal[
    "overview", "tokens", "encoder-embedding",
    "encoder-attention", "encoder-attention-norm", "encoder-ffn", "encoder-ffn-norm", "encoder-output",
    "decoder-embedding", "masked-attention", "masked-attention-norm",
    "cross-attention", "cross-attention-norm", "decoder-ffn", "decoder-ffn-norm",
    "linear", "softmax", "next-token",
    "decoder-output", "filled-blank",  # only where a stack stands alone
]  # fmt: skip
PartName = Literal[  # in teaching order
    "flow", "sizes", "shift", "numbers", "sum", "map", "neighbours", "waves", "table", "distance",
    "qkv", "shared", "qk-norm", "turning", "slowing",
    "heads", "mask", "reading", "lines", "grid", "bias", "scores", "mix",
    "units", "tokens", "add", "triangle", "histogram", "statistics",
    "layers", "senses", "main", "kept", "recap",
]  # fmt: skip
Kind = Literal[
    "overview", "tokens", "embedding", "attention", "norm", "ffn", "memory",
    "linear", "softmax", "next", "blank",
]  # fmt: skip

STAGES: tuple[StageName, ...] = get_args(StageName)
EMBEDDING_STAGES: dict[Side, StageName] = {"encoder": "encoder-embedding", "decoder": "decoder-embedding"}
# A sublayer's stage, and its norm's.
ATTENTION_STAGES: dict[AttentionKind, tuple[StageName, StageName]] = {
    "encoder": ("encoder-attention", "encoder-attention-norm"),
    "decoder": ("masked-attention", "masked-attention-norm"),
    "cross": ("cross-attention", "cross-attention-norm"),
}
FFN_STAGES: dict[Side, tuple[StageName, StageName]] = {
    "encoder": ("encoder-ffn", "encoder-ffn-norm"),
    "decoder": ("decoder-ffn", "decoder-ffn-norm"),
}

# The operations of each kind of stage, where the model is small enough to work out by hand.
SHEETS: dict[Kind, tuple[str, ...]] = {
    "embedding": ("look_up", "position"),
    "attention": ("query", "key", "value", "products", "scale", "weights", "mix", "output"),
    "norm": ("add", "normalise", "stretch"),
    "ffn": ("widen", "relu", "narrow"),
    "linear": ("logits",),
    "softmax": ("probabilities",),
}
NEED_WORDS: tuple[PartName, ...] = ("map", "senses")


class Stage(NamedTuple):
    name: StageName
    side: Side
    kind: Kind
    parts: tuple[PartName, ...] = ("main",)  # new ones go last, since scripts know the tabs by number
    sublayer: Sublayer | None = None

    @property
    def taught(self) -> list[PartName]:
        return sorted(self.parts, key=get_args(PartName).index)

    @property
    def opening_part(self) -> PartName:
        return "sum" if "sum" in self.parts else self.parts[0]

    @property
    def chooses(self) -> bool:
        """Whether it is about the choice of an output token, and so follows the row that makes it."""
        return self.kind in ("linear", "softmax", "next", "blank")

    @property
    def attention(self) -> AttentionKind:
        assert self.sublayer and self.sublayer.attention
        return self.sublayer.attention


class Stop(NamedTuple):
    """One screen of the lesson."""

    stage: Stage
    part: PartName


@lru_cache(maxsize=32)
def stages_of(model: Description) -> Mapping[str, Stage]:
    first, last = model.sides[0], model.sides[-1]
    found = [Stage("overview", first, "overview", ("flow", "sizes")), Stage("tokens", first, "tokens")]
    for stack in model.stacks:
        found += _stack(model, stack)
        if stack.side == "encoder":
            found.append(Stage("encoder-output", stack.side, "memory", ("main", "layers", "senses")))
        elif first == last:
            found.append(Stage("decoder-output", stack.side, "memory", ("layers",)))
    found += [Stage("linear", last, "linear"), Stage("softmax", last, "softmax")]
    if last == "encoder":
        found.append(Stage("filled-blank", last, "blank", ("main", "recap")))
    else:
        kept: tuple[PartName, ...] = ("kept",) if first == last else ()
        found.append(Stage("next-token", last, "next", ("main", "recap", *kept)))
    return {stage.name: _fitted(stage, model) for stage in found}


def _fitted(stage: Stage, model: Description) -> Stage:
    parts = tuple(part for part in stage.parts if model.has_words or part not in NEED_WORDS)
    return stage._replace(parts=(*parts, "numbers") if model.by_hand and stage.kind in SHEETS else parts)


def stop_named(model: Description, stage: str, part: str) -> Stop:
    """A name that this model lacks gives the overview, or the stage's opening part."""
    found = stages_of(model).get(stage) or stages_of(model)["overview"]
    return Stop(found, next((name for name in found.parts if name == part), found.opening_part))


def sublayer_stages(side: Side, sublayer: Sublayer) -> tuple[StageName, StageName]:
    return ATTENTION_STAGES[sublayer.attention] if sublayer.attention else FFN_STAGES[side]


def _stack(model: Description, stack: StackDescription) -> Iterator[Stage]:
    side = stack.side
    shift: tuple[PartName, ...] = ("shift",) if side != model.sides[0] else ()
    parts = (*shift, "sum", "neighbours", *POSITIONS[model.positions].in_embedding, "map")
    yield Stage(EMBEDDING_STAGES[side], side, "embedding", parts)
    for sublayer in stack.sublayers:
        name, norm_name = sublayer_stages(side, sublayer)
        own = Stage(
            name, side, "attention" if sublayer.attention else "ffn", _parts(model, sublayer), sublayer
        )
        norm = Stage(norm_name, side, "norm", ("histogram", "statistics"), sublayer)
        # The sum follows the sublayer directly, wherever the norm stands.
        if model.norm_place == "before":
            yield from (norm, own._replace(parts=(*own.parts, "add", "triangle")))
        else:
            yield from (own, norm._replace(parts=("add", *norm.parts, "triangle")))


def _parts(model: Description, sublayer: Sublayer) -> tuple[PartName, ...]:
    if sublayer.attention is None:
        return "units", "tokens"
    if sublayer.attention == "cross":
        return "heads", "reading", "lines", "grid", "qkv", "scores", "mix"
    mask: tuple[PartName, ...] = ("mask",) if sublayer.causal else ()
    shared: tuple[PartName, ...] = ("shared",) if model.key_value_heads < model.heads else ()
    normed: tuple[PartName, ...] = ("qk-norm",) if model.qk_norm else ()
    slowed: tuple[PartName, ...] = ("slowing",) if model.rotary_scaling else ()
    return (
        "heads",
        *mask,
        "lines",
        "grid",
        "qkv",
        *shared,
        *normed,
        *POSITIONS[model.positions].in_self_attention,
        *slowed,
        "scores",
        "mix",
    )
