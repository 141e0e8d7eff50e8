"""Passages of one or more stories, each with a question on a fact that it tells, or only nearly tells."""

from dataclasses import replace

from explorer.tasks.question import NO_ANSWER
from supplement.questions.asking import ask_about, slot_to_ask
from supplement.questions.examples import Example
from supplement.questions.frames import without
from supplement.questions.harvest import STATEMENT
from supplement.questions.passages import write_story
from supplement.questions.stories import Fact, Storyteller

STORY_COUNTS = {1: 50, 2: 17, 3: 12, 4: 10, 5: 7, 6: 4}  # mostly short, since long passages cost more
LIST_SHARE = 0.18
NEAR_MISS_SHARE = 0.25  # of the tries; more of them fail


class Author:
    def __init__(self, teller: Storyteller, corpus: list[str]) -> None:
        self.teller, self.rng = teller, teller.rng
        self.asides = [
            text for text in corpus if STATEMENT.fullmatch(text) and text.endswith("。") and len(text) < 22
        ]

    def example(self) -> Example:
        rng = self.rng
        stories = self._stories()
        make = self._near_miss if rng.random() < NEAR_MISS_SHARE else self._answerable
        return make(stories) or make(stories) or self.example()

    def _stories(self) -> list[tuple[list[Fact], bool]]:
        """Return each story's facts, and whether they are told as a list."""
        rng = self.rng
        stories: list[tuple[list[Fact], bool]] = []
        for _ in range(rng.choices(list(STORY_COUNTS), list(STORY_COUNTS.values()))[0]):
            as_list = rng.random() < LIST_SHARE
            after = rng.choice(rng.choice(stories)[0]) if stories and rng.random() < 0.5 else None
            stories.append((self.teller.listing() if as_list else self.teller.story(after), as_list))
        return stories

    def _passage(self, stories: list[tuple[list[Fact], bool]]) -> str:
        rng = self.rng
        polite = rng.random() < 0.68
        parts = [write_story(facts, polite, as_list, rng) for facts, as_list in stories]
        for aside in rng.choices(self.asides, k=sum(rng.random() < 0.25 for _ in stories)):
            parts.insert(rng.randint(0, len(parts)), aside)
        return "".join(parts)

    def _answerable(self, stories: list[tuple[list[Fact], bool]]) -> Example | None:
        facts = [fact for story, _ in stories for fact in story]
        fact = self.rng.choice(facts)
        slot = slot_to_ask(fact, facts, self.rng)
        asked = slot and ask_about(fact, slot, facts, self.rng)
        passage = self._passage(stories)
        return Example(passage, *asked) if asked and asked[1] in passage else None

    def _near_miss(self, stories: list[tuple[list[Fact], bool]]) -> Example | None:
        """Return a question on a detail that is left out of a fact, or on a fact that is never told."""
        rng = self.rng
        facts = [fact for story, _ in stories for fact in story]
        told = rng.choice(facts)
        way = rng.choices(["detail", "sequel", "twin"], [35, 45, 20])[0]
        if way == "detail":
            fact, slot = told, slot_to_ask(told, facts, rng)
            if slot is None or not _is_optional(slot, fact):
                return None
            # Like facts lose the detail too, since a reader would carry it over from one to the next.
            stories = [
                ([_less(slot, one) if one.frame is fact.frame else one for one in story], as_list)
                for story, as_list in stories
            ]
        else:
            fact = self.teller.sequel(told) if way == "sequel" else self.teller.twin(told, told)
            if way == "sequel" and any(fact.frame is other.frame for other in facts):
                return None
            facts.append(fact)
            slot = slot_to_ask(fact, facts, rng)
        asked = slot and ask_about(fact, slot, facts, rng)
        passage = self._passage(stories)
        if not asked or asked[1] in passage:
            return None
        strangers = [f for f in fact.fillers.values() if f.text in asked[0] and f.text not in passage]
        if len(strangers) > (way == "twin" or rng.random() < 0.2):  # those alone would give it away
            return None
        return Example(passage, asked[0], NO_ANSWER)


def _is_optional(slot: str, fact: Fact) -> bool:
    """Return whether the fact is still a sentence without the phrase that holds this slot."""
    left = _less(slot, fact).phrases
    return 0 < len(left) < len(fact.phrases)


def _less(slot: str, fact: Fact) -> Fact:
    """Return the fact without a slot's phrase. A subject, an object and what a copula names always stay."""
    phrases = fact.phrases if fact.predicate.base else fact.phrases[:-1]
    unwanted = {p for p in phrases if f"{{{slot}}}" in p and not p.endswith(("は", "が", "を", "の"))}
    left = without(fact.phrases, unwanted)
    fillers = {name: filler for name, filler in fact.fillers.items() if f"{{{name}}}" in "".join(left)}
    return replace(fact, phrases=left, fillers=fillers) if left else fact
