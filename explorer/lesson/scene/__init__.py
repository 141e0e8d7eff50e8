"""What a screen is made from (a `Scene`), and what it holds (a `Screen`)."""
