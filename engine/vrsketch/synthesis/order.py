"""A drawing order for strokes, after "Order Matters", section 3.2."""

import numpy as np

from ..geometry.sketch import Sketch

# The paper's chance of passing over the nearest stroke.
SKIP_CHANCE = 0.1


def depth_first(sketch: Sketch, rng: np.random.Generator, reach: float = 0.15) -> Sketch:
    """Go on from where the pen is to the nearest stroke end, and at times to the second nearest.

    With no end within `reach`, go back to the latest end that has one, or else jump to the nearest.
    """
    count = len(sketch)
    tips = sketch.points[np.concatenate([sketch.starts, sketch.ends])]
    squares = (tips**2).sum(axis=1)
    distance = squares[:, None] + squares - 2 * tips @ tips.T
    entries: list[int] = []
    trail: list[int] = []
    entry = 0
    for skip in rng.random(count) < SKIP_CHANCE:
        pen = (entry + count) % (2 * count)
        entries.append(entry)
        trail += [entry, pen]
        distance[:, entry] = distance[:, pen] = np.inf
        while trail and distance[trail[-1]].min() > reach**2:
            trail.pop()
        row = distance[trail[-1] if trail else pen]
        entry = int(np.argsort(row)[1] if skip else row.argmin())
    order = np.array(entries)
    return sketch.take(order % count, reverse=order >= count)
