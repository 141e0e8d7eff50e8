"""Where we are: the view's positions, made safe for this model and this sentence."""

from dataclasses import dataclass
from typing import Literal

from explorer.inference.any_shape import AnyRun
from explorer.inference.runs import Run
from explorer.lesson.navigation.example_picker import detailed_step, example_row
from explorer.lesson.navigation.view import View, index
from explorer.model.description import Side, describe


@dataclass(frozen=True)
class Place:
    """Every position counts from 0."""

    side: Side
    layers: int  # how many that side has
    layer: int
    head: int
    token: int  # the followed token of the first stack
    step: int
    row: int  # the position, in the last stack, whose vector makes this step's choice
    focus: int  # the step that the tour explains
    moved_by: Literal["token", "step"]  # which of the two this side follows

    @classmethod
    def of(
        cls, view: View, run: AnyRun, side: Side, last_layer: bool = False, on_example: bool = False
    ) -> "Place":
        """Return the view's place. What it leaves out is the example's if `on_example`, or else the first."""
        model = describe(run.config)
        layers = model.stack(side).layers
        layer, head = example_row(run, side)[:2] if on_example else (0, 0)
        if isinstance(run, Run):
            step = index(
                view.step, run.steps, example_row(run, "decoder").query if on_example else detailed_step(run)
            )
            token = index(view.token, len(run.source_tokens), example_row(run, "encoder").query)
        else:
            step = index(view.step, run.steps)
            token = index(view.token, len(run.read_by(step)), run.rows[step])
        return cls(
            side=side,
            layers=layers,
            layer=index(view.layer, layers, layers - 1 if last_layer else layer),
            head=index(view.head, model.heads, head),
            token=token,
            step=step,
            row=run.rows[step],
            focus=index(view.tour.focus, run.steps, step),
            moved_by="token" if side == run.first_side else "step",
        )

    @property
    def in_decoder(self) -> bool:
        return self.side == "decoder"

    @property
    def position(self) -> int:
        """The followed token's position: the picked one, or where steps are followed, the choosing one."""
        return self.token if self.moved_by == "token" else self.row
