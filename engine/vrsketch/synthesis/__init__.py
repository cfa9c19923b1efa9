"""Synthetic sketches: choose among a shape's curves, put them in a drawing order, and add a hand's errors.

Lengths are in units where the shape's longest side is 2.
"""
