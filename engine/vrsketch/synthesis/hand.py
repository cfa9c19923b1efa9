"""The errors of a hand that draws in the air."""

import numpy as np

from ..geometry.arrays import unit
from ..geometry.sketch import Sketch


def add_hand_error(sketch: Sketch, error: float, rng: np.random.Generator) -> Sketch:
    """Shift, bend and shake each stroke, and let its ends miss. `error` is the typical deviation on an axis.

    The points must be dense enough to bend. Short strokes stray less, as they do in real sketches.
    """
    owners, count = sketch.owners, len(sketch)
    size = error * np.clip(sketch.lengths, 0.25, 1.5)[:, None] ** 0.5
    offset = (rng.normal(0, 0.6, (count, 3)) * size)[owners]
    for frequency, amplitude in ((2.5, 0.9), (7.0, 0.45), (22.0, 0.15)):
        phase = rng.uniform(0, 2 * np.pi, (count, 3))[owners]
        pace = rng.uniform(0.6, 1.4, (count, 3))[owners] * frequency
        wave = np.sin((phase + pace * sketch.travel[:, None]).astype(np.float32))
        offset += (rng.normal(0, amplitude, (count, 3)) * size)[owners] * wave
    first = sketch.steps[np.minimum(sketch.starts + 1, sketch.ends)]
    for tips, outward in ((sketch.starts, -first), (sketch.ends, sketch.steps[sketch.ends])):
        offset[tips] += unit(outward) * np.abs(rng.normal(0, 1, (count, 1))) * size
    return sketch.moved(sketch.points + offset)
