"""Where the visitor is, and where each link leads: the view in the URL, the stages and the tour."""
