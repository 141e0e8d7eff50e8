"""Plotly charts, whose cells and bars answer the pointer."""
