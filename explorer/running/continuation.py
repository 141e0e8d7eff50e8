"""A run of a decoder-only model: the prompt and its continuation are one sequence."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import torch

from explorer.checkpoints import Checkpoint
from explorer.errors import Problem
from explorer.model import Interventions
from explorer.model.axes import Logits
from explorer.model.trace import DecoderOnlyTrace
from explorer.running import runs
from explorer.running.decoding import BeamSearch, Stepper
from explorer.running.decoding.overflow import check_finite

USUAL_LENGTH = 40  # tokens; many such models never choose to stop


@dataclass(frozen=True, eq=False)
class Continuation(runs.BaseRun):
    trace: DecoderOnlyTrace = field(repr=False)
    beam_search: BeamSearch | None = field(repr=False)

    @property
    def prompt_ids(self) -> list[int]:
        return self.trace.decoder_ids[: -self.steps].tolist()

    @cached_property
    def text(self) -> str:
        return self.checkpoint.target.decode_after(self.prompt_ids, self.output_ids)

    @cached_property
    def output_tokens(self) -> list[str]:
        if isinstance(self.settings.target, str):
            return self.checkpoint.target.text_labels(self.settings.target, framed=False)
        return self.checkpoint.target.labels(self.output_ids)

    @property
    def decoder_tokens(self) -> list[str]:
        """The prompt, then the output."""
        return [*self.source_tokens, *self.output_tokens]

    @cached_property
    def step_logits(self) -> Logits:
        if self.one_pass:
            return self.trace.logits[-self.steps - 1 : -1]
        stepper, rows = Stepper.reading(self.checkpoint, [self.prompt_ids], self.changes), []
        with torch.inference_mode():
            for token in self.output_ids:
                rows.append(stepper.logits()[0])
                stepper.append(torch.tensor([token]))
        return torch.stack(rows)


@torch.inference_mode()
def run(checkpoint: Checkpoint, text: str, settings: runs.Settings) -> Continuation:
    changes = Interventions(settings.off)
    prompt = runs.encode(checkpoint.source, text, checkpoint.generation.input_limit)
    search = None
    if settings.target is None:
        stepper = Stepper.reading(checkpoint, [prompt], changes)
        output, search = runs.search(stepper, settings, output_limit(checkpoint, prompt, settings.max_tokens))
    else:
        output = _target_ids(checkpoint, prompt, settings.target)
    trace = checkpoint.model(torch.tensor([*prompt, *output]), changes)
    check_finite("decoder", trace.decoder, thorough=bool(settings.off))
    return Continuation(checkpoint, text, settings, tuple(output), trace, search)


def output_limit(checkpoint: Checkpoint, prompt: Sequence[int], max_tokens: int | None) -> int:
    wanted = runs.output_limit(checkpoint, USUAL_LENGTH if max_tokens is None else max_tokens)
    return min(wanted, _room(checkpoint, prompt))


def _room(checkpoint: Checkpoint, prompt: Sequence[int]) -> int:
    return min(checkpoint.generation.shared_limit - len(prompt), checkpoint.generation.input_limit)


def _target_ids(checkpoint: Checkpoint, prompt: Sequence[int], target: str | tuple[int, ...]) -> list[int]:
    room = _room(checkpoint, prompt)
    if isinstance(target, str):
        return runs.encode(checkpoint.target, target, room, framed=False)
    if len(target) > room:
        raise Problem("too_many_tokens", count=len(target), limit=room)
    return list(target)
