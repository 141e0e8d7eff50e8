"""What the browser gets: templates, scripts and styles."""
