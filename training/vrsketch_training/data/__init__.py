"""Data sets, and the examples that are made from them."""
