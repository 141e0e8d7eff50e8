"""What the browser tests share: a visitor, the browser engines, and their data."""
