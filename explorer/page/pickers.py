"""The options of the menus that choose a layer, a head, a token or a step."""

from collections.abc import Callable, Sequence

from explorer.figures.base.style import window
from explorer.lesson.navigation import playing
from explorer.lesson.navigation.links import link, links
from explorer.lesson.navigation.screens import Picker
from explorer.lesson.scene.scene import Scene
from explorer.lesson.scene.screen import Link

MOST_TOKENS = 80


def _layers(scene: Scene) -> list[Link]:
    return _numbered(links("layer", scene.place.layers), scene.place.layer)


def _heads(scene: Scene) -> list[Link]:
    return _numbered(links("head", scene.config.heads), scene.place.head)


def _numbered(changes: Sequence[str], chosen: int) -> list[Link]:
    return [Link(str(n + 1), go, n == chosen) for n, go in enumerate(changes)]


def _tokens(scene: Scene) -> list[Link]:
    """Return the tokens of a long text's window, and one beyond it each way, which leads to the next."""
    labels, chosen = scene.run.read_by(scene.place.step), scene.place.token
    shown = window(len(labels), chosen, MOST_TOKENS)
    reach = range(max(0, shown.start - 1), min(len(labels), shown.stop + 1))
    return [Link(labels[n], link(token=n + 1), n == chosen) for n in reach]


def _steps(scene: Scene) -> list[Link]:
    tokens, chosen = scene.run.output_tokens, scene.place.step
    return [Link(label, playing.to_step(scene, n), n == chosen) for n, label in enumerate(tokens)]


OPTIONS: dict[Picker, Callable[[Scene], list[Link]]] = {
    "layer": _layers,
    "head": _heads,
    "token": _tokens,
    "step": _steps,
}
