"""Start with `streamlit run app.py`."""

from explorer.ui.page import show_page

show_page()
