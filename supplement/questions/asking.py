"""A question about one slot of one fact, in the many ways that people type it."""

import random
import re
from dataclasses import replace

from supplement.questions.fillers import Ask
from supplement.questions.frames import SLOT, spell_out, stands_alone, without
from supplement.questions.passages import as_subject, fill
from supplement.questions.predicates import Predicate
from supplement.questions.stories import Fact

MARKS = ("？",) * 7 + ("。", "。", "")
AFTER_WORD = ("ですか",) * 8 + ("", "", "", "", "でしたか", "でしょう", "でしょうか", "なの", "か", "だった")


def slot_to_ask(fact: Fact, facts: list[Fact], rng: random.Random) -> str | None:
    """Return one of the fact's slots, or None if no question word fits any."""
    slots = [slot for slot, filler in fact.fillers.items() if filler.asks]
    return rng.choices(slots, [_interest(fact, slot, facts) for slot in slots])[0] if slots else None


def ask_about(fact: Fact, slot: str, facts: list[Fact], rng: random.Random) -> tuple[str, str] | None:
    """Return a question and its answer, or None when another of the facts would answer it too."""
    ask = rng.choice(fact.fillers[slot].asks)
    phrases, predicate = _wording(fact, slot, rng)
    target = next(phrase for phrase in phrases if f"{{{slot}}}" in phrase)
    phrases = _shortened(phrases, target, fact, predicate, rng)
    if target not in phrases:
        return None

    named = set(SLOT.findall("".join(phrases))) - {slot}
    rivals = [
        other for other in facts if other is not fact and other.frame is fact.frame and slot in other.fillers
    ]
    texts = {name: filler.text for name, filler in fact.fillers.items()}
    for rival in rivals:
        if all(name not in rival.fillers or rival.fillers[name].text == texts[name] for name in named):
            return None
    for name in sorted(named):
        others = "".join(rival.fillers[name].text for rival in rivals if name in rival.fillers)
        mentions = [mention for mention in fact.fillers[name].mentions if mention not in others]
        if mentions and rng.random() < 0.4:
            texts[name] = rng.choice(mentions)

    if target.endswith("}を") and target == phrases[-1] and phrases == fact.phrases and rng.random() < 0.1:
        return _what_was_done(fact, slot, texts, facts, rng)
    question = _question(phrases, target, predicate, slot, ask, rng)
    question = fill(question, texts | {slot: ask.word}) + rng.choice(MARKS)
    return None if ask.answer in question else (question, ask.answer)


def _what_was_done(
    fact: Fact, slot: str, texts: dict[str, str], facts: list[Fact], rng: random.Random
) -> tuple[str, str] | None:
    """Return 何をしましたか and its answer, the object with its verb, if only one act is told of."""
    predicate, start = fact.predicate, "".join(fact.phrases[:-1])
    acts = [other for other in facts if other.topic == fact.topic and other.predicate.is_verb]
    if acts != [fact] or not start or start.endswith("の") or "reason" in fact.fillers:
        return None
    doing = (
        Predicate("何をしている", "ichidan")
        if predicate.base.endswith("いる")
        else Predicate("何をする", "suru")
    )
    question = fill(start, texts) + _asking_form(replace(doing, past=predicate.past), rng) + rng.choice(MARKS)
    thing = fact.fillers[slot].text
    if predicate.base in ("する", "している"):
        return question, thing
    return question, f"{thing}を{rng.choice([predicate.polite(), predicate.plain()])}"


def _interest(fact: Fact, slot: str, facts: list[Fact]) -> float:
    """Return a slot's weight in the draw. People seldom ask for a pronoun, or for every sentence's topic."""
    filler = fact.fillers[slot]
    if slot == "reason":
        return 4
    if filler.kind == "pronoun":
        return 0.15
    if sum(filler in other.fillers.values() for other in facts) > 1:
        return 0.3
    if filler == fact.topic:
        return 0.8 if fact.predicate.base else 0.4
    return 1.5 if filler.counter else 1


def _wording(fact: Fact, slot: str, rng: random.Random) -> tuple[list[str], Predicate]:
    """Return the passage's own wording of the fact, or another."""
    wordings = [wording for wording in fact.frame.wordings if f"{{{slot}}}" in wording or slot == "reason"]
    if fact.frame.found or rng.random() < 0.35:
        return fact.phrases, fact.predicate
    phrases, predicate = spell_out(rng.choice(wordings), rng)
    unknown = [phrase for phrase in phrases if not set(SLOT.findall(phrase)) <= set(fact.fillers)]
    if any(not phrase.endswith("?") for phrase in unknown):
        return fact.phrases, fact.predicate
    phrases = [phrase.removesuffix("?") for phrase in phrases if phrase not in unknown]
    if slot == "reason":
        phrases.insert(phrases[0].endswith("は") and rng.random() < 0.5, "{reason}")
    return phrases, replace(predicate, past=predicate.past or (fact.predicate.past and bool(predicate.base)))


