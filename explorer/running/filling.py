"""A run of an encoder-only model: one pass, which fills every blank at once."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import torch

from explorer.checkpoints import Checkpoint
from explorer.errors import Problem
from explorer.model import Interventions
from explorer.model.axes import Ids, Logits, PerToken
from explorer.model.trace import EncoderOnlyTrace
from explorer.running import runs
from explorer.running.decoding.overflow import check_finite
from explorer.tokenization import Tokenizer

JOINS_A_WORD = "##"


@dataclass(frozen=True, eq=False)
class Filling(runs.OneStackRun):
    """`output_ids` has one token for each blank."""

    trace: EncoderOnlyTrace = field(repr=False)

    @cached_property
    def text(self) -> str:
        return filled(self.checkpoint.source, self.source_text, self.output_ids)

    @cached_property
    def output_tokens(self) -> list[str]:
        return [label for token_id in self.output_ids for label in self.checkpoint.target.labels([token_id])]

    @cached_property
    def step_logits(self) -> Logits:
        return self.trace.logits[is_blank(self.checkpoint, self.trace.source_ids)]


@torch.inference_mode()
def run(checkpoint: Checkpoint, text: str, settings: runs.Settings) -> Filling:
    check_applies(settings)
    ids = torch.tensor(runs.encode(checkpoint.source, text, checkpoint.generation.input_limit))
    trace = checkpoint.model(ids, Interventions(settings.off))
    check_finite("encoder", trace.encoder, thorough=bool(settings.off))
    at_blanks = trace.logits[is_blank(checkpoint, ids)]
    chosen = settings.sampling.choose(at_blanks, settings.sampling.generator())
    return Filling(checkpoint, text, settings, tuple(chosen.tolist()), trace)


def is_blank(checkpoint: Checkpoint, ids: Ids) -> PerToken:
    assert checkpoint.source.blank_id is not None
    return ids == checkpoint.source.blank_id


def check_applies(settings: runs.Settings) -> None:
    asked = {"target": settings.target is not None, "prefix": settings.prefix, "beams": settings.beams != 1}
    for name, is_asked in asked.items():
        if is_asked:
            raise Problem("not_for_blanks", name=name)


def filled(tokenizer: Tokenizer, text: str, chosen: Sequence[int]) -> str:
    """The text as it was typed, on one line, with a token in place of each blank."""
    text = text.encode(errors="ignore").decode()
    blanks = [token for token in tokenizer.tokens(text) if token.id == tokenizer.blank_id]
    for blank, token_id in reversed(list(zip(blanks, chosen, strict=True))):
        typed = text[blank.start : blank.end]  # a blank may take in the spaces around it
        before, after = text[: blank.end - len(typed.lstrip())], text[blank.start + len(typed.rstrip()) :]
        (word,) = tokenizer.labels([token_id])
        if word.startswith(JOINS_A_WORD) and word != JOINS_A_WORD:
            before, word = before.rstrip(" "), word.removeprefix(JOINS_A_WORD)
        text = before + word + after
    return " ".join(text.splitlines())
