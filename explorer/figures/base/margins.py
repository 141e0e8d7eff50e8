"""Room for labels, worked out beforehand. Plotly's own `automargin` draws each chart three times."""

import html
import re
from itertools import pairwise

from explorer.figures.base.style import GREY, SMALL_SIZE, Display, Json, text_width, tint

EDGE, AXIS_TITLE, PANEL_TITLE, COLOUR_BAR, LEGEND_ROW, NUMBERS = 8, 28, 30, 68, 26, 44
MOST_LINES = 4  # of a label that is written downwards
JAPANESE = re.compile("[ぁ-ヿ一-鿿]")
LONG_VOWEL = "<span style=\"font-feature-settings:'vert'\">ー</span>"  # as it is written downwards


def fit_margins(layout: Json, traces: list[Json], display: Display) -> None:
    """Sets the margins, and the angle of crowded labels. Sizes here are at scale 1."""
    axes = [
        (name[0], axis) for name, axis in layout.items() if name[1:5] == "axis" and axis.get("visible", True)
    ]
    left = max(
        (_beside(axis, display) for side, axis in axes if side == "y" and _is_leftmost(layout, axis)),
        default=0,
    )
    has_colour_bar = any(
        trace.get("showscale") and "orientation" not in trace["colorbar"] for trace in traces
    )
    left, right = min(left + EDGE, 0.5 * display.width), float(COLOUR_BAR if has_colour_bar else EDGE)

    top, bottom = float(PANEL_TITLE), float(EDGE)
    width = display.width - left - right
    if layout["showlegend"]:
        listed = [trace for trace in traces if trace.get("showlegend", True)]
        names = [text_width(html.unescape(trace["name"]), SMALL_SIZE) + 50 for trace in listed]
        top = EDGE + LEGEND_ROW * (1 if sum(names) < width else len(names))
        if max(names, default=0) > width:  # it then starts above the row labels
            layout["legend"]["x"] = -left / width
    for axis in (axis for side, axis in axes if side == "x"):
        _shrink_title(axis, left, width, display)
        depth = _turn_labels(axis, width, display) + _title(axis) + EDGE
        if axis.get("side") == "top":
            top = max(top, depth)
            right = max(right, _overhang(axis, width, display))
        elif layout[f"yaxis{axis['anchor'][1:]}"]["domain"][0] < 0.01:
            bottom = max(bottom, depth)
    sizes = {"l": left, "r": right, "t": top, "b": bottom}
    layout["margin"] = {side: round(size * display.scale) for side, size in sizes.items()} | {
        "autoexpand": False
    }


def stack(layout: Json, panels: list[tuple[Json, Json]], height: int, display: Display) -> None:
    """Spreads pairs of axes down a phone, each clear of the labels above it. Call it after `fit_margins`."""
    margin = layout["margin"]
    width, inner = display.width - margin["l"] - margin["r"], height - margin["t"] - margin["b"]
    gaps = [
        (_turn_labels(x, width, display) + _title(x) + PANEL_TITLE + EDGE) / inner for x, _ in panels[:-1]
    ]
    size, top = max(1 - sum(gaps), 0.1) / len(panels), 1.0
    for (_, y), gap in zip(panels, [*gaps, 0], strict=True):
        y["domain"] = [max(0, top - size), max(size, top)]
        top -= size + gap


def _shrink_title(axis: Json, left: float, width: float, display: Display) -> None:
    """A title is centred on its axis, and must end within the picture."""
    if _title(axis):
        title, middle = axis["title"], left + width * sum(axis["domain"]) / 2
        room = 2 * min(middle, display.width - middle)
        fitting = int(display.scale * room / text_width(html.unescape(title["text"]), 1))
        title["font"]["size"] = min(title["font"]["size"], fitting)


def _overhang(axis: Json, width: float, display: Display) -> float:
    """How far slanted labels above a chart reach beyond its right edge."""
    if axis.get("tickangle") != -45:
        return 0
    (start, end), (low, high) = axis["domain"], axis["range"]
    feet = (width * (start + (end - start) * (tick - low) / (high - low)) for tick in axis["tickvals"])
    reaches = (0.72 * (label + _size(axis, display)) for label in _label_widths(axis, display))
    return max(foot + reach for foot, reach in zip(feet, reaches, strict=True)) - width


def _is_leftmost(layout: Json, axis: Json) -> bool:
    return bool(layout[f"xaxis{axis['anchor'][1:]}"]["domain"][0] == 0)


def _title(axis: Json) -> float:
    return AXIS_TITLE if axis.get("title", {}).get("text") else 0


def _size(axis: Json, display: Display) -> float:
    return float(axis["tickfont"]["size"] / display.scale) if "tickfont" in axis else SMALL_SIZE


def _label_widths(axis: Json, display: Display) -> list[float]:
    return [
        max(
            text_width(html.unescape(re.sub("<[^>]*>", "", line)), _size(axis, display))
            for line in text.split("<br>")
        )
        for text in axis.get("ticktext", ())
    ]


def _beside(axis: Json, display: Display) -> float:
    if not axis.get("showticklabels", True):
        return _title(axis)
    return max(_label_widths(axis, display), default=NUMBERS - 12) + 12 + _title(axis)


def _turn_labels(axis: Json, width: float, display: Display) -> float:
    """Turns labels that would touch, or writes Japanese ones downwards. Returns the depth that they need."""
    if not axis.get("showticklabels", True):
        return 0
    widths, size = _label_widths(axis, display), _size(axis, display)
    axis["tickangle"] = 0
    if len(widths) > 1:
        (start, end), (low, high), (first, second, *_) = axis["domain"], axis["range"], axis["tickvals"]
        pitch = width * (end - start) / (high - low) * (second - first)
        touch = any(a + b > 2 * pitch - 3 for a, b in pairwise(widths))
        if touch and any(map(JAPANESE.search, axis["ticktext"])):
            axis["ticktext"] = [
                _downwards(text)
                if JAPANESE.search(text) or (wide > 1.7 * pitch and "&lt;" not in text)
                else text
                for text, wide in zip(axis["ticktext"], widths, strict=True)
            ]
        elif any(a + b > 2 * pitch for a, b in pairwise(widths)):
            axis["tickangle"] = -45 if pitch > 1.7 * size else -90
            return (0.72 * (max(widths) + size) if axis["tickangle"] == -45 else max(widths)) + 8
    lines = 1 + max((text.count("<br>") for text in axis.get("ticktext", ())), default=0)
    if lines > 1:  # rules between the labels, or the eye reads across them
        between = [(a + b) / 2 for a, b in pairwise(axis["tickvals"])]
        rule = {
            "ticks": "outside",
            "ticklen": 1.3 * size * lines * display.scale,
            "tickcolor": tint(GREY, 0.35),
        }
        axis["minor"] = {"tickmode": "array", "tickvals": between} | rule
    return 1.3 * size * lines + 6


def _downwards(markup: str) -> str:
    """Returns the label with a line for each character. A long one is cut, to leave the rows room."""
    if "<br>" in markup:
        return markup
    parts = re.findall(
        r"<[^>]*>|&[^;]*;|[^\s\[\]]", markup
    )  # tags, and characters; [MASK] loses its brackets
    places = [n for n, part in enumerate(parts) if not part.startswith("<")]
    lines = [f"<br>{part}" if n in places[1:] else part for n, part in enumerate(parts)]
    if len(places) > MOST_LINES:
        lines[places[MOST_LINES - 1] : places[-1] + 1] = ["<br>⋮"]
    return "".join(lines).replace("ー", LONG_VOWEL)
