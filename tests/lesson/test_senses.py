"""A word's senses part in the bundled encoder."""

import numpy as np
import pytest

from explorer.analysis.projection import beside_their_kind, flattened
from explorer.lesson.stages.memory import sense_words


@pytest.mark.parametrize("name", sense_words.words())
def test_the_points_start_together_and_part_by_sense(bundled, name):
    word = sense_words.words()[name]
    assert {
        bundled.source.text_labels(use.sentence)[word.position(bundled.source, use.sentence)]
        for use in word.uses
    } == {word.word}
    first, *_, last = (flattened(vectors, 20) for vectors in sense_words.vectors(bundled, frozenset(), word))
    kinds = np.array([use.sense for use in word.uses])
    assert beside_their_kind(first, kinds) <= 14 and beside_their_kind(last, kinds) >= 16
    assert np.linalg.norm(last) > 1.5 * np.linalg.norm(first)


@pytest.mark.parametrize(
    ("text", "word", "sense"),
    [
        ("兄はチェロをひく。", "ひく", 1),
        ("Someone stole my watch.", "watch", 1),
        ("京都から歩いて来た。", "から", 0),
    ],
)
def test_a_students_sentence_joins_its_own_sense_and_moves_no_other(show, text, word, sense):
    screen = show(stage="encoder-output", part="senses", text=text).screen
    *others, own = np.array(screen.table().frame().loc["Layer 3"].to_numpy())
    assert word in screen.title and int(np.linalg.norm(others - own, axis=-1).argmin()) // 10 == sense
    name = next(name for name, one in sense_words.words().items() if one.word == word)
    alone = (
        show(stage="encoder-output", part="senses", text="…", word=name).screen.table().frame().loc["Layer 3"]
    )
    assert np.allclose(alone.to_numpy(), others)


def test_the_points_follow_the_switches(show):
    plain, changed = (
        show(stage="encoder-output", part="senses", off=off).screen.table().frame() for off in ("", "ffn")
    )
    assert plain.loc["Input"].equals(changed.loc["Input"]) and not plain.loc["Layer 1"].equals(
        changed.loc["Layer 1"]
    )


def test_the_title_claims_a_parting_only_where_the_picture_has_one(show):
    view = {"stage": "encoder-output", "part": "senses", "word": "hiku"}
    assert "apart" in show(**view).screen.title
    assert "stay mixed" in show(**view, untrained=1).screen.title
