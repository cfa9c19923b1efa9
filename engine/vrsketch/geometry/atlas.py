"""Packing the islands of a UV map."""

import numpy as np

from .arrays import Array

# As a share of the map's side: the gap between islands, which is 4 pixels of a 1024 texture.
GAP = 0.004
# Shelves of these widths are tried, as multiples of the side of a square with the islands' area.
WIDTHS = (1.0, 1.08, 1.16, 1.25, 1.4)


def packed(sizes: Array) -> tuple[Array, float]:
    """The lower corners of boxes of these (k, 2) sizes in the unit square, and the scale that they have there."""
    gap = GAP * max(np.sqrt(sizes.prod(axis=1).sum()) * WIDTHS[-1], sizes.max(), 1e-30)
    sizes = sizes + gap
    side = np.sqrt(sizes.prod(axis=1).sum())
    tries = (_shelved(sizes, max(side * share, sizes[:, 0].max())) for share in WIDTHS)
    corners = min(tries, key=lambda corners: (corners + sizes).max())
    scale = 1 / (corners + sizes).max()
    return (corners + gap / 2) * scale, float(scale)


def _shelved(sizes: Array, width: float) -> Array:
    """The tallest first, each on the first shelf that has room."""
    corners, shelves, top = np.zeros_like(sizes), list[list[float]](), 0.0
    order = np.argsort(-sizes[:, 1], kind="stable")
    for box, (wide, tall) in zip(order.tolist(), sizes[order].tolist(), strict=True):
        shelf = next((shelf for shelf in shelves if shelf[0] + wide <= width), None)
        if shelf is None:
            shelves.append(shelf := [0.0, top])
            top += tall
        corners[box] = shelf
        shelf[0] += wide
    return corners
