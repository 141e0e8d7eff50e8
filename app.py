"""Start with `streamlit run app.py`. Options follow two dashes: `streamlit run app.py -- --model M`."""

import sys

import streamlit as st

from explorer.ui.addresses import is_loopback
from explorer.ui.host import Host
from explorer.ui.page import show_page
from explorer.ui.settings import Settings

on_network = not is_loopback(st.get_option("server.address") or "")
host = Host(Settings.from_arguments(sys.argv[1:], on_network))
app = st.App(show_page, routes=host.routes, middleware=host.middleware, lifespan=host.lifespan)
