"""Start with `streamlit run app.py`."""

from explorer.ui import show_page

show_page()
