"""What is taught, in what order, with which picture. `en.toml` and `ja.toml` hold every sentence."""
