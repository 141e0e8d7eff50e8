"""A bundled model's tokenizer as plain data: taken from the library's at export, and read in the browser."""

import base64
import json
from typing import Any, NamedTuple

from explorer.tokenization.fast import FastTokenizer
from explorer.tokenization.pure.fast import PureFastTokenizer
from explorer.tokenization.pure.rules import compiled_rules
from explorer.tokenization.pure.spm import PureSentencePieceTokenizer
from explorer.tokenization.spm import SentencePieceTokenizer
from explorer.tokenization.tokenizer import Tokenizer

Vocabulary = dict[str, Any]  # for JSON


class Packed(NamedTuple):
    vocabulary: Vocabulary
    charsmap: bytes  # the spelling rules, as SentencePiece compiles them


def pack(tokenizer: Tokenizer) -> Packed:
    """Return the data from which `unpack` makes a pure Python tokenizer that is equal to this one."""
    pieces = [tokenizer.pieces[token_id] for token_id in range(tokenizer.size)]
    if isinstance(tokenizer, SentencePieceTokenizer):
        from sentencepiece.sentencepiece_model_pb2 import ModelProto

        model = ModelProto.FromString(tokenizer.spm.serialized_model_proto())
        scores = {one.piece: one.score for one in model.pieces if one.type == one.NORMAL}
        vocabulary = {
            "pieces": pieces,
            "ranks": [int(-scores[piece]) if piece in scores else None for piece in pieces],
            "special": [pieces[token_id] for token_id in sorted(tokenizer.special_ids)],
            "whole": tokenizer.whole,
        }
        return Packed(vocabulary, model.normalizer_spec.precompiled_charsmap)

    assert isinstance(tokenizer, FastTokenizer)
    document = json.loads(tokenizer.library.to_str())
    _, spelling, _, *replacing, _ = document["normalizer"]["normalizers"]
    vocabulary = {
        "pieces": pieces,
        "merges": document["model"]["merges"],
        "replacements": [(step["pattern"]["Regex"], step["content"]) for step in replacing],
        "roles": {name: getattr(tokenizer, name) for name in ("unknown_id", "blank_id", "opening", "closing")}
        | {"special_ids": sorted(tokenizer.special_ids)},
    }
    return Packed(vocabulary, base64.b64decode(spelling["precompiled_charsmap"]))


def unpack(vocabulary: Vocabulary, charsmap: bytes) -> Tokenizer:
    ids, rules = {piece: n for n, piece in enumerate(vocabulary["pieces"])}, compiled_rules(charsmap)
    if "merges" in vocabulary:
        return PureFastTokenizer(
            rules, vocabulary["replacements"], vocabulary["merges"], ids=ids, **vocabulary["roles"]
        )
    ranks = dict(zip(ids, vocabulary["ranks"], strict=True))
    return PureSentencePieceTokenizer(rules, ranks, ids, vocabulary["special"], vocabulary["whole"])
