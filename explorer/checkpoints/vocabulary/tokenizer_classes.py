"""The tokenizer classes of `transformers`, each as a recipe for the `tokenizers` library.

A named class takes only the vocabulary from `tokenizer.json`, and splits text by rules of its own.
"""

import base64
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from explorer.checkpoints.files import read_json, read_spm, reading
from explorer.checkpoints.vocabulary.tokenizer_settings import (
    LISTS_OF_SPECIAL,
    Settings,
    added_token,
    named_tokens,
)

Document = dict[str, Any]  # what `tokenizer.json` holds

QWEN_WORDS = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}
JOINING_PIECES = {
    "type": "Sequence",
    "decoders": [
        {"type": "Replace", "pattern": {"String": "▁"}, "content": " "},
        {"type": "ByteFallback"},
        {"type": "Fuse"},
    ],
}
END_OF_TEXT = "<|endoftext|>"


class TokenizerClass(NamedTuple):
    model: str  # the kind of vocabulary that it needs
    older_file: str  # which holds that vocabulary, where there is no `tokenizer.json`
    read_older: Callable[[Path, Settings], Document]
    rules: Callable[[Document, Settings], Document]  # the parts of the document that it replaces
    defaults: Mapping[str, object]
    frame: tuple[tuple[str, ...], tuple[str, ...]] | None = None  # the tokens that it always adds, by role


def read_word_list(path: Path) -> dict[str, int]:
    """Return the ids of a `vocab.txt`, which has a token on each line."""
    with reading(path), path.open(encoding="utf-8") as lines:
        return {line.rstrip("\n"): n for n, line in enumerate(lines)}


def _from_word_list(path: Path, settings: Settings) -> Document:
    return {"model": {"vocab": read_word_list(path)}}


def _from_merges(path: Path, settings: Settings) -> Document:
    from tokenizers.models import BPE  # late, because the browser lacks it

    vocab = path.with_name("vocab.json")
    read_json(vocab)  # the library would not say which of the two files is damaged
    with reading(path):
        pieces, merges = BPE.read_file(str(vocab), str(path))
    return {"model": {"vocab": pieces, "merges": merges}}


def _from_unigram_file(path: Path, settings: Settings) -> Document:
    proto = _sentencepiece_proto(path)
    sentinels = [f"<extra_id_{n}>" for n in reversed(range(settings["extra_ids"]))]
    controls = [one.piece for one in proto.pieces if one.type == one.CONTROL]
    table = base64.b64encode(proto.normalizer_spec.precompiled_charsmap).decode()
    return {
        "model": {"vocab": [(one.piece, one.score) for one in proto.pieces] + [(s, 0.0) for s in sentinels]},
        "normalizer": {"type": "Precompiled", "precompiled_charsmap": table},
        "own_tokens": [added_token(piece, special=True) for piece in controls + sentinels],
    }


def _from_bpe_file(path: Path, settings: Settings) -> Document:
    """SentencePiece stores no merges: any two pieces that make a third merge, in the order of its id."""
    pieces = _sentencepiece_proto(path).pieces
    vocab = {one.piece: n for n, one in enumerate(pieces)}
    cuts = ((piece[:n], piece[n:]) for piece in vocab for n in range(1, len(piece)))
    lists_its_own = any(isinstance(settings.get(name), list) for name in LISTS_OF_SPECIAL)
    return {
        "model": {"vocab": vocab, "merges": [cut for cut in cuts if cut[0] in vocab and cut[1] in vocab]},
        "own_tokens": [
            added_token(one.piece, special=one.type == one.CONTROL, normalized=False)
            for one in pieces
            if one.type == one.CONTROL or (one.type == one.USER_DEFINED and not lists_its_own)
        ],
    }


def _sentencepiece_proto(path: Path) -> Any:
    from sentencepiece.sentencepiece_model_pb2 import ModelProto  # slow to import, and seldom needed

    return ModelProto.FromString(read_spm(path).serialized_model_proto())


def _bpe(document: Document, **options: bool) -> Document:
    return {
        "type": "BPE",
        "vocab": document["model"]["vocab"],
        "merges": document["model"]["merges"],
    } | options


