"""Numbers and labels become pictures: Plotly charts, and SVG drawings for diagrams and token chips."""
