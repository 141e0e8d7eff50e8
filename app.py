"""Start with `streamlit run app.py`. Options follow two dashes: `streamlit run app.py -- --model M`."""

import sys

import streamlit as st

from explorer.hosts.server.addresses import is_loopback
from explorer.hosts.server.app import Host
from explorer.hosts.server.settings import Settings
from explorer.hosts.server.streamlit_page import show_page

on_network = not is_loopback(st.get_option("server.address") or "")
host = Host(Settings.from_arguments(sys.argv[1:], on_network))
app = st.App(show_page, routes=host.routes, middleware=host.middleware, lifespan=host.lifespan)
