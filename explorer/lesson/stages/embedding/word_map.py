"""A map of familiar words' embeddings, with the sentence's tokens on it."""

from collections import Counter

from explorer.analysis.projection import flattened
from explorer.figures.base import tables
from explorer.figures.base.style import GREY
from explorer.figures.charts.points import MOST_NAMED, Group, word_map
from explorer.lesson.navigation.screens import ScreenSpec
from explorer.lesson.scene.screen import Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.common import carried, pickers, places, switches
from explorer.lesson.stages.common.formulas import shape
from explorer.lesson.stages.common.motion import still
from explorer.tokenization import Tokenizer

FAMILIAR = {
    "en": "dog cat horse bird fish cow rabbit mouse monday friday sunday tuesday yesterday tomorrow today"
    " father mother brother sister son daughter uncle two three four five six ten"
    " bread rice milk coffee tea apple cake",
    "ja": "犬 猫 馬 鳥 魚 牛 熊 虎 昨日 明日 今日 来年 去年 先週 来週 父 母 兄 姉 弟 妹 息子 娘"
    " 東京 大阪 京都 アメリカ フランス ロンドン パン 牛乳 コーヒー 紅茶 りんご ケーキ",
}
FEWEST = 8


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
    groups = [
        Group("", GREY, "circle", range(len(others))),
        Group("", scene.colour, "circle", range(len(others), len(shown)), leads=True),
    ]
    return scene.screen(
        {
            "others": len(others),
            "own": len(own),
            "colour": scene.say(f"label.colour_{place.side}"),
        },
        hint=scene.voice.caption("crowded") if len(own) > MOST_NAMED else "",
        chart=word_map(scene.display, points, labels, groups),
        table=lambda: tables.matrix(points, labels, "xy"),
    )


def _own_tokens(scene: StageScene, tokenizer: Tokenizer) -> dict[int, str]:
    """The label of each different token of the text, by its id, beginning at the followed one."""
    ids, places = scene.ids.tolist(), range(len(scene.labels))
    own = {ids[n]: scene.labels[n] for n in sorted(places, key=lambda n: abs(n - scene.place.position))}
    counts = Counter(own.values())
    return {token: label if counts[label] == 1 else tokenizer.spelling(token) for token, label in own.items()}


def _familiar(tokenizer: Tokenizer, lang: str) -> dict[int, str]:
    """Those that are one token each. A vocabulary with too few of them offers its last entries."""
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
    pickers=pickers.following(),
    switches=switches.of_positions,
    prerendered=frozenset(),
    shows_flow=False,
)
