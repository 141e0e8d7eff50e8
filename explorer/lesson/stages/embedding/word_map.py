"""A map of familiar words' embeddings, with the sentence's tokens on it."""

from collections import Counter
from functools import lru_cache

import numpy as np

from explorer.analysis.measures import similarity
from explorer.analysis.projection import flattened
from explorer.arrays import Matrix, lengths
from explorer.figures.base import tables
from explorer.figures.base.style import GREY, INK
from explorer.figures.charts.points import MOST_NAMED, Group, word_map
from explorer.lesson.navigation.screens import ScreenSpec
from explorer.lesson.scene.screen import Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.common import carried, pickers, places, switches
from explorer.lesson.stages.common.formulas import shape
from explorer.lesson.stages.common.motion import still
from explorer.tokenization import Tokenizer
from explorer.tokenization.words import is_word, word_spans

FAMILIAR = {
    "en": "dog cat horse bird fish cow rabbit mouse monday friday sunday tuesday yesterday tomorrow today"
    " father mother brother sister son daughter uncle two three four five six ten"
    " bread rice milk coffee tea apple cake",
    "ja": "犬 猫 馬 鳥 魚 牛 熊 虎 昨日 明日 今日 来年 去年 先週 来週 父 母 兄 姉 弟 妹 息子 娘"
    " 東京 大阪 京都 アメリカ フランス ロンドン パン 牛乳 コーヒー 紅茶 りんご ケーキ",
}
FEWEST = 8
NEAR = 0.15  # of the map's longest distance
ALIKE = 0.5  # a cosine


def picture(scene: StageScene) -> Screen:
    place, checkpoint = scene.place, scene.checkpoint
    tokenizer = checkpoint.tokenizer(place.side)
    own = _own_tokens(scene, tokenizer)
    is_japanese = any("ぁ" <= letter <= "鿿" for letter in "".join(scene.labels))
    guides = _familiar(tokenizer, "ja" if is_japanese else "en")
    # A text's first word has no space before it, so it may be another token than the guide that reads alike.
    words = {label.casefold() for label in scene.labels}
    others = {
        token: word for token, word in guides.items() if token not in own and word.casefold() not in words
    }
    table, shown = scene.parameters.embeddings(place.side), others | own
    points, labels = flattened(table[[*guides, *shown]], len(guides))[len(guides) :], list(shown.values())
    pair = _closest_pair(scene, tokenizer, table[list(shown)], points, list(shown), len(others))
    near = [n for n in pair if n < len(others)]
    groups = [
        Group("", GREY, "circle", [n for n in range(len(others)) if n not in near]),
        Group("", INK, "circle", near, leads=True),
        Group("", scene.colour, "circle", range(len(others), len(shown)), leads=True),
    ]
    values = {"own": len(own), "colour": scene.say(f"label.colour_{place.side}")}
    named = dict(zip(("word", "neighbour"), (labels[n] for n in pair), strict=False))
    return scene.screen(
        values,
        summary=scene.voice.caption("summary" if pair else "no_pair", **values, **named),
        chosen=bool(pair),
        hint=scene.voice.caption("crowded") if len(own) > MOST_NAMED else "",
        chart=word_map(scene.display, points, labels, [one for one in groups if one.members], pair),
        table=lambda: tables.matrix(points, labels, "xy"),
    )


def _closest_pair(
    scene: StageScene, tokenizer: Tokenizer, vectors: Matrix, points: Matrix, ids: list[int], guides: int
) -> list[int]:
    """Return two words that lie close, on the map and in all dimensions. One is the text's, if possible."""
    if scene.checkpoint.trained:
        return []
    distances = lengths(points[:, None] - points)
    alike = similarity(vectors) * (distances < NEAR * distances.max()) * ~np.eye(len(ids), dtype=bool)
    alike[:, guides:] = 0
    text = scene.ids[: len(scene.labels)].tolist()
    whole = {one for one, span in zip(text, word_spans(tokenizer, text), strict=True) if len(span) == 1}
    fits = np.array([one in whole and is_word(tokenizer, one) for one in ids[guides : guides + MOST_NAMED]])
    for first, rows in (
        (guides, alike[guides : guides + MOST_NAMED] * fits[:, None]),
        (0, alike[:guides]),
    ):
        if rows.size and rows.max() > ALIKE:
            word, neighbour = divmod(int(rows.argmax()), len(ids))
            return [first + word, neighbour]
    return []


def _own_tokens(scene: StageScene, tokenizer: Tokenizer) -> dict[int, str]:
    """Return the label of each different token of the text, by its id, beginning at the followed one."""
    ids, places = scene.ids.tolist(), range(len(scene.labels))
    own = {ids[n]: scene.labels[n] for n in sorted(places, key=lambda n: abs(n - scene.place.position))}
    counts = Counter(own.values())
    return {token: label if counts[label] == 1 else tokenizer.spelling(token) for token, label in own.items()}


@lru_cache(maxsize=8)
def _familiar(tokenizer: Tokenizer, lang: str) -> dict[int, str]:
    """Return the familiar words that are one token each, or with too few, the vocabulary's last entries."""
    found = {}
    for word in FAMILIAR[lang].split():
        for spelling in (word, word.title()):
            # Inside a sentence, an English word's token begins with its space.
            ids = (
                tokenizer.encode(f"a {spelling}", framed=False)[1:]
                if lang == "en"
                else tokenizer.encode(word, framed=False)
            )
            if len(ids) == 1 and not tokenizer.is_rare(ids[0]):
                found[ids[0]] = spelling
                break
    if len(found) < FEWEST:
        found |= {token: tokenizer.spelling(token) for token in sorted(tokenizer.pieces)[-3 * FEWEST :]}
    return found


def formula(scene: StageScene) -> str:
    return rf"\text{{Embedding}}(\text{{id}}) {shape(scene.config.d_model)} \to \text{{PCA}} \to {shape(2)}"


SCREEN = ScreenSpec(
    part="map",
    belongs=lambda model, stage: stage.kind == "embedding" and model.has_words,
    place=places.on_example,
    picture=picture,
    formula=formula,
    motion=still,
    strip=carried.through_embedding,
    pickers=lambda scene: pickers.following()(scene) - {"token"},
    switches=switches.of_positions,
    prerendered=frozenset(),
    shows_flow=False,
)
