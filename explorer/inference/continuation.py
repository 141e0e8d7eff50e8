"""A run of a decoder-only model: the prompt and its continuation are one sequence."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import torch

from explorer.checkpoints import Checkpoint
from explorer.errors import Problem
from explorer.inference import runs
from explorer.inference.decoding import BeamSearch, Stepper
from explorer.inference.decoding.overflow import check_finite
from explorer.inference.joining import Done, joined
from explorer.inference.spacing import needs_space
from explorer.model import Interventions, Part
from explorer.model.axes import Ids, Logits
from explorer.model.decoder_only import DecoderOnly
from explorer.model.description import Side
from explorer.model.trace import DecoderOnlyTrace, StackTrace

USUAL_LENGTH = 40  # tokens; many such models never choose to stop
LONG_PROMPT = 48  # tokens; a shorter one is as quick to read again as to keep
SPACES = " \t\u00a0\u3000"  # a line break is part of a target


@dataclass(frozen=True, eq=False)
class Continuation(runs.BaseRun):
    trace: DecoderOnlyTrace = field(repr=False)
    beam_search: BeamSearch | None = field(repr=False)

    @property
    def model(self) -> DecoderOnly:
        assert isinstance(self.checkpoint.model, DecoderOnly)
        return self.checkpoint.model

    @cached_property
    def text(self) -> str:
        return self.checkpoint.target.decode_after(self.source_ids, self.output_ids)

    @property
    def marked_text(self) -> str:
        return self.text_after(self.steps - 1)

    def text_after(self, step: int) -> str:
        return self.checkpoint.target.decode(self.output_ids[: step + 1])

    @cached_property
    def output_tokens(self) -> list[str]:
        return self.checkpoint.target.labels(self.output_ids)

    @property
    def decoder_tokens(self) -> list[str]:
        """The prompt, then the output."""
        return [*self.source_tokens, *self.output_tokens]

    @property
    def rows(self) -> range:
        return range(len(self.source_ids) - 1, len(self.source_ids) - 1 + self.steps)

    def tokens(self, side: Side) -> list[str]:
        return self.decoder_tokens

    def read_by(self, step: int) -> list[str]:
        return self.decoder_tokens[: self.rows[step] + 1]

    @torch.inference_mode()
    def trace_at(self, step: int) -> DecoderOnlyTrace:
        """The pass whose row `rows[step]` predicted that step's token."""
        if self.one_pass:
            return self.trace
        return self.model(self.trace.decoder_ids[: self.rows[step] + 1], self.changes)

    @torch.inference_mode()
    def replayed(self, changes: Interventions, source_ids: Ids | None = None) -> Logits:
        prompt = self.source_ids if source_ids is None else source_ids.tolist()
        decoder = self.model.decode(torch.tensor([*prompt, *self.output_ids[:-1]]), changes)
        return self.model.logits(decoder.output[-self.steps :])

    @cached_property
    def step_logits(self) -> Logits:
        if self.one_pass:
            return self.trace.logits[-self.steps - 1 : -1]
        stepper, rows = Stepper.reading(self.checkpoint, [self.source_ids], self.changes), []
        with torch.inference_mode():
            for token in self.output_ids:
                rows.append(stepper.logits()[0])
                stepper.append(torch.tensor([token]))
        return torch.stack(rows)


@torch.inference_mode()
def run(checkpoint: Checkpoint, text: str, settings: runs.Settings) -> Continuation:
    if isinstance(settings.target, str):
        settings = replace(settings, target=spaced(checkpoint, text, settings.target))
    changes = Interventions(settings.off)
    prompt = runs.encode(checkpoint.source, text, checkpoint.generation.input_limit)
    limit = output_limit(checkpoint, prompt, settings.max_tokens)
    if settings.target is None and len(prompt) >= LONG_PROMPT and changes.keeps(Part.FUTURE_MASK):
        trace, search = _reading_once(checkpoint, prompt, settings, limit)
    else:
        if settings.target is None:
            output, search = runs.search(Stepper.reading(checkpoint, [prompt], changes), settings, limit)
        else:
            output, search = target_ids(checkpoint, text, settings.target), None
        trace = checkpoint.model(torch.tensor([*prompt, *output]), changes)
    check_finite("decoder", trace.decoder, thorough=bool(settings.off))
    output_ids = tuple(trace.decoder_ids[len(prompt) :].tolist())
    return Continuation(checkpoint, text, settings, output_ids, trace, search)


def _reading_once(
    checkpoint: Checkpoint, prompt: list[int], settings: runs.Settings, limit: int
) -> tuple[DecoderOnlyTrace, BeamSearch | None]:
    """The same trace as `forward` gives, with the prompt's rows kept from the first step."""
    model, changes = checkpoint.model, Interventions(settings.off)
    assert isinstance(model, DecoderOnly)
    first = model.decode(torch.tensor(prompt), changes)
    check_finite("decoder", first)
    output, search = runs.search(Stepper.after(checkpoint, prompt, changes, first, limit), settings, limit)
    second = model.decode(torch.tensor(output), changes, first.cache)

    # Each of the prompt's layers is let go once it is copied, or a long trace would be held twice.
    done: Done = {}
    waiting, first = list(first.layers), replace(first, layers=())
    decoder = StackTrace(
        embedding=joined(first.embedding, second.embedding, done),
        layers=tuple(joined(waiting.pop(0), layer, done) for layer in second.layers),
        final_norm=joined(first.final_norm, second.final_norm, done),
        output=joined(first.output, second.output, done),
    )
    ids = torch.tensor([*prompt, *output])
    return DecoderOnlyTrace(decoder_ids=ids, decoder=decoder, logits=model.logits(decoder.output)), search


def output_limit(checkpoint: Checkpoint, prompt: Sequence[int], max_tokens: int | None) -> int:
    wanted = runs.output_limit(checkpoint, USUAL_LENGTH if max_tokens is None else max_tokens)
    return min(wanted, _room(checkpoint, prompt))


def _room(checkpoint: Checkpoint, prompt: Sequence[int]) -> int:
    return min(checkpoint.generation.shared_limit - len(prompt), checkpoint.generation.input_limit)


def spaced(checkpoint: Checkpoint, text: str, target: str) -> str:
    """The target as it follows the text: it begins a new word, though nobody types a space before it."""
    target = target.strip(SPACES)
    is_a_reply = bool(checkpoint.source.closing)  # then a chat template stands between the two
    return f" {target}" if needs_space(text, target) and not is_a_reply else target


def target_ids(checkpoint: Checkpoint, text: str, target: str | tuple[int, ...]) -> list[int]:
    room, tokenizer = _room(checkpoint, checkpoint.source.encode(text)), checkpoint.target
    if isinstance(target, str):
        ids = runs.encode(tokenizer, target, room, framed=False)
        if not checkpoint.source.closing:  # nothing stands between the text and its continuation
            ids = tokenizer.encode_after(text, target)
    else:
        ids = list(target)
    if len(ids) > room:
        raise Problem("too_many_tokens", count=len(ids), limit=room)
    return ids
