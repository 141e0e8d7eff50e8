"""Sentence pairs to padded slices of like length, in both directions, freshly augmented each epoch."""

import math
import random
from collections.abc import Iterator
from typing import Annotated, NamedTuple

import numpy as np
import torch
from sentencepiece import SentencePieceProcessor
from torch import Tensor

from explorer.errors import Problem
from explorer.model.axes import Ids
from explorer.training import augmentation
from explorer.training.japanese import Word
from explorer.training.vocabulary import END_ID, PAD_ID, START_ID

LONGEST = 256  # tokens a side; longer pairs are left out
SegmentedPair = tuple[list[Word], list[Word]]
Example = tuple[list[int], list[int]]


class Slice(NamedTuple):
    source: Ids
    target: Ids  # start token, sentence, end token
    target_counts: Annotated[Tensor, "vocab"]  # how often each token is a target in this direction


class Batches:
    """An endless stream of slices. `position` is all that it takes to resume it."""

    def __init__(
        self,
        pairs: list[SegmentedPair],
        spm_models: tuple[bytes, bytes],
        slice_tokens: int,
        seed: int,
        position: tuple[int, int] = (0, 0),
        reverse_share: float = 1.0,
    ) -> None:
        self.directions = [(pairs, 1.0), ([(second, first) for first, second in pairs], reverse_share)]
        self.source_spm, self.target_spm = (SentencePieceProcessor(model_proto=m) for m in spm_models)
        self.slice_tokens = slice_tokens
        self.seed = seed
        self.position = position  # the epoch, and the slices already used from it
        self.slices = self._epoch(position[0])

    def __next__(self) -> Slice:
        epoch, used = self.position
        if used >= len(self.slices):  # past the end, if resumed with a smaller reverse share
            epoch, used = epoch + 1, 0
            self.slices = self._epoch(epoch)
        self.position = epoch, used + 1
        return self.slices[used]

    @property
    def epochs(self) -> float:
        return self.position[0] + self.position[1] / len(self.slices)

    def _epoch(self, epoch: int) -> list[Slice]:
        rng = random.Random(f"{self.seed} {epoch}")
        slices = []
        for pairs, share in self.directions:
            examples = self._examples(rng.sample(pairs, math.ceil(share * len(pairs))), rng)
            targets = np.fromiter((token for _, target in examples for token in target[1:]), np.int64)
            counts = torch.from_numpy(np.bincount(targets, minlength=len(self.target_spm)))
            for group in _group_by_length(examples, self.slice_tokens):
                sources, group_targets = zip(*group, strict=True)
                slices.append(Slice(_pad(sources), _pad(group_targets), counts))
        if not slices:
            raise Problem("all_too_long", limit=LONGEST)
        rng.shuffle(slices)
        return slices

    def _examples(self, pairs: list[SegmentedPair], rng: random.Random) -> list[Example]:
        sources: list[str] = []
        targets: list[str] = []
        previous_source = previous_target = ""
        for source_words, target_words in pairs:
            source = "".join(augmentation.as_typed(source_words, rng))
            target = "".join(word.written for word in target_words)
            finished = all(
                text.endswith(tuple(augmentation.FINAL_PUNCTUATION))
                for text in (previous_source, previous_target)
            )
            if finished and rng.random() < augmentation.TWO_SENTENCES:
                source = augmentation.join_sentences(sources.pop(), source)
                target = augmentation.join_sentences(targets.pop(), target)
            sources.append(source)
            targets.append(target)
            previous_source, previous_target = source, target
        encoded = zip(self.source_spm.encode(sources), self.target_spm.encode(targets), strict=True)
        return [
            ([*source, END_ID], [START_ID, *target, END_ID])
            for source, target in encoded
            if max(len(source), len(target)) < LONGEST
        ]


def _group_by_length(examples: list[Example], tokens: int) -> Iterator[list[Example]]:
    group: list[Example] = []
    longest_source = 0
    # Source lengths rise and fall by turns, so that neighbours need little padding.
    for source, target in sorted(
        examples, key=lambda pair: (len(pair[1]), len(pair[0]) * (-1) ** len(pair[1]))
    ):
        longest_source = max(longest_source, len(source))
        if group and (len(group) + 1) * (longest_source + len(target)) > tokens:
            yield group
            group, longest_source = [], len(source)
        group.append((source, target))
    if group:
        yield group


def _pad(rows: tuple[list[int], ...]) -> Ids:
    width = max(map(len, rows))
    return torch.from_numpy(np.array([row + [PAD_ID] * (width - len(row)) for row in rows]))
