"""A checkpoint, a text and settings make a Run: the output, and everything computed on the way."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import torch

from explorer.checkpoints import Checkpoint
from explorer.checkpoints.tokenizer import Tokenizer
from explorer.errors import Problem
from explorer.model import Interventions, Part, Trace, Transformer
from explorer.model.axes import Logits, PerToken
from explorer.model.context import Cache
from explorer.model.trace import EncoderTrace
from explorer.running import switches
from explorer.running.decoding import GREEDY, BeamSearch, Sampling, Stepper, beam_search, generate
from explorer.running.decoding.overflow import check_finite

LONGEST_TEXT = 20_000  # characters; anything longer is refused before it is even tokenised


@dataclass(frozen=True)
class Settings:
    off: switches.Off = frozenset()
    target: str | tuple[int, ...] | None = None  # text or ids, read by the decoder instead of its own output
    prefix: tuple[int, ...] = ()  # how the output must begin
    beams: int = 1
    sampling: Sampling = GREEDY
    max_tokens: int | None = None


@dataclass(frozen=True, eq=False)
class Run:
    checkpoint: Checkpoint = field(repr=False)
    source_text: str
    settings: Settings = field(repr=False)
    output_ids: tuple[int, ...]
    trace: Trace = field(repr=False)
    beam_search: BeamSearch | None = field(repr=False)

    @cached_property
    def text(self) -> str:
        return self.checkpoint.target.decode(self.output_ids)

    @property
    def model(self) -> Transformer:
        return encoder_decoder(self.checkpoint)

    @property
    def changes(self) -> Interventions:
        return Interventions(self.settings.off)

    @property
    def steps(self) -> int:
        return len(self.output_ids)

    @property
    def reached_limit(self) -> bool:
        return self.output_ids[-1] != self.checkpoint.generation.end_id

    @property
    def notices(self) -> list[Problem]:
        return notices(self.checkpoint, self.source_text, self.output_ids)

    @cached_property
    def source_tokens(self) -> list[str]:
        return self.checkpoint.source.labels(self.trace.source_ids.tolist())

    @cached_property
    def output_tokens(self) -> list[str]:
        """The token predicted at each step."""
        return self.checkpoint.target.labels(self.output_ids)

    @cached_property
    def decoder_tokens(self) -> list[str]:
        """The token read at each step."""
        return [self.checkpoint.target.piece(self.checkpoint.generation.start_id), *self.output_tokens[:-1]]

    @property
    def one_pass(self) -> bool:
        """Whether `trace` holds every step. Without the mask, later tokens alter the earlier rows."""
        return Part.FUTURE_MASK not in self.settings.off or self.settings.target is not None

    def trace_at(self, step: int) -> Trace:
        """The pass whose row `step` (counted from 0) predicted that step's token."""
        if self.one_pass or step == self.steps - 1:
            return self.trace
        return _pass(
            self.checkpoint,
            self.trace.source_ids,
            self.trace.encoder,
            self.output_ids[: step + 1],
            self.changes,
        )

    @cached_property
    def step_logits(self) -> Logits:
        if self.one_pass:
            return self.trace.logits
        return torch.stack([self.trace_at(step).logits[step] for step in range(self.steps)])

    @cached_property
    def output_probabilities(self) -> PerToken:
        return self.step_logits.softmax(-1)[range(self.steps), self.output_ids]


def run(checkpoint: Checkpoint, text: str, settings: Settings = Settings()) -> Run:
    switches.check(settings.off, checkpoint.model.config)
    changes = Interventions(settings.off)
    generation = checkpoint.generation
    source_ids = torch.tensor(encode(checkpoint.source, text, generation.input_limit))
    limit = generation.output_limit
    if settings.max_tokens is not None:
        limit = max(1, min(settings.max_tokens, limit))

    search = cache = None
    with torch.inference_mode():
        encoder = encoder_decoder(checkpoint).encode(source_ids, changes)
        check_finite("encoder", encoder, thorough=bool(settings.off))
        stepper = Stepper.starting(checkpoint, encoder.output[None], changes)
        if isinstance(settings.target, str):
            output = encode(checkpoint.target, settings.target, generation.input_limit)
        elif settings.target is not None:
            output = list(settings.target)
        elif settings.beams != 1:
            search = beam_search(stepper, settings.beams, limit)
            output = list(search.finished[0].ids)
        else:
            (output,) = generate(stepper, limit, settings.sampling, settings.prefix)
            cache = stepper.rewound()
    trace = _pass(checkpoint, source_ids, encoder, output, changes, cache)
    return Run(checkpoint, text, settings, tuple(output), trace, search)


def encoder_decoder(checkpoint: Checkpoint) -> Transformer:
    if not isinstance(checkpoint.model, Transformer):
        raise Problem("needs_both_stacks", name=checkpoint.name)
    return checkpoint.model


def encode(tokenizer: Tokenizer, text: str, limit: int) -> list[int]:
    """The ids of a text that is neither empty nor too long."""
    if len(text) > LONGEST_TEXT:
        raise Problem("far_too_long", limit=limit, characters=LONGEST_TEXT)
    ids = tokenizer.encode(text)
    if len(ids) == 1 or text.isspace():
        raise Problem("empty")
    if len(ids) > limit:
        raise Problem("too_long", count=len(ids), limit=limit)
    return ids


def notices(checkpoint: Checkpoint, text: str, output_ids: Sequence[int]) -> list[Problem]:
    found = []
    if letters := "".join(checkpoint.source.foreign_letters(text)):
        found.append(Problem("unknown_script", letters=letters[:5] + "…" * (len(letters) > 5)))
    elif not any(character.isalnum() for character in text):
        found.append(Problem("no_words"))
    if output_ids[-1] != checkpoint.generation.end_id:
        found.append(Problem("reached_limit", limit=len(output_ids)))
    return found


@torch.inference_mode()
def _pass(
    checkpoint: Checkpoint,
    source_ids: torch.Tensor,
    encoder: EncoderTrace,
    output_ids: Sequence[int],
    changes: Interventions,
    cache: Cache | None = None,
) -> Trace:
    decoder_ids = torch.tensor([checkpoint.generation.start_id, *output_ids[:-1]])
    trace = checkpoint.model(source_ids, decoder_ids, changes, encoder, cache)
    check_finite("decoder", trace.decoder, thorough=bool(changes.off))
    return trace
