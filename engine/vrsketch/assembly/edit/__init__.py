"""Resizing a program, with a mesh bound to it."""
