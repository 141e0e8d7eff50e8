"""Making and scoring a checkpoint from sentence pairs. The app never imports this package."""
