"""Facts written out as a passage, leaving unsaid what Japanese leaves unsaid."""

import random
import re
from dataclasses import replace

from supplement.questions.fillers import Filler
from supplement.questions.frames import SLOT, stands_alone
from supplement.questions.predicates import Predicate
from supplement.questions.stories import PEOPLE, Fact

OPENERS = ("そして", "それから", "でも", "しかし", "また", "その後", "一方", "次に", "実は", "最後に")
ADVERBS = (
    "よく",
    "いつも",
    "初めて",
    "たくさん",
    "ときどき",
    "少し",
    "一人で",
    "一緒に",
    "もう",
    "とても",
    "ずっと",
)
NEEDS_NO_NI = re.compile(
    "(今日|昨日|きのう|明日|あした|おととい|あさって|今朝|今夜|昨夜|[今先来去昨毎][週月年日朝晩]|今|昔|いつ)に(?![はも])"
)


def fill(phrase: str, texts: dict[str, str]) -> str:
    return NEEDS_NO_NI.sub(r"\1", phrase.format_map(texts))


def rearranged(phrases: list[str], predicate: Predicate, rng: random.Random) -> list[str]:
    """Return the phrases, now and then with another first. An object that comes first becomes the topic."""
    movable = [n for n in range(1, len(phrases) - (not predicate.base)) if stands_alone(phrases, n)]
    movable = [n for n in movable if re.search("}(を|に|で|と|には|では)$|{today}", phrases[n])]
    if not movable or rng.random() > 0.25:
        return phrases
    index = rng.choice(movable)
    moved, rest = phrases[index], phrases[:index] + phrases[index + 1 :]
    if moved.endswith("を") and rng.random() < 0.7:
        return [moved[:-1] + "は", *map(as_subject, rest)]
    return [moved + ("は" if moved.endswith(("に", "で")) and rng.random() < 0.25 else ""), *rest]


def as_subject(phrase: str) -> str:
    return re.sub("(?<![にでと])は$", "が", phrase)


def write_story(facts: list[Fact], polite: bool, as_list: bool, rng: random.Random) -> str:
    text = ""
    joined = relative = False
    phrases: list[str] = []
    for previous, fact, following in zip([None, *facts], facts, [*facts[1:], None], strict=False):
        if not (previous and previous.phrases == fact.phrases):
            phrases = rearranged(fact.phrases, fact.predicate, rng)
        said = phrases = fact.phrases if relative else phrases
        if previous and not relative:
            said = [phrase for phrase in phrases if not _understood(phrase, fact, previous, joined, rng)]
        said, predicate = said or phrases, fact.predicate
        if previous and not joined and rng.random() < 0.12:
            text += rng.choice(OPENERS) + rng.choice(["、", ""])
        texts = {slot: filler.text for slot, filler in fact.fillers.items()}
        if previous and previous.topic and fact.topic == previous.topic and not joined:
            texts |= _pronoun(fact, previous.topic, rng)

        joined = (
            following is not None
            and "reason" not in following.fillers
            and rng.random() < (0.85 if as_list else 0.33)
        )
        afterthought = ""
        if not joined and texts.get("reason", "").endswith(("から", "ため")) and "。" not in texts["reason"]:
            if rng.random() < 0.55:
                said = [phrase for phrase in said if phrase != "{reason}"]
                opener = rng.choice(["", "", "", "なぜなら、", "それは", "理由は"])
                afterthought = opener + texts["reason"] + ("です。" if polite else "だ。")
        elif not joined and "reason" not in texts and rng.random() < 0.14:
            said, predicate = _recast(said, fact, rng)

        shared = _shared(said, fact, following) if following and joined and not relative else None
        relative = shared is not None and rng.random() < 0.35
        if relative:  # this fact modifies the next one's topic
            said, ending = (
                [as_subject(phrase) for phrase in said if phrase != shared],
                predicate.before_noun(),
            )
        elif following and joined:
            ending = _link(fact, following, polite, 0.85 if as_list else 0.45, rng)
        else:
            formal = predicate.conjugation == "copula" and not polite and rng.random() < 0.4
            ending = predicate.polite() if polite else predicate.plain()
            ending = (
                predicate.base + ("であった" if predicate.past else "である") if formal else ending
            ) + "。"
        if predicate.is_verb and said and stands_alone(said, len(said) - 1) and rng.random() < 0.06:
            said = [*said[:-1], rng.choice(ADVERBS), said[-1]]
        text += "".join(_with_comma(phrase, fill(phrase, texts), rng) for phrase in said[:-1])
        text += "".join(fill(phrase, texts) for phrase in said[-1:]) + ending + afterthought
    return text


