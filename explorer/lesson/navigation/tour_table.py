"""The order of every stage's screens, and the stages at which the tour stops at each."""

from typing import NamedTuple

from explorer.lesson.navigation.stages import StageName


class Visits(NamedTuple):
    """A decoder that stands alone is also visited wherever an encoder would be."""

    full: tuple[StageName, ...] = ()
    by_hand: bool = False  # the tiny model's walk stops at it, in every stage that has it
    opens: bool = False  # a link that names only a stage shows its first such screen
    from_map: bool = False  # a click on the map shows it


# Each name is a file in `lesson/stages/`.
TOUR_TABLE: dict[str, Visits] = {
    "overview.opening": Visits(full=("overview",), by_hand=True),
    "overview.sizes": Visits(),
    "tokens.pieces": Visits(full=("tokens",), by_hand=True),
    "embedding.shift": Visits(full=("decoder-embedding",), by_hand=True),
    "common.by_hand": Visits(by_hand=True, from_map=True),
    "embedding.word_plus_position": Visits(full=("encoder-embedding",), opens=True),
    "embedding.word_map": Visits(),
    "embedding.neighbours": Visits(),
    "embedding.waves": Visits(full=("encoder-embedding",)),
    "embedding.position_table": Visits(full=("encoder-embedding",)),
    "embedding.distance": Visits(),
    "attention.qkv": Visits(full=("encoder-attention", "cross-attention")),
    "attention.shared": Visits(full=("encoder-attention",)),
    "attention.qk_norm": Visits(full=("encoder-attention",)),
    "attention.turning": Visits(full=("encoder-attention",)),
    "attention.slowing": Visits(full=("encoder-attention",)),
    "attention.heads": Visits(full=("encoder-attention", "cross-attention"), opens=True),
    "attention.mask": Visits(full=("masked-attention",)),
    "attention.reading": Visits(full=("cross-attention",)),
    "attention.lines": Visits(),
    "attention.grid": Visits(),
    "attention.bias": Visits(full=("encoder-attention",)),
    "attention.scores": Visits(full=("encoder-attention",)),
    "attention.mix": Visits(full=("encoder-attention",)),
    "ffn.units": Visits(full=("encoder-ffn", "decoder-ffn"), opens=True),
    "ffn.tokens": Visits(),
    "norm.add": Visits(full=("encoder-attention", "encoder-attention-norm"), opens=True),
    "norm.triangle": Visits(full=("encoder-ffn", "encoder-ffn-norm")),
    "norm.histogram": Visits(full=("encoder-attention-norm",), opens=True),
    "norm.statistics": Visits(),
    "memory.layers": Visits(full=("encoder-output",), from_map=True),
    "memory.senses": Visits(full=("encoder-output",)),
    "memory.similarity": Visits(opens=True),
    "linear.logits": Visits(full=("linear",), opens=True),
    "softmax.probabilities": Visits(full=("softmax",), opens=True),
    "next.loop": Visits(full=("next-token",), by_hand=True),
    "next.kept": Visits(full=("next-token",)),
    "blank.filled_in": Visits(full=("filled-blank",)),
    "next.recap": Visits(full=("next-token", "filled-blank"), by_hand=True),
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
