"""Where we are: the view's positions, made safe for this model and this sentence."""

from dataclasses import dataclass

from explorer.lesson.telling import detailed_step, telling_row
from explorer.lesson.view import View, index
from explorer.model.description import Side, describe
from explorer.running.runs import Run


@dataclass(frozen=True)
class Place:
    """Every position counts from 0."""

    side: Side
    layers: int  # how many that side has
    layer: int
    head: int
    token: int  # the followed source token
    step: int
    focus: int  # the step that the tour explains

    @classmethod
    def of(cls, view: View, run: Run, side: Side, last_layer: bool = False, telling: bool = False) -> "Place":
        """What the view leaves unnamed is the `telling` example's, or else the first layer and head."""
        model = describe(run.checkpoint.model.config)
        layers = model.stack(side).layers
        layer, head = telling_row(run, side)[:2] if telling else (0, 0)
        step = index(
            view.step, run.steps, telling_row(run, "decoder").query if telling else detailed_step(run)
        )
        return cls(
            side=side,
            layers=layers,
            layer=index(view.layer, layers, layers - 1 if last_layer else layer),
            head=index(view.head, model.heads, head),
            token=index(view.token, len(run.source_tokens), telling_row(run, "encoder").query),
            step=step,
            focus=index(view.focus, run.steps, step),
        )

    @property
    def in_decoder(self) -> bool:
        return self.side == "decoder"

    @property
    def position(self) -> int:
        """The followed token: the chosen one in the encoder, the newest in the decoder."""
        return self.step if self.in_decoder else self.token
