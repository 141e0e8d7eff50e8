"""What the experiments share: their record, runs beside the one on screen, and ways to compare them."""
