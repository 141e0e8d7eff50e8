"""What a view of the lab asks for."""

from dataclasses import dataclass
from functools import cached_property

from explorer.figures.base.style import Display
from explorer.inference.engine import Engine
from explorer.inference.lab.plan import Plan
from explorer.lesson.lab.trials import DEPTHS, ONE_UPDATE, PREPARED_PLANS, TRIALS, Trial
from explorer.lesson.navigation.view import View
from explorer.locales import phrases, say
from explorer.tasks.toys import IN_THE_LAB, REVERSE, Toy
from explorer.tokenization import Tokenizer


@dataclass(frozen=True)
class LabScene:
    engine: Engine
    view: View
    lang: str
    display: Display

    def say(self, key: str, /, **values: object) -> str:
        is_reworded = self.replays and f"lab.replayed.{key}" in phrases(self.lang)
        return say(self.lang, f"lab.replayed.{key}" if is_reworded else f"lab.{key}", **values)

    @property
    def replays(self) -> bool:
        """Whether the engine cannot train, and has only the runs that were trained for it."""
        return not self.engine.has_gradients

    @property
    def offered_trials(self) -> list[str]:
        return [name for name in TRIALS if not (self.replays and name == ONE_UPDATE)]

    @property
    def is_offered(self) -> bool:
        stored = set(self.plans) <= set(PREPARED_PLANS) and self.view.lab.trial != ONE_UPDATE
        return stored or not self.replays

    @property
    def trial(self) -> Trial | None:
        return TRIALS.get(self.view.lab.trial)

    @property
    def toy(self) -> Toy:
        return REVERSE if self.trial else IN_THE_LAB.get(self.view.lab.name, REVERSE)

    @property
    def topic(self) -> str:
        """The group of phrases that holds this screen's words."""
        return f"trial.{self.view.lab.trial}" if self.trial else f"free.{self.toy.name}"

    @property
    def depth(self) -> int:
        return self.view.lab.depth if self.view.lab.depth in DEPTHS else DEPTHS[0]

    @cached_property
    def first(self) -> Plan:
        return Plan.read(self.toy, self.view.lab.first) or Plan(self.toy)

    @cached_property
    def plans(self) -> list[Plan]:
        """The runs on this screen. A prepared question takes only the seed from the visitor's choices."""
        if self.trial:
            return list(self.trial.plans(Plan(self.toy, seed=self.first.seed), self.depth))
        second = Plan.read(self.toy, self.view.lab.second)
        return [self.first, second] if second else [self.first]

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return self.engine.training(self.plans[0], 0).snapshots[0].tokenizer

    @property
    def examples(self) -> list[str]:
        return [example.typed.text for example in self.toy.examples().values()]

    @property
    def attempt(self) -> str:
        """The text in the input box."""
        return self.view.lab.attempt or self.examples[0]

    @property
    def awaits_guess(self) -> bool:
        return self.trial is not None and not self.view.guess

    @property
    def shows_self_attention(self) -> bool:
        return self.trial.shows_self_attention if self.trial else self.view.pick == 2
