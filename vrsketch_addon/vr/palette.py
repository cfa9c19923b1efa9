"""The buttons above the off hand. Touching one and pulling the trigger needs no more than every controller has."""

import math

from mathutils import Matrix

from .state import state

# In metres, in the palette's own plane.
WIDTH, HEIGHT, DEPTH = 0.062, 0.036, 0.03
EDITS = ("Add", "Cut", "Reshape")
ROWS = (("Undo", "Erase", "Recenter"), ("Mirror", "Live", "Save Pair"), ("Generate", "Next", "Keep"), EDITS)
CENTRES = {name: ((x - 1) * WIDTH, y * HEIGHT) for y, row in enumerate(ROWS) for x, name in enumerate(row)}
FROM_HAND = Matrix.Translation((0, 0.06, -0.02)) @ Matrix.Rotation(math.radians(-30), 4, "X")


def matrix() -> Matrix:
    return state.poses[1 - state.main_hand] @ FROM_HAND


def touched() -> str | None:
    tip = matrix().inverted_safe() @ state.poses[state.main_hand].translation
    near = (name for name, (u, v) in CENTRES.items() if abs(tip.x - u) <= WIDTH / 2 and abs(tip.y - v) <= HEIGHT / 2)
    return next(near, None) if abs(tip.z) < DEPTH else None
