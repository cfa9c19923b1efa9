"""Connected groups. SciPy finds them too, but takes three times as long, and Blender does not have it."""

import numpy as np

from .arrays import Array


def components(start: Array, end: Array, count: int) -> Array:
    """The group of each of `count` things that these links join. Groups are numbered in order of appearance."""
    root = np.arange(count)
    while len(start):
        # Each link hangs its later root under its earlier one. Then all things point straight at their roots again.
        np.minimum.at(root, np.maximum(start, end), np.minimum(start, end, dtype=root.dtype))
        while not np.array_equal(above := root.take(root), root):
            root = above
        start, end = root.take(start), root.take(end)
        apart = np.flatnonzero(start != end)
        start, end = start.take(apart), end.take(apart)
    return np.asarray(np.cumsum(root == np.arange(count)) - 1).take(root)
