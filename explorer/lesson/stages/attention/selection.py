"""Who looks at whom in the attention sublayer on screen: its axes, chosen cell and visible window."""

import math
import operator
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Float

from explorer.analysis import arithmetic
from explorer.analysis.arithmetic import Step
from explorer.analysis.measures import attentions
from explorer.arrays import Array
from explorer.figures.base import tables
from explorer.figures.base.chart import Axis
from explorer.figures.base.drawing import Chip
from explorer.figures.base.style import DECODER, ENCODER, INK, WINDOW, number, window
from explorer.figures.charts.heatmaps import Scale
from explorer.lesson.navigation.example_picker import Row, example_row
from explorer.lesson.navigation.links import link, links
from explorer.lesson.navigation.view import index
from explorer.lesson.scene import origins
from explorer.lesson.scene.keys import token_keys
from explorer.lesson.scene.screen import Link, Menu, Worked
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.common import worked
from explorer.model import Head, Part
from explorer.model.trace import AttentionTrace

FAINT = 0.05  # below this weight, a chip's fill no longer shows its colour
ByHead = Float[Array, "head _ _"]  # queries by keys


@dataclass(frozen=True)
class Selection:
    scene: StageScene
    attention: AttentionTrace[Array]
    all_queries: Axis
    all_keys: Axis
    query: int
    key: int
    rows: range
    columns: range

    @classmethod
    def of(
        cls, scene: StageScene, size: int = WINDOW, across: int = 0, whole_target: bool = False
    ) -> "Selection":
        """`size` rows and `across` columns. The decoder shows the steps so far, or the `whole_target`."""
        run, place, kind = scene.run, scene.place, scene.stage.attention
        attention = attentions(run.trace, kind)[place.layer] if whole_target else scene.attention
        readers = run.tokens("decoder") if whole_target else scene.labels
        read = run.source_tokens
        if kind == "decoder":
            sees_ahead = scene.is_off(Part.FUTURE_MASK)
            read = run.tokens("decoder")[: attention.weights.shape[-1]] if sees_ahead else readers

        query = (
            index(scene.view.tour.query, len(readers), place.position) if place.in_decoder else place.token
        )
        rows = window(len(readers), query, size)
        if whole_target and query in (around := _around(len(readers), place.position, size)):
            rows = around
        near = rows if whole_target else range(len(read))  # the mask's edge is on the diagonal
        strongest = near.start + int(attention.weights[place.head, query, near.start : near.stop].argmax())
        key = index(scene.view.tour.key, len(read), strongest)
        is_cut = len(rows) < len(readers) or across  # the title then needs room for the window's place
        colours = origins.colours(run)
        queries = Axis(
            labels=readers,
            title=scene.say("label.query" if is_cut else f"label.queries_{kind}"),
            colour=scene.colour,
            links=links("query" if place.in_decoder else "token", len(readers)),
            marked=query,
            keys=token_keys(scene.token_row, len(readers)),
            colours=colours[: len(readers)] if place.side == run.first_side else [],
        )
        keys = Axis(
            labels=read,
            title=scene.say(f"label.keys_{kind}"),
            colour=DECODER if kind == "decoder" else ENCODER,
            links=links("key", len(read)),
            marked=key if scene.view.tour.key else None,
            keys=token_keys("read" if kind == "decoder" else "source", len(read)),
            colours=colours[: len(read)] if kind in ("cross", run.first_side) else [],
        )
        columns = rows if whole_target and key in rows else window(len(read), key, across or size)
        return cls(scene, attention, queries, keys, query, key, rows, columns)

    @property
    def queries(self) -> Axis:
        return self.all_queries.within(self.rows)

    @property
    def keys(self) -> Axis:
        return self.all_keys.within(self.columns)

    @property
    def heading(self) -> str:
        """What the rows and the columns are, and where a window of them stands."""
        rows, columns = (
            axis._replace(title="").within(shown).title
            for axis, shown in ((self.all_queries, self.rows), (self.all_keys, self.columns))
        )
        name = "cross" if self.scene.stage.attention == "cross" else "self" if self.is_whole else "window"
        return self.scene.say(f"diagram.heading.{name}", rows=rows, columns=columns)

    @property
    def scale(self) -> Scale:
        return Scale(self.scene.colour, self.scene.say("label.weight"))

    def cut(self, matrix: ByHead) -> ByHead:
        return matrix[..., self.rows.start : self.rows.stop, self.columns.start : self.columns.stop]

    def weights(self, attention: AttentionTrace[Array] | None = None) -> ByHead:
        """The visible weights of every head, with NaN in the masked cells."""
        attention = attention or self.attention
        return np.where(self.cut(attention.masked_scores) == -math.inf, math.nan, self.cut(attention.weights))

    @property
    def whole_weights(self) -> ByHead:
        shape = slice(len(self.all_queries.labels)), slice(len(self.all_keys.labels))
        hidden = self.attention.masked_scores[:, *shape] == -math.inf
        return np.where(hidden, math.nan, self.attention.weights[:, *shape])

    @property
    def is_whole(self) -> bool:
        return len(self.rows) == len(self.all_queries.labels) and len(self.columns) == len(
            self.all_keys.labels
        )

    @property
    def is_chosen(self) -> bool:
        """Whether this is the row that the lesson chose as its example."""
        place = self.scene.place
        here = Row(place.layer, place.head, self.query, tells=True)
        is_measured = self.scene.stage.attention in (self.scene.run.first_side, "cross")
        return is_measured and example_row(self.scene.run, place.side) == here

    @property
    def is_discarded(self) -> bool:
        """Whether a switch throws this head's result away."""
        scene, kind = self.scene, self.scene.stage.attention
        is_removed = scene.is_off(Head(kind, scene.place.layer, scene.place.head))
        return is_removed or (kind == "cross" and scene.is_off(Part.CROSS_ATTENTION))

    def table(self, matrix: ByHead) -> tables.Table:
        """The chosen head's values for every query and key, in or out of the window."""
        return tables.matrix(matrix[self.scene.place.head], self.all_queries.labels, self.all_keys.labels)

    @property
    def strongest(self) -> int:
        return int(self.attention.weights[self.scene.place.head, self.query].argmax())

    @property
    def facts(self) -> dict[str, object]:
        """About the chosen row, for the screen's words."""
        weight = self.attention.weights[self.scene.place.head, self.query, self.strongest]
        facts: dict[str, object] = {
            "query": self.all_queries.labels[self.query],
            "key": self.all_keys.labels[self.strongest],
            "weight": number(float(weight)),
        }
        if self.scene.place.moved_by == "step":
            facts["predicted"] = self.scene.run.output_tokens[self.query]
        return facts

    @property
    def summary(self) -> str:
        """For a picture of the window, which may leave the strongest key out."""
        summary = self.told_apart(self.scene.voice.caption("summary", **self.facts))
        return summary if self.strongest in self.columns else self.scene.say("label.outside", summary=summary)

    def told_apart(self, summary: str) -> str:
        """Where a word of the question looks most at the same word in the passage, the summary says so."""
        if self.scene.stage.attention != "encoder":
            return summary
        found, labels = origins.origins(self.scene.run), self.all_keys.labels
        is_across = {found[self.query], found[self.strongest]} == set(origins.FIELDS)
        if is_across and labels[self.query] == labels[self.strongest]:
            return self.scene.say("label.same_word", summary=summary, word=labels[self.query])
        return summary

    def worked(self) -> Worked:
        return _cell_arithmetic(
            self.scene, self.attention, self.all_queries, self.all_keys, self.query, self.key
        )


