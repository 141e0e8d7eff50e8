"""The lesson in a browser: Python under Pyodide, in a worker behind the page. `exports/site/` packs it."""
