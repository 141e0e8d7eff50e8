"""The hosts of the lesson: the Streamlit page, the notebook and the exported files."""
