"""A checkpoint, a text and settings make a Run: the output, and everything computed on the way."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import torch

from explorer.checkpoints import Checkpoint
from explorer.errors import Problem
from explorer.inference import switches
from explorer.inference.decoding import GREEDY, BeamSearch, Sampling, Stepper, beam_search, generate
from explorer.inference.decoding.draft import draft
from explorer.inference.decoding.overflow import check_finite
from explorer.inference.decoding.stepper import without_banned
from explorer.inference.notices import notices, reached_limit
from explorer.model import Head, Interventions, Part, Trace, Transformer
from explorer.model.axes import Ids, Logits, PerToken, Vectors
from explorer.model.context import Cache
from explorer.model.description import Shape, Side, describe
from explorer.model.trace import EncoderTrace
from explorer.tokenization import Tokenizer

LONGEST_TEXT = 20_000  # characters; anything longer is refused before it is even tokenised


@dataclass(frozen=True)
class Settings:
    off: switches.Off = frozenset()
    target: str | tuple[int, ...] | None = None  # text or ids, read by the decoder instead of its own output
    prefix: tuple[int, ...] = ()  # how the output must begin
    beams: int = 1
    sampling: Sampling = GREEDY
    max_tokens: int | None = None

    @property
    def is_plain(self) -> bool:
        """Nothing is off, and each token is the model's own first choice."""
        return self == Settings(max_tokens=self.max_tokens)


@dataclass(frozen=True, eq=False)
class BaseRun(ABC):
    """What the runs of all three shapes have, besides their own `trace`, `text` and `output_tokens`.

    A step is the choice of one output token: the next one, or the one for a blank.
    """

    checkpoint: Checkpoint = field(repr=False)
    source_text: str
    settings: Settings = field(repr=False)
    output_ids: tuple[int, ...]
    earlier_notices: tuple[Problem, ...] = field(default=(), repr=False, kw_only=True)  # on the text as typed

    @property
    @abstractmethod
    def step_logits(self) -> Logits:
        """The row that chose each output token."""

    @property
    @abstractmethod
    def rows(self) -> Sequence[int]:
        """For each step, the position whose vector made the choice."""

    @abstractmethod
    def tokens(self, side: Side) -> list[str]:
        """The labels of all that this stack reads."""

    @abstractmethod
    def replayed(self, changes: Interventions, source_ids: Ids | None = None) -> Logits:
        """Each step's logits from one pass over this output, with other switches or after another input."""

    def is_dictated(self, step: int) -> bool:
        """Whether the checkpoint's settings, and not the model, chose that step's token."""
        is_given = self.settings.target is not None or bool(self.settings.prefix)
        return self.checkpoint.generation.first_id is not None and self.rows[step] == 0 and not is_given

    def read_by(self, step: int) -> list[str]:
        """The first stack's tokens, as far as they stand when this step is taken."""
        return self.source_tokens

    def logits_of(self, vectors: Vectors) -> Logits:
        return self.checkpoint.model.logits(vectors)

    @property
    def first_side(self) -> Side:
        return describe(self.checkpoint.model.config).sides[0]

    @property
    def last_side(self) -> Side:
        return describe(self.checkpoint.model.config).sides[-1]

    @cached_property
    def source_ids(self) -> list[int]:
        return self.checkpoint.source.encode(self.source_text)

    @property
    def shape(self) -> Shape:
        return self.checkpoint.shape

    @property
    def changes(self) -> Interventions:
        return Interventions(self.settings.off)

    @property
    def steps(self) -> int:
        return len(self.output_ids)

    @property
    def reached_limit(self) -> bool:
        return reached_limit(self.checkpoint, self.output_ids, self.settings.target)

    @property
    def notices(self) -> list[Problem]:
        own = notices(self.checkpoint, self.source_text, self.output_ids, self.settings.target)
        return [*self.earlier_notices, *own]

    @cached_property
    def source_tokens(self) -> list[str]:
        return self.checkpoint.source.text_labels(self.source_text)

    @property
    def one_pass(self) -> bool:
        """Whether `trace` holds every step. Without the mask, later tokens alter the earlier rows."""
        return Part.FUTURE_MASK not in self.settings.off or self.settings.target is not None

    @cached_property
    def output_probabilities(self) -> PerToken:
        return self.step_logits.softmax(-1)[range(self.steps), self.output_ids]


