"""The Streamlit script: one component, which stays put and fetches each screen from `routes.py`."""

import orjson
import streamlit as st

from explorer.page import assets


def show_page() -> None:
    st.set_page_config("Transformer Explorer", assets.text("icon.svg"), layout="wide")
    shell = st.components.v2.component(
        "shell", js=assets.text("scripts/start/streamlit.js"), css=assets.style_sheet(), isolate_styles=False
    )
    # As bytes, or Streamlit would import pandas to look for tables in it, which takes a second.
    shell(key="shell", data=orjson.dumps(assets.script_urls()))
