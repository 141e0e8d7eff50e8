"""Where a screen stands when its link leaves the layer, head, token or step open."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from explorer.arrays import softmax
from explorer.inference.any_shape import AnyRun
from explorer.lesson.navigation.example_picker import worth_of
from explorer.lesson.navigation.place import Place
from explorer.lesson.navigation.stages import Stage
from explorer.lesson.navigation.view import View
from explorer.lesson.scene.stage_scene import StageScene
from explorer.model.description import describe

RIVAL, CLEAR_RIVAL = 0.05, 0.2  # a runner-up's probability

_contested: WeakKeyDictionary[AnyRun, int | None] = WeakKeyDictionary()


def on_example(view: View, run: AnyRun, stage: Stage) -> Place:
    """Return the place of the example that the tour follows; or of the decoder's row that was clicked."""
    has_every_row = stage.kind == "attention" and stage.side != run.first_side and run.one_pass
    if has_every_row and not view.step and not describe(run.config).by_hand:
        view = view.changed(step=view.tour.query)
    return Place.of(view, run, stage.side, on_example=True)


def after_last_layer(view: View, run: AnyRun, stage: Stage) -> Place:
    return Place.of(view, run, stage.side, last_layer=True, on_example=True)


def at_example_choice(view: View, run: AnyRun, stage: Stage) -> Place:
    """Return the example's place, following the row that chooses its output token."""
    return replace(on_example(view, run, stage), moved_by="step")


def at_choice(view: View, run: AnyRun, stage: Stage) -> Place:
    """Return a place that follows the row which chooses an output token, at a step where tokens compete."""
    contested = None if view.step else contested_step(run)
    named = view if contested is None else view.changed(step=contested + 1)
    return at_example_choice(named, run, stage)


def is_contested(scene: StageScene) -> bool:
    """Whether this step is shown because tokens compete there, and not because the link names it."""
    return not scene.view.step and scene.run.steps > 1 and contested_step(scene.run) is not None


def contested_step(run: AnyRun) -> int | None:
    """Return the step whose runner-up is the clearest rival to its winner, if any runner-up is one."""
    if run not in _contested:
        _contested[run] = _most_contested(run)
    return _contested[run]


def _most_contested(run: AnyRun) -> int | None:
    shares = np.partition(softmax(run.step_logits), -2)[:, -2]
    # A whole word is a better example than a fragment or a comma.
    worth = np.array(worth_of(run.checkpoint.target, run.output_ids))
    merit = np.where(shares > RIVAL, (0.1 + worth) * np.minimum(shares, CLEAR_RIVAL), 0)
    if run.first_side != run.last_side:  # nothing is written before the first step, so it is the last resort
        merit[0] /= 1000
    return int(merit.argmax()) if merit.any() else None
