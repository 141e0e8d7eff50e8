"""`BertJapaneseTokenizer`, which needs MeCab and a dictionary. The extra `japanese` installs them."""

import importlib
from importlib.util import find_spec
from pathlib import Path

from explorer.checkpoints.files import reading
from explorer.checkpoints.refusals import require, unsupported
from explorer.checkpoints.vocabulary.tokenizer_classes import BERT_TOKENS, read_word_list
from explorer.checkpoints.vocabulary.tokenizer_settings import (
    Settings,
    added_words,
    named_tokens,
    special_tokens,
)
from explorer.errors import Problem
from explorer.tokenization import Tokenizer
from explorer.tokenization.mecab import MecabTokenizer, Rules

CLASS = "BertJapaneseTokenizer"
CHOICES = {  # what `transformers` assumes, and what we read
    "word_tokenizer_type": ("basic", ("mecab",)),
    "subword_tokenizer_type": ("wordpiece", ("wordpiece", "character")),
    "mecab_dic": ("unidic_lite", ("unidic_lite", "ipadic", "unidic")),
}


def check(settings: Settings) -> None:
    """Refuse the settings that we lack, and say what to install if MeCab or its dictionary is missing."""
    stated = _flattened(settings)
    for name, (_, supported) in CHOICES.items():
        if stated[name] not in supported:
            raise unsupported(f"{CLASS}, {name}", stated[name])
    require(stated, do_word_tokenize=True, do_subword_tokenize=True, mecab_option="")
    _dictionary_folder(stated["mecab_dic"])


def read_tokenizer(folder: Path, settings: Settings) -> Tokenizer:
    stated = _flattened(settings)
    dictionary = _dictionary_folder(stated["mecab_dic"])
    import fugashi

    try:
        tagger = fugashi.GenericTagger(f'-d "{dictionary}" -r "{dictionary / "mecabrc"}"')
    except RuntimeError as error:
        raise Problem("bad_dictionary", folder=dictionary) from error
    rules = Rules(
        normalizes=stated.get("normalize_text", True),
        lowers=bool(stated.get("do_lower_case")),
        keeps_case=frozenset(stated.get("never_split") or ()),
        by_character=stated["subword_tokenizer_type"] == "character",
    )
    vocab, words = read_word_list(folder / "vocab.txt"), added_words(folder, settings)
    words = {word.lower() if rules.lowers else word: n for word, n in words.items()}
    with reading(folder / "vocab.txt"):
        return MecabTokenizer(tagger, vocab, words, named_tokens(stated), special_tokens(stated), rules)


def _flattened(settings: Settings) -> Settings:
    defaults = {name: default for name, (default, _) in CHOICES.items()}
    return BERT_TOKENS | defaults | settings | (settings.get("mecab_kwargs") or {})


def _dictionary_folder(name: str) -> Path:
    if not find_spec("fugashi") or (name != "unidic" and not find_spec(name)):
        raise Problem("needs_extra", dictionary=name)
    folder = Path(importlib.import_module(name).DICDIR) if find_spec(name) else None
    if folder is None or not folder.is_dir():  # the full UniDic is a download of its own
        raise Problem("needs_unidic") if name == "unidic" else Problem("bad_dictionary", folder=folder)
    return folder
