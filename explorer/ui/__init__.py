"""The page. Only `page.py` speaks to Streamlit."""

from explorer.ui.page import show_page

__all__ = ["show_page"]
