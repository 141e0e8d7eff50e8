"""Where a screen stands when its link leaves the layer, head, token or step open."""

from dataclasses import replace

from explorer.inference.any_shape import AnyRun
from explorer.lesson.navigation.place import Place
from explorer.lesson.navigation.stages import Stage
from explorer.lesson.navigation.view import View


def on_example(view: View, run: AnyRun, stage: Stage) -> Place:
    """Return the place of the example that the tour follows."""
    return Place.of(view, run, stage.side, on_example=True)


def after_last_layer(view: View, run: AnyRun, stage: Stage) -> Place:
    return Place.of(view, run, stage.side, last_layer=True, on_example=True)


def at_choice(view: View, run: AnyRun, stage: Stage) -> Place:
    """Return a place that follows the row which chooses an output token."""
    return replace(on_example(view, run, stage), moved_by="step")
