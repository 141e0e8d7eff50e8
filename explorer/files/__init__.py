"""Reading and writing users' files, and finding our own."""
