"""A model's stages, in the order computed. They follow from its description."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Literal, NamedTuple, get_args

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


class Stage(NamedTuple):
    name: StageName
    side: Side
    kind: Kind
    sublayer: Sublayer | None = None

    @property
    def is_self_attention(self) -> bool:
        return self.kind == "attention" and self.attention != "cross"

    @property
    def chooses(self) -> bool:
        """Whether it is about the choice of an output token, and so follows the row that makes it."""
        return self.kind in ("linear", "softmax", "next", "blank")

    @property
    def attention(self) -> AttentionKind:
        assert self.sublayer and self.sublayer.attention
        return self.sublayer.attention


@lru_cache(maxsize=32)
def stages_of(model: Description) -> Mapping[str, Stage]:
    first, last = model.sides[0], model.sides[-1]
    found = [Stage("overview", first, "overview"), Stage("tokens", first, "tokens")]
    for stack in model.stacks:
        found += _stack(model, stack)
        if stack.side == first:
            found.append(Stage("encoder-output" if first == "encoder" else "decoder-output", first, "memory"))
    found += [Stage("linear", last, "linear"), Stage("softmax", last, "softmax")]
    found.append(
        Stage("filled-blank", last, "blank") if last == "encoder" else Stage("next-token", last, "next")
    )
    return {stage.name: stage for stage in found}


def sublayer_stages(side: Side, sublayer: Sublayer) -> tuple[StageName, StageName]:
    return ATTENTION_STAGES[sublayer.attention] if sublayer.attention else FFN_STAGES[side]


def _stack(model: Description, stack: StackDescription) -> Iterator[Stage]:
    side = stack.side
    yield Stage(EMBEDDING_STAGES[side], side, "embedding")
    for sublayer in stack.sublayers:
        name, norm_name = sublayer_stages(side, sublayer)
        own = Stage(name, side, "attention" if sublayer.attention else "ffn", sublayer)
        norm = Stage(norm_name, side, "norm", sublayer)
        yield from (norm, own) if model.norm_place == "before" else (own, norm)
