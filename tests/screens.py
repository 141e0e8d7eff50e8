"""Reading a screen as a student would: what is written and drawn in its picture."""

import re
from html import unescape
from xml.etree import ElementTree

from explorer.lesson.navigation import tour
from tests.conftest import ROOT

PAIRS = [line.split("\t") for line in (ROOT / "tests/sentences.tsv").read_text("utf-8").splitlines()]
MARKUP = "a <b> & *c* $5 $6 :red[x] %{x} {y} =1+1 </script>"


def every_screen(show, **parameters):
    for stage, part in tour.every_stop(show(**parameters).scene.model):
        yield show(**{"stage": stage.name, "part": part} | parameters)


def writing(screen):
    """Every label and number that the picture prints."""
    found = [cell for row in screen.grid for cell in row]
    if screen.drawing:
        found += [node.text for node in ElementTree.fromstring(screen.drawing.svg).iter() if node.text]
    if screen.chart:
        layout = screen.chart.layout
        axes = [axis for name, axis in layout.items() if name[1:5] == "axis"]
        markup = [re.sub("<[^>]*>", "", text) for axis in axes for text in axis.get("ticktext", ())]
        markup += [axis.get("title", {}).get("text", "") for axis in axes]
        markup += [layout["legend"].get("title", {}).get("text", "")]
        markup += [note["text"] for note in layout["annotations"]]
        markup += [text for trace in screen.chart.traces for text in trace.get("text", ())]
        found += [unescape(re.sub("</?(b|br|sub|span)[^>]*>", " ", text)).strip() for text in markup]
    return found


def plotted(screen):
    """Every value that the chart shows as a colour, a length or a height."""

    def flat(values):
        return [x for value in values for x in (value if isinstance(value, list) else [value])]

    traces = screen.chart.traces if screen.chart else ()
    return [
        value
        for trace in traces
        for name in ("xy" if "z" not in trace else "z")
        for value in flat(trace.get(name, ()))
        if value is not None
    ]


def as_float(written):
    return float(written.replace("−", "-").replace(",", ""))
