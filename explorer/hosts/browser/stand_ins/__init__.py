"""Modules that the site installs under the names of two libraries, in their place."""
