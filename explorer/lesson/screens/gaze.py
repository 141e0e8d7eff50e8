"""Who looks at whom in the attention sublayer on screen: its axes, chosen cell and visible window."""

import math
from dataclasses import dataclass

from explorer.figures.chart import Axis
from explorer.figures.heatmaps import Scale
from explorer.figures.style import DECODER, ENCODER, WINDOW, number, window
from explorer.lesson import worked
from explorer.lesson.scene import Scene
from explorer.lesson.screen import Worked
from explorer.lesson.view import index
from explorer.model import Part
from explorer.model.axes import Scores
from explorer.model.trace import AttentionTrace


@dataclass(frozen=True)
class Gaze:
    scene: Scene
    attention: AttentionTrace
    all_queries: Axis
    all_keys: Axis
    query: int
    key: int
    rows: range
    columns: range
    size: int  # of the window

    @classmethod
    def of(cls, scene: Scene, size: int = WINDOW, across: int = 0, whole_target: bool = False) -> "Gaze":
        """`size` rows and `across` columns. The decoder shows the steps so far, or the `whole_target`."""
        run, kind = scene.run, scene.stage.attention
        attention: AttentionTrace = (
            run.trace.decoder.layers[scene.layer].self_attention if whole_target else scene.recorded()
        )
        readers = run.decoder_tokens if whole_target else scene.labels
        read = run.source_tokens
        if kind == "decoder":
            sees_ahead = scene.is_off(Part.FUTURE_MASK)
            read = run.decoder_tokens[: attention.weights.shape[-1]] if sees_ahead else readers

        query = index(scene.view.query, len(readers), scene.position) if scene.in_decoder else scene.token
        key = index(scene.view.key, len(read), int(attention.weights[scene.head, query].argmax()))
        picks = "query" if scene.in_decoder else "token"
        queries = Axis(
            readers,
            scene.say(f"label.queries_{kind}"),
            scene.colour,
            [f"{picks}={n + 1}" for n in range(len(readers))],
            query,
        )
        keys = Axis(
            read,
            scene.say(f"label.keys_{kind}"),
            DECODER if kind == "decoder" else ENCODER,
            [f"key={n + 1}" for n in range(len(read))],
            key if scene.view.key else None,
        )
        rows, columns = window(len(readers), query, size), window(len(read), query, across or size)
        if kind == "cross" or (key not in columns and not whole_target):
            columns = window(len(read), key, across or size)
        if len(rows) < len(readers) or across:  # leaves room in the title for the window's place
            queries = queries._replace(title=scene.say("label.query"))
        return cls(scene, attention, queries, keys, query, key, rows, columns, size)

    @property
    def queries(self) -> Axis:
        return self.all_queries.within(self.rows)

    @property
    def keys(self) -> Axis:
        return self.all_keys.within(self.columns)

    @property
    def scale(self) -> Scale:
        return Scale(self.scene.colour, self.scene.say("label.weight"))

    @property
    def slots(self) -> tuple[int, int]:
        """Room for the steps still to come."""
        steps = min(self.scene.run.steps, self.size) if self.scene.in_decoder else 0
        return steps, steps if self.scene.stage.attention == "decoder" else 0

    def cut(self, matrix: Scores) -> Scores:
        return matrix[..., self.rows.start : self.rows.stop, self.columns.start : self.columns.stop]

    def weights(self, attention: AttentionTrace | None = None) -> Scores:
        """The visible weights of every head, with NaN in the masked cells."""
        attention = attention or self.attention
        return self.cut(attention.weights).masked_fill(
            self.cut(attention.masked_scores) == -math.inf, math.nan
        )

    def strongest(self) -> dict[str, object]:
        weight, key = self.attention.weights[self.scene.head, self.query].max(0)
        return {
            "query": self.all_queries.labels[self.query],
            "key": self.all_keys.labels[int(key)],
            "weight": number(float(weight)),
        }

    def worked(self) -> Worked:
        return worked.attention_cell(
            self.scene, self.attention, self.all_queries, self.all_keys, self.query, self.key
        )
