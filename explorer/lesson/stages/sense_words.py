"""One word in many sentences, and its vector in each after every encoder layer."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import torch
from jaxtyping import Float
from torch import Tensor

from explorer.checkpoints import Checkpoint
from explorer.inference import switches, workshop
from explorer.inference.padding import padded
from explorer.model import Interventions
from explorer.model.shapes import stack_of
from explorer.model.trace import EncoderTrace
from explorer.tokenization import Tokenizer

CUE = re.compile(r"\[(.+?)\]")


class Use(NamedTuple):
    sentence: str
    cue: str  # the word of the sentence that shows the sense
    sense: int


class Word(NamedTuple):
    word: str
    pattern: str
    uses: tuple[Use, ...]

    def position(self, tokenizer: Tokenizer, text: str) -> int | None:
        """Of the token at which the word begins, if the text has it."""
        if match := re.search(self.pattern, text, re.IGNORECASE):
            for n, token in enumerate(tokenizer.tokens(text)):
                if token.end > match.start():
                    return len(tokenizer.opening) + n
        return None


@cache
def words() -> Mapping[str, Word]:
    tables = tomllib.loads(Path(__file__).with_name("senses.toml").read_text(encoding="utf-8"))
    return {
        name: Word(
            table["word"],
            table["pattern"],
            tuple(
                Use(CUE.sub(r"\1", written), CUE.findall(written)[0], sense)
                for sense, sentences in enumerate(table["senses"])
                for written in sentences
            ),
        )
        for name, table in tables.items()
    }


def readable(tokenizer: Tokenizer) -> list[str]:
    """The names of the words whose script this model knows, or all if it knows none."""
    known = [name for name, one in words().items() if not tokenizer.foreign_letters(one.word)]
    return known or list(words())


def states(encoder: EncoderTrace) -> Float[Tensor, "depth *batch token d_model"]:
    """The input, and then each layer's output."""
    between = (layer.output for layer in encoder.layers[:-1])
    return torch.stack([encoder.embedding.output, *between, encoder.output])


def shared_vectors(
    checkpoint: Checkpoint, off: switches.Off, word: Word
) -> Float[Tensor, "depth use d_model"]:
    return workshop.shared((vectors, checkpoint, off, word), lambda: vectors(checkpoint, off, word))


@torch.inference_mode()
def vectors(checkpoint: Checkpoint, off: switches.Off, word: Word) -> Float[Tensor, "depth use d_model"]:
    encoder, tokenizer = stack_of(checkpoint.model, "encoder"), checkpoint.source
    ids, padding = padded([tokenizer.encode(use.sentence) for use in word.uses])
    read = encoder(ids, Interventions(off), padding)
    places = [word.position(tokenizer, use.sentence) or 0 for use in word.uses]
    return states(read)[:, torch.arange(len(places)), places]
