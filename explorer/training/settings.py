"""Every number that shapes a training run. Each is a flag of `train`."""

from dataclasses import dataclass, field
from typing import Any

from explorer.errors import Problem

ADJUSTABLE = {
    "steps",
    "decay",
    "learning_rate",
    "weight_decay",
    "dropout",
    "label_smoothing",
    "collapse_penalty",
    "reverse_share",
    "adam_share",
    "tagging",
    "gap_share",
    "copying",
    "blank_share",
}  # when resuming
SIZES = {"vocab", "layers", "heads", "d_model", "d_ffn"}  # a continued model keeps its own
MAY_BE_ZERO = {
    "warmup",
    "decay",
    "weight_decay",
    "dropout",
    "label_smoothing",
    "collapse_penalty",
    "tagging",
    "gap_share",
    "copying",
    "one_way",
    "distilled",
    "seed",
}
ONLY_FOR = {
    "reverse_share": {"translate"},
    "one_way": {"translate"},
    "copying": {"translate"},
    "distilled": {"translate"},
    "tagging": {"question"},
    "gap_share": {"question"},
    "blank_share": {"fill"},
}
TASK_DEFAULTS: dict[str, dict[str, float]] = {
    "translate": {},
    "question": {
        "steps": 2000,
        "warmup": 40,
        "learning_rate": 0.0015,
        "adam_share": 0.5,
        "label_smoothing": 0.02,
        "batch_tokens": 4400,
        "slices": 4,
    },
    "continue": {"label_smoothing": 0.0, "slices": 4},
    "fill": {"learning_rate": 0.002, "label_smoothing": 0.0, "slices": 4},
}
LARGEST = 2**62


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def applies(name: str, task: str) -> bool:
    return task in ONLY_FOR.get(name, {task})


def _setting(default: float, meaning: str) -> Any:
    return field(default=default, metadata={"help": meaning})


@dataclass(frozen=True)
class Settings:
    vocab: int = _setting(12000, "pieces to aim for; every common character gets one")
    layers: int = _setting(3, "layers in each stack")
    heads: int = _setting(4, "attention heads")
    d_model: int = _setting(256, "width of a token's vector")
    d_ffn: int = _setting(1024, "width inside the feed-forward network")

    steps: int = _setting(6000, "updates in this run")
    warmup: int = _setting(150, "steps over which the learning rate rises")
    decay: float = _setting(0.5, "final share of the steps over which it falls to zero")
    learning_rate: float = _setting(0.003, "peak learning rate")
    adam_share: float = _setting(1.0, "share of that rate for the embeddings, biases and norms")
    weight_decay: float = _setting(0.1, "weight decay of the matrices")
    dropout: float = _setting(0.0, "dropout; 0.1 suits runs of more than about four epochs")
    label_smoothing: float = _setting(0.05, "label smoothing")
    collapse_penalty: float = _setting(0.05, "cost of layers falling out of use")
    reverse_share: float = _setting(1.0, "share of the pairs that an epoch also teaches in reverse, up to 1")
    one_way: int = _setting(0, "pairs at the end of the file that are never taught in reverse")
    tagging: float = _setting(0.5, "for questions, the weight of the losses that teach the encoder to search")
    blank_share: float = _setting(0.2, "share of the tokens that are hidden, to be filled in")
    batch_tokens: int = _setting(7200, "source and target tokens in one update")
    slices: int = _setting(6, "parts of a batch, shared among the cores; 2 suits a GPU")
    seed: int = _setting(0, "seed of every random choice")
    copying: float = _setting(0.0, "extra weight of the letters that a target copies from its source")
    distilled: int = _setting(0, "pairs at the start of the file that are learned from --teacher")
    gap_share: float = _setting(0.0, "share of the passages that are moved to later positions, up to 1")

    def __post_init__(self) -> None:
        wrong = [
            name
            for name, value in vars(self).items()
            if not (0 < value < LARGEST or (value == 0 and name in MAY_BE_ZERO))
        ]
        wrong += [name for name in ("dropout", "label_smoothing", "blank_share") if getattr(self, name) >= 1]
        wrong += [name for name in ("reverse_share", "gap_share") if getattr(self, name) > 1]
        if wrong:
            raise Problem("bad_setting", flag=flag(wrong[0]))
        if self.d_model % self.heads:
            raise Problem("uneven_heads")

    @property
    def slice_tokens(self) -> int:
        return self.batch_tokens // self.slices

    def rate(self, step: int) -> float:
        """Return the learning rate at this step: it warms up, holds, then falls linearly."""
        rising = (step + 1) / max(self.warmup, 1)
        falling = (self.steps - step) / max(self.decay * self.steps, 1)
        return self.learning_rate * min(rising, 1.0, falling)


def defaults_in_words(name: str) -> str:
    others = [f"{values[name]} for {task}" for task, values in TASK_DEFAULTS.items() if name in values]
    return "; ".join([str(getattr(Settings, name)), *others])
