"""A scene at one stage of the lesson, with the part of the trace that belongs to that stage."""

from dataclasses import dataclass

from explorer.arrays import Array, Ids, Vector, Vectors
from explorer.figures.base.chart import Axis
from explorer.figures.base.style import DECODER, ENCODER, Display
from explorer.inference.any_shape import AnyRun
from explorer.inference.engine import Engine
from explorer.inference.lazy import lazy_property
from explorer.inference.parameters import Linear, Norm
from explorer.lesson.navigation.links import links
from explorer.lesson.navigation.screens import ScreenSpec, spec_at, stop_named
from explorer.lesson.navigation.stages import Stage, sublayer_stages
from explorer.lesson.navigation.view import View
from explorer.lesson.scene import origins
from explorer.lesson.scene.keys import Row, token_keys
from explorer.lesson.scene.scene import Scene
from explorer.lesson.wording.voice import Voice
from explorer.model.description import describe
from explorer.model.trace import (
    AddNormTrace,
    AnyTrace,
    AttentionTrace,
    BlockTrace,
    StackTrace,
    ids_in,
    stack_in,
)
from explorer.tasks import Task


@dataclass(frozen=True)
class StageScene(Scene):
    stage: Stage
    spec: ScreenSpec

    @classmethod
    def of(
        cls, engine: Engine, view: View, task: Task, run: AnyRun, lang: str, display: Display
    ) -> "StageScene":
        model = describe(run.checkpoint.config)
        stop = stop_named(model, view.tour.stage, view.tour.part)
        stage, spec = stop.stage, spec_at(model, stop)
        place = spec.place(view, run, stage)
        topics = [f"screen.{name}.{spec.part}" for name in (stage.name, stage.kind, "any")]
        voice = Voice.of(lang, topics, run, task, place)
        return cls(engine, view, task, run, place, voice, display, stage, spec)

    @property
    def part(self) -> str:
        return self.spec.part

    @lazy_property
    def trace(self) -> AnyTrace[Array]:
        return self.run.trace_at(self.place.step) if self.place.in_decoder else self.run.trace

    @property
    def stack(self) -> StackTrace[Array]:
        return stack_in(self.trace, self.place.side)

    @property
    def ids(self) -> Ids:
        return ids_in(self.trace, self.place.side)

    @property
    def logits(self) -> Vector:
        """The logits of this step."""
        return self.trace.logits[self.place.row]

    @property
    def block(self) -> BlockTrace[Array]:
        return self.stack.layers[self.place.layer]

    @property
    def attention(self) -> AttentionTrace[Array]:
        return getattr(self.block, self._sublayer)

    @property
    def add_norm(self) -> AddNormTrace[Array]:
        return getattr(self.block, f"{self._sublayer}_norm")

    @property
    def sublayer_input(self) -> Vectors:
        return self.add_norm.norm.output if self.model.norm_place == "before" else self.add_norm.input

    def linear(self, name: str) -> Linear:
        """Return the parameters of one of this sublayer's matrices, such as `w_q`."""
        return self.parameters.linear(f"{self.module_path}.{name}")

    def norm(self, name: str = "") -> Norm:
        """Return the parameters of this sublayer's own norm, or of one inside it, such as `q_norm`."""
        return self.parameters.norm(f"{self.module_path}.{name}" if name else f"{self.module_path}_norm.norm")

    @property
    def labels(self) -> list[str]:
        """The tokens that this side has read. A view that names no step gets the whole output."""
        if self.place.side == self.run.first_side:
            return self.run.read_by(self.place.step)
        is_matrix = self.stage.kind in ("attention", "embedding")
        whole = is_matrix and not self.view.step and self.run.one_pass
        return self.run.tokens("decoder")[: None if whole else self.place.step + 1]

    @property
    def colour(self) -> str:
        return DECODER if self.place.in_decoder else ENCODER

    @lazy_property
    def label_colours(self) -> list[str]:
        return origins.colours(self.run)[: len(self.labels)] if self.place.side == self.run.first_side else []

    @property
    def token_row(self) -> Row:
        return "read" if self.place.in_decoder else "source"

    def token_axis(self, title: str = "") -> Axis:
        choices = links(self.place.moved_by, len(self.labels))
        keys = token_keys(self.token_row, len(self.labels))
        return Axis(self.labels, title, self.colour, choices, self.place.position, keys, self.label_colours)

    @property
    def whereabouts(self) -> str:
        """The stage's name, with its layer and step where it has them."""
        stage, place = self.stage, self.place
        names = [self.say(f"stage.{stage.name}")]
        if stage.sublayer:
            if stage.kind == "norm" and self.model.norm_place == "before":  # nothing is added here
                sublayer, _ = sublayer_stages(stage.side, stage.sublayer)
                names = [f"{self.say(f'stage.{sublayer}')} › {self.say(f'norm.{self.model.norm}.name')}"]
            names.append(self.say("label.layer_n", n=place.layer + 1))
        if place.in_decoder or (stage.chooses and self.run.steps > 1):
            names.append(self.say("label.step_n", n=place.step + 1))
        return " · ".join(names)

    @property
    def path(self) -> str:
        """The name of this stage's sublayer in a saved trace."""
        return f"{self.place.side}.{self.place.layer}.{self._sublayer}"

    @property
    def module_path(self) -> str:
        """This stage's sublayer's name in the model."""
        return f"{self.place.side}.layers.{self.place.layer}.{self._sublayer}"

    @property
    def _sublayer(self) -> str:
        assert self.stage.sublayer
        return self.stage.sublayer.name