def _around(length: int, step: int, size: int) -> range:
    """From the start token if possible, so that each row adds up to 1; and with a future after `step`."""
    stop = min(length, size if step < size - 1 else step + 3)
    return range(max(0, stop - size), stop)


def on_diagonal(selection: Selection) -> Selection:
    """The same rows, with the columns of the same tokens. In cross-attention no row has such a column."""
    rows, columns = selection.rows, selection.columns
    if selection.scene.stage.attention == "cross" or (rows[0] in columns and rows[-1] in columns):
        return selection
    strongest = rows[
        int(selection.attention.weights[selection.scene.place.head, selection.query, rows].argmax())
    ]
    return replace(selection, columns=rows, key=selection.key if selection.scene.view.tour.key else strongest)


def shaded(axis: Axis, weights: Sequence[float], numbered: Container[int] = ()) -> list[Chip]:
    heaviest = max(range(len(axis.labels) - 1), key=weights.__getitem__, default=0)  # the page scrolls to it
    return [
        Chip(
            label,
            axis.colour_of(n),
            strength=weights[n] ** 0.5,  # so that the small weights of a long passage still show
            marked=n == axis.marked,
            below=number(weights[n]) if n in numbered else "",
            link=axis.links[n],
            kind="in-view" * (n == heaviest),
            ink=INK if axis.colour_of(n) == axis.colour or weights[n] > FAINT else axis.colour_of(n),
            key=axis.keys[n],
        )
        for n, label in enumerate(axis.labels)
    ]


def _cell_arithmetic(
    scene: StageScene, attention: AttentionTrace[Array], queries: Axis, keys: Axis, query: int, key: int
) -> Worked:
    head = scene.place.head
    scores = attention.products[head, query].astype(float)
    product = arithmetic.dot_product(
        attention.queries[head, query], attention.keys[head, key], float(scores[key])
    )
    lines = [worked.dot(scene, "product", product, scene.config.d_head)]
    if attention.divisor != 1:
        scaled = Step(operator.truediv, (float(scores[key]), attention.divisor), fewest_digits=2)
        lines.append(worked.Line(scene.say("worked.scale"), "{} ÷ {}", scaled))
        scores = scores / attention.divisor
    if attention.position_bias is not None:
        bias = attention.position_bias[head, query]
        lines.append(
            worked.Line(
                scene.say("worked.bias"),
                "{} + {}",
                Step(operator.add, (float(scores[key]), float(bias[key]))),
            )
        )
        scores = scores + bias

    hidden = np.isinf(attention.masked_scores[head, query])
    scores, label = np.where(hidden, -math.inf, scores), scene.say("worked.softmax")
    if hidden[key]:
        written = worked.written(lines, 2)
        written.append((scene.say("worked.mask"), f"{written[-1][1].rpartition('= ')[2]} → −∞"))
        written += worked.through_softmax([], label, scores, key)
    else:
        written = worked.through_softmax(lines, label, scores, key)
    menus = [
        Menu(
            scene.say(f"label.{name}"),
            [Link(label, axis.links[n], n == chosen) for n, label in enumerate(axis.labels)],
        )
        for name, axis, chosen in (("query", queries, query), ("key", keys, key))
    ]
    title = scene.say("worked.cell", query=queries.labels[query], key=keys.labels[key])
    return Worked(title, written, link(key=key + 1), bool(scene.view.tour.key), menus)
