"""A few facts that belong together, and that are easy to confuse."""

from collections import defaultdict
from dataclasses import dataclass, replace

from supplement.questions.fillers import Filler, Lexicon
from supplement.questions.frames import SLOT, Frame, kind_of, spell_out, without
from supplement.questions.predicates import Predicate

CORPUS_SHARE = 0.18
CONTRAST_SHARE = 0.6
PEOPLE = ("name", "kin", "role", "pronoun", "famous")


@dataclass(frozen=True, eq=False)
class Fact:
    frame: Frame
    phrases: list[str]
    predicate: Predicate
    fillers: dict[str, Filler]

    @property
    def topic(self) -> Filler | None:
        match = SLOT.match(self.phrases[0])
        return self.fillers[match[1]] if match else None


class Storyteller:
    def __init__(self, written: list[Frame], found: list[Frame], lexicon: Lexicon) -> None:
        # A question in other words than its passage is the hardest, so such frames come up more often.
        self.written = [frame for frame in written for _ in range(2 * len(frame.wordings) - 1)]
        self.found, self.lexicon, self.rng = found, lexicon, lexicon.rng
        self.about: dict[str, list[tuple[Frame, str]]] = defaultdict(list)
        for frame in written:
            for wording in frame.wordings:
                if match := SLOT.match(wording):
                    self.about[kind_of(match[1])].append((frame, wording))
        self.verbs_after: dict[str, list[Predicate]] = defaultdict(list)  # by the particle before them
        for frame in written * 20 + found:
            phrases, predicate = spell_out(self.rng.choice(frame.wordings), self.rng)
            if predicate.is_verb and len(predicate.base) < 7:
                self.verbs_after[phrases[-1].removesuffix("?")[-1:]].append(predicate)

    def story(self, after: Fact | None = None) -> list[Fact]:
        """Return up to five facts. With `after`, they go on about something that it names."""
        rng = self.rng
        frames = self.found if rng.random() < CORPUS_SHARE else self.written
        facts = [self.sequel(after) if after else self.fact(rng.choice(frames))]
        for _ in range(rng.choices([0, 1, 2], [42, 48, 10])[0]):
            facts.append(self.twin(facts[0], facts[-1]))
        if len(facts) == 1 and rng.random() < CONTRAST_SHARE and (contrast := self.contrast(facts[0])):
            facts.insert(rng.randint(0, 1), contrast)
        for _ in range(rng.choices([0, 1, 2, 3], [30, 42, 20, 8] if len(facts) == 1 else [65, 25, 7, 3])[0]):
            at = rng.randrange(len(facts))
            other = self.sequel(facts[at])
            if all(other.frame is not fact.frame for fact in facts):
                facts.insert(at + (rng.random() < 0.7), other)
        return facts[:5]

    def listing(self) -> list[Fact]:
        """Return two to four short facts of one kind, as in a price list."""
        rng = self.rng
        while True:
            first = self.fact(rng.choice(self.written))
            is_amount = any(filler.counter for filler in first.fillers.values())
            if (
                len(first.fillers) in (2, 3)
                and "reason" not in first.fillers
                and (is_amount or rng.random() < 0.45)
            ):
                break
        facts = [first]
        for _ in range(rng.choices([1, 2, 3], [50, 42, 8])[0]):
            facts.append(self.twin(first, facts[-1]))
        return facts

    def fact(self, frame: Frame, wording: str = "", topic: Filler | None = None) -> Fact:
        rng = self.rng
        wording = wording or rng.choice(frame.wordings[:1] + frame.wordings)
        phrases, predicate = spell_out(wording, rng)
        kept = [phrase for phrase in phrases if not phrase.endswith("?") or rng.random() < 0.42]
        phrases = [phrase.removesuffix("?") for phrase in kept]
        fillers = {}
        for slot in SLOT.findall("".join(phrases)):
            original = frame.found.get(slot)
            if original and rng.random() < (0.3 if original.kind in PEOPLE else 0.8):
                fillers[slot] = original
            else:
                kind = "person" if original and original.kind in PEOPLE else kind_of(slot)
                fillers[slot] = self.lexicon.draw(kind, original.counter if original else "")
        if topic and (first := SLOT.match(phrases[0])):
            fillers[first[1]] = topic
        if not frame.found:
            lasting = not predicate.is_verb or predicate.base.endswith(("いる", "ある"))
            if not predicate.past:
                predicate = replace(predicate, past=rng.random() < (0.12 if lasting else 0.65))
                predicate = rng.choice(predicate.extensions()) if rng.random() < 0.2 else predicate
        if predicate.base and rng.random() < 0.11:
            fillers["reason"] = self.lexicon.reason()
            after_topic = (
                phrases[0].endswith("は") and "。" not in fillers["reason"].text and rng.random() < 0.5
            )
            phrases.insert(after_topic, "{reason}")
        return Fact(frame, phrases, predicate, fillers)

    def twin(self, fact: Fact, previous: Fact) -> Fact:
        """Return a like fact with two or more slots changed: one to ask for, and one to tell them apart."""
        rng = self.rng
        slots = [slot for slot in fact.fillers if slot != "reason"]
        changed = rng.sample(slots, min(len(slots), rng.choice([2, 2, 3, 4])))
        if fact is not previous:
            changed = [slot for slot in slots if fact.fillers[slot] != previous.fillers[slot]]
        fillers = dict(fact.fillers)
        for slot in changed:
            like = fact.fillers[slot]
            kind = kind_of(slot) if like.kind == "pronoun" or rng.random() < 0.15 else like.kind
            fillers[slot] = self.lexicon.draw(kind, like.counter if rng.random() < 0.8 else "")
        if {"person", "person2"} <= set(slots) and rng.random() < 0.15:
            fillers["person"], fillers["person2"] = fact.fillers["person2"], fact.fillers["person"]
        if "reason" in fillers and rng.random() < 0.4:
            return replace(fact, fillers=fillers | {"reason": self.lexicon.reason()})
        fillers.pop("reason", None)
        return replace(fact, phrases=without(fact.phrases, {"{reason}"}), fillers=fillers)

    def contrast(self, fact: Fact) -> Fact | None:
        """Return a fact with the same topic and particles, which only its verb tells apart."""
        phrases = without(fact.phrases, {"{reason}"})
        verbs = self.verbs_after.get(phrases[-1][-1])
        slots = SLOT.findall("".join(phrases[1:]))
        if not (fact.predicate.is_verb and verbs and slots):
            return None
        verb = replace(self.rng.choice(verbs), past=fact.predicate.past)
        if verb.base[0] in "".join(wording.split()[-1] for wording in fact.frame.wordings):
            return None  # it may mean the same
        fillers = {slot: fact.fillers[slot] for slot in SLOT.findall("".join(phrases))}
        fillers |= {slot: self.lexicon.draw(fillers[slot].kind, fillers[slot].counter) for slot in slots}
        return Fact(Frame((" ".join([*phrases, verb.plain()]),), fillers), phrases, verb, fillers)

    def sequel(self, fact: Fact) -> Fact:
        """Return a fact of another kind, mostly about something just named, often with a like slot."""
        rng = self.rng
        slots = list(fact.fillers)
        slot = slots[0] if rng.random() < 0.75 else rng.choice(slots)
        topic = fact.fillers[slot]
        kinds = [kind_of(slot), topic.kind, *(["person"] if topic.kind in PEOPLE else [])]
        choices = [choice for kind in dict.fromkeys(kinds) for choice in self.about[kind]]
        if not choices or rng.random() < 0.2:
            return self.fact(rng.choice(self.found))
        if rng.random() < 0.5:
            rival = "{" + kind_of(rng.choice(slots[1:] or slots))
            choices = [(frame, wording) for frame, wording in choices if rival in wording[1:]] or choices
        return self.fact(*rng.choice(choices), topic if rng.random() < 0.8 else None)
