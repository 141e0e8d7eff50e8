"""One BPE vocabulary for both languages, whose pieces do not cross word boundaries."""

import io
import random
import re
import string
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import sentencepiece
from sentencepiece import sentencepiece_model_pb2

from explorer.training import normalization
from explorer.training.augmentation import as_typed
from explorer.training.japanese import Word

BOUNDARY = "\ue000"  # a private-use character, which marks word ends while the pieces are learned
BETWEEN_DIGITS = re.compile(r"(?<=\d)(?=\d)")  # numbers are copied best digit by digit
END_ID, UNKNOWN_ID, PAD_ID, START_ID = range(4)
BYTES = 256


def build_vocabulary(sentences: list[list[Word]], size: int, seed: int) -> tuple[tuple[bytes, bytes], int]:
    """The source and target models, which differ only in spelling rules, and their number of pieces."""
    source = _normalizer(normalization.source_rules())
    target = _normalizer(normalization.target_rules())
    text = list(_as_both_sides_see_it(sentences, source, target, random.Random(seed)))

    learned = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(text),
        model_writer=learned,
        model_type="bpe",
        vocab_size=max(size, len(set("".join(text))) + BYTES + 5),
        hard_vocab_limit=False,
        character_coverage=0.99995,
        byte_fallback=True,
        pretokenization_delimiter=BOUNDARY,
        normalization_rule_name="identity",
        add_dummy_prefix=False,  # Japanese would start with a lone ▁
        eos_id=END_ID,
        unk_id=UNKNOWN_ID,
        pad_id=PAD_ID,
        bos_id=START_ID,
        minloglevel=2,
    )
    model = sentencepiece_model_pb2.ModelProto.FromString(learned.getvalue())
    _add_spaced_ascii(model)
    return (_with_rules(model, source), _with_rules(model, target)), len(model.pieces)


def _as_both_sides_see_it(
    sentences: list[list[Word]], source: Any, target: Any, rng: random.Random
) -> Iterator[str]:
    for words in sentences:
        for side, spelled in ((source, as_typed(words, rng)), (target, [w.written for w in words])):
            clean = side.normalize(BOUNDARY.join(spelled)).replace("▁", " ").strip()
            yield BETWEEN_DIGITS.sub(BOUNDARY, clean)


def _normalizer(rules: normalization.Rules) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "rules.tsv")
        table.write_text(normalization.as_table(rules), encoding="ascii", newline="\n")
        sentencepiece.set_min_log_level(2)
        return sentencepiece.SentencePieceNormalizer(rule_tsv=str(table))


def _add_spaced_ascii(model: Any) -> None:
    """Let a space join whatever ASCII character follows it, so that it never stands alone."""
    known = {piece.piece for piece in model.pieces}
    characters = string.ascii_letters + string.digits + string.punctuation
    for piece in [*characters, "▁", *(f"▁{character}" for character in characters)]:
        if piece not in known:
            model.pieces.add(piece=piece, score=-len(model.pieces))


def _with_rules(model: Any, normalizer: Any) -> bytes:
    rules = sentencepiece_model_pb2.NormalizerSpec.FromString(normalizer.serialized_normalizer_spec())
    model.normalizer_spec.name = "user_defined"
    model.normalizer_spec.precompiled_charsmap = rules.precompiled_charsmap
    return bytes(model.SerializeToString())
