"""Everything that decides what is on screen. It lives in the URL, so a link restores it exactly."""

import dataclasses
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl

TEXTS = ("text", "question")  # absent means "the example"; empty means empty
RANGES = {"temperature": (0.0, 5.0), "top_p": (0.0, 1.0), "beams": (2, 6)}
LARGEST = 999_999
LONGEST_URL = 30_000  # a longer one could not be loaded again

_SELECTION = ("query", "key", "unit", "why")
_ABOUT_EXPERIMENT = ("preface", "guess", "other", "point", "pick")
_ALTERNATIVES = ("target", "own", "other", "pick", "word", "hidden")
_ABOUT_SENTENCE = ("token", "step", "focus", "prefix", "seed", *_ALTERNATIVES, *_SELECTION)
_ABOUT_TRIAL = ("guess", "pick", "depth", "updates", "train")
# Changing a key drops the values that described the old one.
DEPENDENTS = {
    "task": ("model", "text", "question", "untrained", *_ABOUT_SENTENCE),
    "model": ("untrained", *_ABOUT_SENTENCE),
    "text": ("resume", *_ABOUT_SENTENCE),
    "question": ("resume", *_ABOUT_SENTENCE),
    "stage": ("part", "resume", "sheet", *_SELECTION),
    "experiment": _SELECTION,
    "step": _SELECTION,
    "lab": ("attempt", *_ABOUT_TRIAL),
    "trial": _ABOUT_TRIAL,
    **dict.fromkeys(("first", "second", "depth"), ("updates", "train")),
    "updates": ("train",),
}


@dataclass(frozen=True)
class View:
    """Positions count from 1, and 0 leaves the choice to the lesson."""

    lang: str = ""
    task: str = ""
    model: str = ""
    text: str | None = None  # the sentence, or the passage
    question: str | None = None

    stage: str = ""
    part: str = ""
    layer: int = 0
    head: int = 0
    step: int = 0
    token: int = 0  # the source token that is followed
    query: int = 0  # with `key`, the attention cell whose arithmetic is shown
    key: int = 0
    unit: int = 0  # the value of a vector, or the bar, whose arithmetic is shown
    why: int = 0  # the least sure step is explained as such
    word: str = ""  # whose senses are shown
    sheet: int = 0  # among a stage's operations, in a model that is worked out by hand
    hidden: str = ""  # what each blank stands in place of, a line for each

    focus: int = 0  # the step that the tour explains, once Play or the loop has moved `step` on
    resume: str = ""  # the screen that Play left, as `stage.part`

    off: str = ""  # names of parts, separated by commas
    target: str = ""
    prefix: str = ""  # token ids, separated by dots
    untrained: int = 0
    temperature: float = 1.0
    top_k: int = 0
    top_p: float = 1.0
    seed: int = 0  # above 0, the output is sampled
    beams: int = 4

    shapes: int = 0  # the screen of the tour that compares the three shapes
    experiment: str = ""
    left: str = ""  # the experiment to go back to, whose values stay while the lesson is shown
    home: str = ""  # the task to go back to, after an experiment that needs another
    own: str = ""  # the text to go back to, while the lesson shows an experiment's edit of it
    preface: int = 0  # among the screens that come before an experiment's guess
    guess: int = 0
    other: str = ""  # an experiment's second sentence
    point: int = 0  # in the training record
    pick: int = 0  # among the alternatives that an experiment offers

    lab: str = ""  # its toy task
    trial: str = ""  # its prepared question
    first: str = ""  # a run's plan
    second: str = ""
    editing: int = 0  # the run whose settings are shown
    depth: int = 0
    attempt: str = ""  # the visitor's own input
    updates: int = 0  # how far the runs are shown
    train: int = 0  # `updates` moves on by itself

    present: int = 0
    formula: int = 0
    theme: str = ""

    @classmethod
    def read(cls, parameters: Mapping[str, str]) -> "View":
        """Unknown names are ignored, and unusable values fall back to the default."""
        values = {
            f.name: _parse(f.name, parameters[f.name], f.default)
            for f in dataclasses.fields(cls)
            if f.name in parameters
        }
        return cls(**values)

    @classmethod
    def from_query(cls, query: str) -> "View":
        return cls.read(dict(parse_qsl(query, keep_blank_values=True)))

    def parameters(self) -> dict[str, str]:
        return {
            f.name: str(value)
            for f in dataclasses.fields(self)
            if (value := getattr(self, f.name)) != f.default
        }

    def following(self, link: str) -> "View":
        """The view after a click on something that carries `link`."""
        changes = dict(parse_qsl(link, keep_blank_values=True))
        now = self.parameters()
        stale = {
            name
            for key, value in changes.items()
            if now.get(key) != (value if key in TEXTS else value or None)
            for name in DEPENDENTS.get(key, ())
        }
        latest, entered = self.experiment or self.left, changes.get("experiment", self.experiment)
        if entered and entered != latest:
            stale.update(_ABOUT_EXPERIMENT)
        if changes.keys() & {
            "experiment",
            "stage",
            "task",
            "model",
        }:  # these lead out of that tour and the lab
            stale.update(
                [
                    "shapes",
                    *(("lab", "trial", *DEPENDENTS["lab"]) if self.lab and "lab" not in changes else ()),
                ]
            )
        kept = {name: value for name, value in now.items() if name not in stale}
        return View.read(kept | {"left": "" if entered else latest} | changes)


def index(position: int, count: int, default: int = 0) -> int:
    """A position from the URL as an index that is safe among `count` things."""
    return max(0, min(position - 1 if position else default, count - 1))


def _parse(name: str, text: str, default: Any) -> Any:
    if not isinstance(default, int | float):
        return text.encode(errors="ignore").decode()
    try:
        value = float(text)
    except ValueError:
        return default
    low, high = RANGES.get(name, (0, LARGEST))
    return default if math.isnan(value) else type(default)(max(low, min(value, high)))
