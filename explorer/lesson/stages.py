"""The 18 stages, their parts, and their order in a given model."""

from typing import Literal, NamedTuple

from explorer.model import Config
from explorer.model.interventions import AttentionKind

Side = Literal["encoder", "decoder"]


class Stage(NamedTuple):
    name: str
    side: Side
    kind: str
    sublayer: str = ""  # its name in a layer and in the layer's trace
    what_if: tuple[str, ...] = ()  # the experiments that concern it

    @property
    def attention(self) -> AttentionKind:
        return "cross" if self.sublayer == "cross_attention" else self.side


STAGES = {
    stage.name: stage
    for stage in (
        Stage("overview", "encoder", "overview", what_if=("training",)),
        Stage("tokens", "encoder", "tokens", what_if=("compare",)),
        Stage("encoder-embedding", "encoder", "embedding", what_if=("order",)),
        Stage("encoder-attention", "encoder", "attention", "self_attention", ("scaling", "heads")),
        Stage("encoder-attention-norm", "encoder", "norm", "self_attention", ("parts",)),
        Stage("encoder-ffn", "encoder", "ffn", "ffn", ("parts",)),
        Stage("encoder-ffn-norm", "encoder", "norm", "ffn", ("parts",)),
        Stage("encoder-output", "encoder", "memory", what_if=("compare",)),
        Stage("decoder-embedding", "decoder", "embedding", what_if=("target",)),
        Stage("masked-attention", "decoder", "attention", "self_attention", ("mask",)),
        Stage("masked-attention-norm", "decoder", "norm", "self_attention", ("parts",)),
        Stage("cross-attention", "decoder", "attention", "cross_attention", ("source", "attribution")),
        Stage("cross-attention-norm", "decoder", "norm", "cross_attention", ("parts",)),
        Stage("decoder-ffn", "decoder", "ffn", "ffn", ("parts",)),
        Stage("decoder-ffn-norm", "decoder", "norm", "ffn", ("parts",)),
        Stage("linear", "decoder", "linear", what_if=("lens",)),
        Stage("softmax", "decoder", "softmax", what_if=("choice", "sampling")),
        Stage("next-token", "decoder", "next", what_if=("beams",)),
    )
}


def in_order(config: Config) -> list[Stage]:
    """A norm-first model meets each norm before its sublayer."""
    stages = list(STAGES.values())
    for n, stage in enumerate(STAGES.values()):
        if stage.kind == "norm" and config.norm_first:
            stages[n - 1], stages[n] = stages[n], stages[n - 1]
    return stages


def parts(stage: Stage, config: Config) -> tuple[str, ...]:
    """The stage's screens, in teaching order."""
    add = ("add",) if config.norm_first else ()  # there, the sum follows the sublayer directly
    sinusoids = config.positions == "sinusoidal"
    match stage.kind:
        case "overview":
            return "flow", "sizes"
        case "embedding":
            return (
                *(("shift",) if stage.side == "decoder" else ()),
                "sum",
                "neighbours",
                *(("waves", "distance") if sinusoids else ()),
            )
        case "attention":
            own = {"encoder": (), "decoder": ("mask",), "cross": ("reading",)}[stage.attention]
            bias = () if sinusoids or stage.attention == "cross" else ("bias",)
            return "heads", *own, "lines", "grid", "qkv", *bias, "scores", "mix", *add
        case "norm":
            return (*(() if config.norm_first else ("add",)), "histogram", "statistics")
        case "ffn":
            return "units", "tokens", *add
    return ("main",)


def opening_part(stage: Stage, config: Config) -> str:
    return "sum" if stage.kind == "embedding" else parts(stage, config)[0]