@dataclass(frozen=True, eq=False)
class Run(BaseRun):
    """A run of an encoder-decoder."""

    trace: Trace = field(repr=False)
    beam_search: BeamSearch | None = field(repr=False)

    @property
    def model(self) -> Transformer:
        return encoder_decoder(self.checkpoint)

    @cached_property
    def text(self) -> str:
        return self.checkpoint.target.decode(self.output_ids)

    @property
    def marked_text(self) -> str:
        return self.text

    @cached_property
    def output_tokens(self) -> list[str]:
        """The token predicted at each step."""
        if isinstance(self.settings.target, str):
            return self.checkpoint.target.text_labels(self.settings.target)
        return self.checkpoint.target.labels(self.output_ids)

    @cached_property
    def decoder_tokens(self) -> list[str]:
        """The token read at each step."""
        return [self.checkpoint.target.piece(self.checkpoint.generation.start_id), *self.output_tokens[:-1]]

    @property
    def rows(self) -> range:
        return range(self.steps)

    def tokens(self, side: Side) -> list[str]:
        return self.source_tokens if side == "encoder" else self.decoder_tokens

    def text_after(self, step: int) -> str:
        return self.checkpoint.target.decode(self.output_ids[: step + 1])

    @torch.inference_mode()
    def replayed(self, changes: Interventions, source_ids: Ids | None = None) -> Logits:
        if source_ids is not None:
            return self.model(source_ids, self.trace.decoder_ids, changes).logits
        only_decoder = all(
            isinstance(part, Head) and part.kind != "encoder" for part in changes.off ^ self.settings.off
        )
        encoder = self.trace.encoder if only_decoder else None
        return self.model(self.trace.source_ids, self.trace.decoder_ids, changes, encoder).logits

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


@torch.inference_mode()
def run(checkpoint: Checkpoint, text: str, settings: Settings = Settings(), guess: Sequence[int] = ()) -> Run:
    """A right `guess` at the whole greedy output spares the steps. A wrong one is found out."""
    model, generation = encoder_decoder(checkpoint), checkpoint.generation
    switches.check(settings.off, model.config)
    settings = replace(settings, off=settings.off | checkpoint.left_out)
    changes, limit = Interventions(settings.off), output_limit(checkpoint, settings.max_tokens)
    source_ids = torch.tensor(encode(checkpoint.source, text, generation.input_limit))
    encoder = model.encode(source_ids, changes)
    check_finite("encoder", encoder, thorough=bool(settings.off))

    beams = cache = None
    is_plain = settings.is_plain and generation.first_id is None
    if is_plain and not guess and checkpoint.family == "marian":
        guess, cache = draft(model, encoder.output, generation, limit)
    if is_plain and guess:
        trace = _pass(checkpoint, source_ids, encoder, guess, changes, cache)
        if without_banned(trace.logits, checkpoint).argmax(-1).tolist() == list(guess):
            return Run(checkpoint, text, settings, tuple(guess), trace, None)

    if isinstance(settings.target, str):
        output = encode(checkpoint.target, settings.target, generation.input_limit)
    elif settings.target is not None:
        output = list(settings.target)
    else:
        stepper = Stepper.starting(checkpoint, encoder.output[None], changes)
        output, beams = search(stepper, settings, limit)
        cache = stepper.rewound()
    trace = _pass(checkpoint, source_ids, encoder, output, changes, cache)
    return Run(checkpoint, text, settings, tuple(output), trace, beams)


def encoder_decoder(checkpoint: Checkpoint) -> Transformer:
    if not isinstance(checkpoint.model, Transformer):
        raise Problem("needs_both_stacks", name=checkpoint.name)
    return checkpoint.model


def encode(tokenizer: Tokenizer, text: str, limit: int, framed: bool = True) -> list[int]:
    """The ids of a text that is neither empty nor too long."""
    if len(text) > LONGEST_TEXT:
        raise Problem("far_too_long", limit=limit, characters=LONGEST_TEXT)
    opening, ids, closing = tokenizer.parts(text)
    if not ids or not text.strip():
        raise Problem("empty")
    if framed:
        ids = [*opening, *ids, *closing]
    if len(ids) > limit:
        only_end = framed and tokenizer.closing and not tokenizer.opening
        raise Problem("too_long" if only_end else "too_many_tokens", count=len(ids), limit=limit)
    return ids


def output_limit(checkpoint: Checkpoint, max_tokens: int | None) -> int:
    limit = checkpoint.generation.output_limit
    return limit if max_tokens is None else max(1, min(max_tokens, limit))


def search(stepper: Stepper, settings: Settings, limit: int) -> tuple[list[int], BeamSearch | None]:
    """One text's output, chosen as the settings say."""
    if settings.beams == 1:
        return generate(stepper, limit, settings.sampling, settings.prefix)[0], None
    beams = beam_search(stepper, settings.beams, limit)
    return list(beams.finished[0].ids), beams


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
