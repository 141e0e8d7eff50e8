"""The order of every stage's screens, and the stages at which each tour stops at each."""

from typing import NamedTuple

from explorer.lesson.navigation.stages import StageName


class Visits(NamedTuple):
    """A decoder that stands alone is also visited wherever an encoder would be."""

    both: tuple[StageName, ...] = ()  # the short tour, which has at most 16 screens, and the full one
    full: tuple[StageName, ...] = ()
    asking: bool | None = None  # True: on the short tour only for a question; False: only for other tasks
    by_hand: bool = False  # the tiny model's walk stops at it, in every stage that has it
    opens: bool = False  # a link that names only a stage shows its first such screen


# Each name is a file in `lesson/stages/`.
TOUR_TABLE: dict[str, Visits] = {
    "overview.opening": Visits(both=("overview",), by_hand=True),
    "overview.sizes": Visits(),
    "tokens.pieces": Visits(both=("tokens",), by_hand=True),
    "embedding.shift": Visits(both=("decoder-embedding",), by_hand=True),
    "common.by_hand": Visits(by_hand=True),
    "embedding.word_map": Visits(both=("encoder-embedding",)),
    "embedding.neighbours": Visits(),
    "embedding.word_plus_position": Visits(both=("encoder-embedding",), opens=True),
    "embedding.waves": Visits(full=("encoder-embedding",)),
    "embedding.position_table": Visits(full=("encoder-embedding",)),
    "embedding.distance": Visits(),
    "attention.heads": Visits(both=("encoder-attention", "cross-attention"), opens=True),
    "attention.mask": Visits(both=("masked-attention",)),
    "attention.reading": Visits(both=("cross-attention",), asking=True),
    "attention.lines": Visits(),
    "attention.grid": Visits(),
    "attention.qkv": Visits(both=("encoder-attention",), full=("cross-attention",)),
    "attention.shared": Visits(full=("encoder-attention",)),
    "attention.qk_norm": Visits(full=("encoder-attention",)),
    "attention.turning": Visits(both=("encoder-attention",)),
    "attention.slowing": Visits(full=("encoder-attention",)),
    "attention.bias": Visits(full=("encoder-attention",)),
    "attention.scores": Visits(both=("encoder-attention",)),
    "attention.mix": Visits(full=("encoder-attention",)),
    "ffn.units": Visits(both=("encoder-ffn",), full=("decoder-ffn",), opens=True),
    "ffn.tokens": Visits(),
    "norm.add": Visits(full=("encoder-attention", "encoder-attention-norm"), opens=True),
    "norm.triangle": Visits(full=("encoder-ffn", "encoder-ffn-norm")),
    "norm.one_size": Visits(both=("encoder-attention-norm",)),
    "norm.histogram": Visits(full=("encoder-attention-norm",), opens=True),
    "norm.statistics": Visits(),
    "memory.layers": Visits(both=("decoder-output",), full=("encoder-output",)),
    "memory.senses": Visits(both=("encoder-output",), asking=False),
    "memory.similarity": Visits(opens=True),
    "linear.logits": Visits(full=("linear",), opens=True),
    "softmax.probabilities": Visits(both=("softmax",), opens=True),
    "next.loop": Visits(both=("next-token",), by_hand=True),
    "next.kv_cache": Visits(full=("next-token",)),
    "blank.filled_in": Visits(both=("filled-blank",)),
    "next.recap": Visits(both=("next-token", "filled-blank"), by_hand=True),
}
# The encoder's stage that each stage of a lone decoder stands for.
IN_PLACE_OF: dict[StageName, StageName] = {
    "decoder-embedding": "encoder-embedding",
    "masked-attention": "encoder-attention",
    "masked-attention-norm": "encoder-attention-norm",
    "decoder-ffn": "encoder-ffn",
    "decoder-ffn-norm": "encoder-ffn-norm",
    "decoder-output": "encoder-output",
}
