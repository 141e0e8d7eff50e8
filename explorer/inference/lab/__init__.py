"""The toy models of the lab, as the lesson sees them. `training/lab/` trains them."""
