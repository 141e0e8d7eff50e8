"""A screen becomes HTML: the controls around it, the templates, and the browser's scripts and styles."""
