"""Thumbnails of the other shapes that a sketch allows."""
