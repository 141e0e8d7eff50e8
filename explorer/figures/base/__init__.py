"""What every picture is made of: a Plotly chart, an SVG drawing, a table, and their colours."""