def _understood(phrase: str, fact: Fact, previous: Fact, joined: bool, rng: random.Random) -> bool:
    """Return whether the phrase only repeats the last fact, and goes unsaid."""
    fillers = [fact.fillers[slot] for slot in SLOT.findall(phrase)]
    if fact.frame is previous.frame and fillers:
        repeated = all(previous.fillers.get(slot) == fact.fillers[slot] for slot in SLOT.findall(phrase))
        is_complement = not fact.predicate.base and phrase == fact.phrases[-1]
        return repeated and not is_complement and (joined or rng.random() < 0.7)
    is_topic = phrase == fact.phrases[0] and len(fillers) == 1 and len(fact.phrases) > 1
    return (
        is_topic
        and fillers[0] in previous.fillers.values()
        and ((joined or rng.random() < 0.75) if fillers[0] == previous.topic else rng.random() < 0.4)
    )


def _shared(phrases: list[str], fact: Fact, following: Fact) -> str | None:
    """Return the subject or object that the next fact is about."""
    for index, phrase in enumerate(phrases):
        match = re.fullmatch(r"\{(\w+)\}[はがを]", phrase)
        if match and fact.fillers[match[1]] == following.topic and stands_alone(phrases, index):
            return phrase if fact.predicate.base and fact.frame is not following.frame else None
    return None


def _pronoun(fact: Fact, topic: Filler, rng: random.Random) -> dict[str, str]:
    if topic.kind not in PEOPLE or topic.kind == "pronoun" or rng.random() < 0.5:
        return {}
    return {slot: rng.choice(["彼", "彼女"]) for slot, filler in fact.fillers.items() if filler == topic}


def _recast(phrases: list[str], fact: Fact, rng: random.Random) -> tuple[list[str], Predicate]:
    """Return the fact worded as 書いたのはXだ, or as Xは書いた人だ."""
    slots = [(n, re.fullmatch(r"\{(\w+)\}[はがをにで]", phrase)) for n, phrase in enumerate(phrases)]
    free = [(n, match[1]) for n, match in slots if match and stands_alone(phrases, n)]
    if not free or len(phrases) < 2 or not fact.predicate.base:
        return phrases, fact.predicate
    index, slot = rng.choice(free)
    rest = [as_subject(phrase) for n, phrase in enumerate(phrases) if n != index]
    verb = fact.predicate.before_noun()
    nouns = [noun for ask in fact.fillers[slot].asks for noun in ask.nouns]
    if nouns and phrases[index].endswith(("は", "が", "を")) and rng.random() < 0.6:
        return [f"{{{slot}}}は", *rest], Predicate(verb + rng.choice(nouns), "copula")
    return [*rest, verb + "のは", f"{{{slot}}}"], Predicate("", "copula")


def _link(fact: Fact, following: Fact, polite: bool, bare_share: float, rng: random.Random) -> str:
    predicate = fact.predicate
    if following.frame is fact.frame and rng.random() < bare_share:  # the twin's predicate serves both
        is_amount = predicate.is_verb and re.search(r"{(count|heads|people|parts)}$", fact.phrases[-1])
        return "と" if is_amount and rng.random() < 0.5 else "、"
    whole = predicate.polite() if polite else predicate.plain()
    links = [predicate.te_form() + "、", predicate.continuative() + "、"] * 3 + [whole + "が、"]
    links.append(rng.choice([predicate.before_noun() + "ので、", whole + "けど、", whole + "から、"]))
    if predicate.is_verb and following.predicate.is_verb and following.topic == fact.topic:
        links += [predicate.te_form(), predicate.te_form() + "から、"]
        after, before = replace(predicate, past=True).plain(), replace(predicate, past=False).plain()
        links.append(rng.choice([after + "後、", after + "とき、", before + "前に、"]))
    return rng.choice(links)


def _with_comma(phrase: str, text: str, rng: random.Random) -> str:
    chance = (
        0.75 if phrase == "{reason}" else 0.4 if text[-1:] in "日週月年朝後" else 0.12 * text.endswith("は")
    )
    return text + "、" if rng.random() < chance else text
