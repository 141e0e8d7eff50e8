"""The browser's tokenizers against the libraries that they stand in for."""

import json

import pytest

from explorer import checkpoints
from explorer.tokenization.pure.packing import pack, unpack
from tests.odd_text import SENTENCES, odd_texts, reading_of
from tests.tiers import sample

SIDES = [
    ("bundled", "source"),
    ("bundled", "target"),
    ("bundled-questions", "source"),
    ("bundled-gpt", "source"),
    ("bundled-bert", "source"),
    ("bundled-tiny", "source"),
]


@pytest.mark.parametrize("count", [300, pytest.param(5000, marks=pytest.mark.slow)])
@pytest.mark.parametrize(("name", "side"), sample(SIDES, 3))
def test_a_packed_tokenizer_reads_every_text_as_the_library_does(name, side, count):
    library = getattr(checkpoints.load(name), side)
    vocabulary, charsmap = pack(library)
    pure = unpack(json.loads(json.dumps(vocabulary)), charsmap)
    assert (pure.pieces, pure.special_ids) == (library.pieces, library.special_ids)
    for text in ["", " ", *SENTENCES, *odd_texts(count)]:
        assert reading_of(pure, text) == reading_of(library, text), ascii(text)