def _shortened(
    phrases: list[str], target: str, fact: Fact, predicate: Predicate, rng: random.Random
) -> list[str]:
    def chance_of_dropping(phrase: str) -> float:
        slots = SLOT.findall(phrase)
        if phrase == target or (not predicate.base and phrase == phrases[-1]):
            return 0
        if slots == ["reason"]:
            return 0.93
        if any(fact.fillers[slot].kind == "pronoun" for slot in slots):
            return 0.6
        if phrase.endswith(("は", "を", "が", "の")) or phrase == phrases[-1]:
            return 0.14 if slots else 0.03
        return 0.5

    return without(phrases, {phrase for phrase in phrases if rng.random() < chance_of_dropping(phrase)})


def _question(
    phrases: list[str], target: str, predicate: Predicate, slot: str, ask: Ask, rng: random.Random
) -> str:
    index = phrases.index(target)
    rest = phrases[:index] + phrases[index + 1 :]
    alone = re.fullmatch(r"\{\w+\}(は|が|を|に|で|へ|によって|)", target) and ask.whole
    if not predicate.base and index == len(rest):  # it is what the copula names
        if not rest:
            return target + "ですか"
        start = "".join(rest)
        names_it = not rest[-1].endswith("}は") or len(rest) > 1
        if alone and start.endswith("は") and rng.random() < (0.45 if names_it else 0.1):
            return _left_open(start, rng)
        return (
            start
            + target
            + (rng.choice(["でしたか", "だった"]) if predicate.past else rng.choice(AFTER_WORD))
        )

    is_subject = target.endswith(("}は", "}が"))
    if alone and stands_alone(phrases, index) and rng.random() < (0.55 if is_subject else 0.3):
        noun = rng.choice(ask.nouns) if ask.nouns and rng.random() < 0.42 else "の"
        verb = predicate.before_noun()
        verb = verb[:-1] + "の" if not predicate.base and verb == "な" and noun != "の" else verb
        start = "".join(map(as_subject, rest)) + verb + noun + "は"
        if rng.random() < (0.12 if noun == "の" else 0.5):
            return _left_open(start, rng)
        word = "何" if slot == "reason" and noun != "の" else f"{{{slot}}}"
        return start + word + rng.choice(AFTER_WORD)

    if ask.whole and ask.nouns and ask.word in ("何", "どこ") and rng.random() < 0.1:
        word = rng.choice(["どの", "どんな", "何の", "何という"]) + rng.choice(ask.nouns)
        asked = target.replace(f"{{{slot}}}", word)
    elif slot == "vehicle" and target.endswith("で") and rng.random() < 0.5:
        asked = "どうやって"
    else:
        asked = target
    if rest and stands_alone(phrases, index) and not is_subject and rng.random() < 0.2:
        index = rng.choice([0, len(rest) - (not predicate.base)])
    elif is_subject and index == 0 and rest and rest[0].endswith("}を") and rng.random() < 0.25:
        index, rest[0] = 1, rest[0][:-1] + "は"
    elif rest and rest[0].endswith("}は") and len(rest) > 1 and index > 1 and rng.random() < 0.1:
        rest[:2] = (rest[1], rest[0]) if stands_alone(rest, 1) else rest[:2]
    rest.insert(index, as_subject(asked).removesuffix("は"))  # a question word is never the topic
    return "".join(rest) + _asking_form(predicate, rng)


def _left_open(start: str, rng: random.Random) -> str:
    return (
        start
        if rng.random() < 0.85
        else start[:-1] + rng.choice(["を教えて", "を教えてください", "を答えなさい"])
    )


def _asking_form(predicate: Predicate, rng: random.Random) -> str:
    casual = predicate.base if predicate.conjugation == "copula" and not predicate.past else predicate.plain()
    explaining = predicate.before_noun() + rng.choice(
        ["の", "の", "の", "のですか", "のですか", "んですか", "のか"]
    )
    return rng.choices([predicate.polite() + "か", casual, explaining, casual + "か"], [58, 20, 18, 4])[0]
