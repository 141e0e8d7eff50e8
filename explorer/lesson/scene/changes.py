"""The ways in which a run can differ from the plain one, as the page and every saved file name them."""

from enum import StrEnum
from typing import NamedTuple

from explorer.checkpoints import Checkpoint
from explorer.inference import switches
from explorer.inference.any_shape import AnyRun
from explorer.inference.runs import Settings
from explorer.lesson.navigation.links import Changes, link
from explorer.lesson.wording.names import part_name
from explorer.locales import say

UNCHANGED = Changes(off=None, target=None, prefix=None, seed=None, untrained=None)


class Kind(StrEnum):
    OFF = "off"
    UNTRAINED = "untrained"
    TARGET = "target"
    PREFIX = "prefix"
    SAMPLED = "sampled"
    BEAMS = "beams"


class Change(NamedTuple):
    kind: Kind
    label: str
    undo: str  # a link


def changes(checkpoint: Checkpoint, settings: Settings, lang: str) -> list[Change]:
    """Return the changes that take effect: a target overrules beams, and beams chosen or sampled tokens."""
    found = [
        Change(
            Kind.OFF,
            say(lang, "change.off", part=part_name(lang, part)),
            link(off=switches.written(settings.off - checkpoint.left_out - {part})),
        )
        for part in sorted(settings.off - checkpoint.left_out, key=str)
    ]
    searches = settings.target is None and settings.beams > 1
    writes = settings.target is None and not searches
    others = (
        (Kind.UNTRAINED, checkpoint.trained is not None, link(untrained=None)),
        (Kind.TARGET, settings.target is not None, link(target=None)),
        (Kind.BEAMS, searches, ""),
        (Kind.PREFIX, writes and settings.prefix, link(prefix=None)),
        (Kind.SAMPLED, writes and settings.sampling.temperature, link(seed=None)),
    )
    values = vars(settings.sampling) | {"beams": settings.beams}
    return found + [
        Change(kind, say(lang, f"change.{kind}", **values), undo) for kind, applies, undo in others if applies
    ]


def mark(run: AnyRun, lang: str) -> str:
    """Return the line that marks a saved file as changed, which is empty for a plain run."""
    return listed("change.mark", changes(run.checkpoint, run.settings, lang), lang)


def listed(key: str, found: list[Change], lang: str) -> str:
    labels = say(lang, "change.separator").join(change.label for change in found)
    return say(lang, key, changes=labels) if found else ""