def _gpt2(document: Document, settings: Settings) -> Document:
    splitting = BYTE_LEVEL | {"add_prefix_space": bool(settings.get("add_prefix_space"))}
    return {"model": _bpe(document), "normalizer": None, "pre_tokenizer": splitting, "decoder": BYTE_LEVEL}


def _qwen2(document: Document, settings: Settings) -> Document:
    rules = _gpt2(document, settings)
    words = {"type": "Split", "pattern": {"Regex": QWEN_WORDS}, "behavior": "Isolated", "invert": False}
    steps = [words, rules["pre_tokenizer"] | {"use_regex": False}]
    return rules | {
        "normalizer": {"type": "NFC"},
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": steps},
    }


def _llama(document: Document, settings: Settings) -> Document:
    spaced = "always" if settings.get("legacy") else "first"
    scheme = "never" if settings.get("add_prefix_space") is False else spaced
    return {
        "model": _bpe(document, fuse_unk=True, byte_fallback=True),
        "normalizer": None,
        "pre_tokenizer": {"type": "Metaspace", "replacement": "▁", "prepend_scheme": scheme, "split": False},
        "decoder": JOINING_PIECES,
    }


def _t5(document: Document, settings: Settings) -> Document:
    """Two faults of `transformers` are not copied: it ignores `do_lower_case`, and assumes <unk> has id 2."""
    vocab, stored = document["model"]["vocab"], document.get("normalizer") or {}
    unknown_id = [piece for piece, _ in vocab].index(named_tokens(settings)["unk_token"])
    steps = [{"type": "Lowercase"}] if settings.get("do_lower_case") else []
    steps += [step for step in stored.get("normalizers", [stored]) if step.get("precompiled_charsmap")][:1]
    splitting = [{"type": "WhitespaceSplit"}, {"type": "Metaspace", "replacement": "▁"}]
    return {
        "model": {"type": "Unigram", "vocab": vocab, "unk_id": unknown_id},
        "normalizer": {"type": "Sequence", "normalizers": steps},
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": splitting},
        "decoder": JOINING_PIECES,
    }


def _bert(document: Document, settings: Settings) -> Document:
    return {
        "model": {
            "type": "WordPiece",
            "vocab": document["model"]["vocab"],
            "unk_token": named_tokens(settings)["unk_token"],
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
        },
        "normalizer": {
            "type": "BertNormalizer",
            "clean_text": True,
            "handle_chinese_chars": settings.get("tokenize_chinese_chars", True),
            "strip_accents": settings.get("strip_accents"),
            "lowercase": settings.get("do_lower_case", True),
        },
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "decoder": {"type": "WordPiece", "prefix": "##", "cleanup": True},
    }


BERT_TOKENS = {f"{role}_token": f"[{role.upper()}]" for role in ("unk", "sep", "pad", "cls", "mask")}
GPT2_TOKENS = {f"{role}_token": END_OF_TEXT for role in ("unk", "bos", "eos")}
QWEN_TOKENS = {f"{role}_token": END_OF_TEXT for role in ("unk", "eos", "pad")}
LLAMA_TOKENS = {"unk_token": "<unk>", "bos_token": "<s>", "eos_token": "</s>"}
T5_DEFAULTS = {"unk_token": "<unk>", "pad_token": "<pad>", "eos_token": "</s>", "extra_ids": 100}
CLASSES = {
    "GPT2Tokenizer": TokenizerClass("BPE", "merges.txt", _from_merges, _gpt2, GPT2_TOKENS),
    "Qwen2Tokenizer": TokenizerClass("BPE", "merges.txt", _from_merges, _qwen2, QWEN_TOKENS),
    "LlamaTokenizer": TokenizerClass("BPE", "tokenizer.model", _from_bpe_file, _llama, LLAMA_TOKENS),
    "T5Tokenizer": TokenizerClass(
        "Unigram", "spiece.model", _from_unigram_file, _t5, T5_DEFAULTS, ((), ("eos_token",))
    ),
    "BertTokenizer": TokenizerClass(
        "WordPiece", "vocab.txt", _from_word_list, _bert, BERT_TOKENS, (("cls_token",), ("sep_token",))
    ),
}
