"""Pictures that stand alone: in a light or dark notebook, in its HTML export, or on someone's own page."""

import json
import textwrap
import uuid
from dataclasses import dataclass
from typing import Any, ClassVar

import plotly.graph_objects as go
from plotly.offline import get_plotlyjs, get_plotlyjs_version

from explorer.figures.base.chart import Chart, literal
from explorer.figures.base.drawing import Drawing
from explorer.figures.base.style import MARK, PAPER
from explorer.page.markup import templates

MARK_LINE = 22  # pixels


class ShownChart(go.Figure):  # type: ignore[misc]
    """Plotly's own display needs nbformat, and leaves an exported notebook blank."""

    _library_sent: ClassVar[bool] = False

    def _ipython_display_(self) -> None:
        from IPython.display import display

        display(self._repr_mimebundle_(), raw=True)

    def _repr_mimebundle_(self, *_: object, **__: object) -> dict[str, Any]:
        """Return what a notebook displays. The library is 5 MB, so only a kernel's first chart carries it."""
        spec = json.loads(self.to_json())
        library, ShownChart._library_sent = "" if ShownChart._library_sent else get_plotlyjs(), True
        html = templates("en").get_template("notebook_chart.html")
        return {
            "application/vnd.plotly.v1+json": spec,
            "text/html": html.render(
                id=uuid.uuid4().hex, spec=spec, library=library, version=get_plotlyjs_version()
            ),
        }


@dataclass(frozen=True, repr=False)
class ShownDrawing:
    svg: str

    def _repr_svg_(self) -> str:
        return self.svg


def shown(picture: Chart | Drawing, mark: str) -> ShownChart | ShownDrawing:
    """Return the picture on white paper, since its ink is dark, with a changed run's `mark` on it."""
    if isinstance(picture, Drawing):
        picture.paragraph(picture.height, mark, 15, MARK, bold=True)
        picture.background = PAPER
        return ShownDrawing(picture.svg)
    spec = picture.spec()
    layout = spec["layout"] | {"paper_bgcolor": PAPER, "plot_bgcolor": PAPER}
    if lines := textwrap.wrap(mark, 80 if mark.isascii() else 44):
        room = {"t": layout["margin"]["t"] + MARK_LINE * len(lines) + 8}
        place = {"x": 0, "y": 1, "yanchor": "top", "pad": {"l": 8, "t": MARK_LINE if lines[1:] else 8}}
        title = {"text": "<br>".join(map(literal, lines)), "font": {"color": MARK, "size": 15}, **place}
        layout |= {"title": title, "margin": layout["margin"] | room}
    return ShownChart(spec | {"layout": layout}, _validate=False)
