"""Which of the layer, head, token and step pickers change a screen."""

from collections.abc import Callable

from explorer.lesson.navigation.screens import Picker
from explorer.lesson.scene.stage_scene import StageScene


def following(*others: Picker) -> Callable[[StageScene], frozenset[Picker]]:
    """Return the pickers of a screen that follows one token: those that move the token, and the `others`."""

    def pickers(scene: StageScene) -> frozenset[Picker]:
        found = {*others, scene.place.moved_by}
        if scene.place.side == scene.run.last_side:
            found.add("step")
        return frozenset(found - {"step"} if scene.run.steps == 1 else found)

    return pickers
