"""What `explorer.run` and `explorer.learn` take and return."""
