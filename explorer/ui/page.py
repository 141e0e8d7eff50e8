"""One Streamlit rerun: read the view, apply the visitor's action, and show the result.

The page is one component, `static/shell.js`, so that controls stay put between steps.
"""

import dataclasses
import sys
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import orjson
import streamlit as st

from explorer import web
from explorer.figures.style import Display
from explorer.lesson.request import asks_question
from explorer.lesson.view import TEXTS, View
from explorer.locales import LANGUAGES, say
from explorer.running import workshop
from explorer.ui import content, saving
from explorer.ui.server import server_for

LONGEST_URL = 30_000  # a longer one could not be loaded again
CHART = {"displayModeBar": False, "scrollZoom": False, "doubleClick": False, "showTips": False}


def show_page() -> None:
    st.set_page_config("Transformer Explorer", _static("icon.svg"), layout="wide")
    server = server_for(tuple(sys.argv[1:]))
    action = st.session_state.pop("action", {})
    view = _current_view(action)
    lang = (
        view.lang if view.lang in LANGUAGES else "ja" if (st.context.locale or "").startswith("ja") else "en"
    )
    display = st.session_state.get("display", Display())
    if action.get("download"):
        server.shelf.request_download(view)

    page_area, progress_area = st.container(key="page"), st.container(key="progress").empty()
    workshop.while_waiting.set(
        lambda done: done is None or progress_area.progress(done, say(lang, "ui.working"))
    )
    page = content.compose(server, view, lang, display)
    file = None
    if action.get("save") and page.scene and page.screen:
        page, file = saving.with_file(page, str(action["save"]))
    progress_area.empty()

    chart = page.screen.chart if page.screen else None
    draws_itself = bool(action.get("hasPlotly"))  # see static/chart.js
    with page_area:
        shell = st.components.v2.component(
            "shell", js=_static("*.js"), css=_static("*.css"), isolate_styles=False
        )
        data = {
            "regions": content.regions(page),
            "figure": chart.spec() | {"config": CHART} if chart and draws_itself else None,
            "query": urlencode(view.parameters()),
            "answered": st.session_state.get("answered"),
            "display": dataclasses.asdict(display),
            "flags": page.flags,
            "file": file,
        }
        # As bytes, because Streamlit would encode a dict twice, slowly.
        shell(key="shell", data=orjson.dumps(data), on_action_change=_remember_action)
        if chart and page.screen and not draws_itself:
            summary = page.screen.summary
            st.plotly_chart(
                chart.figure(), key="chart", theme=None, height="stretch", config=CHART, alt=summary
            )


def _remember_action() -> None:
    if isinstance(action := st.session_state["shell"].get("action"), dict):
        st.session_state["action"] = action
        st.session_state["answered"] = action.get("id")
        if isinstance(scale := action.get("scale"), int | float):
            st.session_state["display"] = Display(bool(action.get("narrow")), max(0.75, min(scale, 3)))


def _current_view(action: dict[str, Any]) -> View:
    """An action carries the view that it started from, so any server can answer it."""
    if "query" not in action:
        return View.read(
            {
                name: ",".join(st.query_params.get_all(name)) if name == "off" else st.query_params[name]
                for name in st.query_params
            }
        )
    before = View.from_query(str(action["query"]))
    view = _with_earlier_input(before, before.following(str(action.get("go", ""))))
    parameters = view.parameters()
    if (
        action.get("go")
        and parameters != st.query_params.to_dict()
        and len(urlencode(parameters)) < LONGEST_URL
    ):
        st.query_params.from_dict(parameters)
    return view


def _with_earlier_input(before: View, after: View) -> View:
    """Coming back to a task brings back what was typed there, and the model chosen."""
    left, entered = asks_question(before), asks_question(after)
    if left == entered:
        return after
    inputs = st.session_state.setdefault("inputs", {})
    inputs[left] = {name: value for name, value in before.parameters().items() if name in ("model", *TEXTS)}
    return View.read(inputs.get(entered, {}) | after.parameters())


@cache
def _static(pattern: str) -> str:
    return "\n".join(
        path.read_text(encoding="utf-8")
        for path in sorted((Path(web.__file__).parent / "static").glob(pattern))
    )
