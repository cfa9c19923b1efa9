"""The buttons above the off hand. Touching one and pulling the trigger needs no more than every controller has."""

import math

from mathutils import Matrix

from .state import state

# A button's size in metres.
WIDTH = 0.062
HEIGHT = 0.036
# In metres: a tip this near to the palette's plane touches it.
DEPTH = 0.03
EDITS = ("Add", "Cut", "Reshape")
ROWS = (("Undo", "Erase", "Recenter"), ("Mirror", "Live", "Save Pair"), ("Generate", "Next", "Keep"), EDITS)
# A block beside those, for the next strokes. Names in lower case are roles.
PEN_ROWS = (("Thinner", "Thicker"), ("revolve", "cut"), ("inflate", "extrude"), ("shape", "tube"))
# In buttons from the hand: where each block's first column is.
CENTRES = {
    name: ((first + x) * WIDTH, y * HEIGHT)
    for first, rows in ((-2.1, ROWS), (1.1, PEN_ROWS))
    for y, row in enumerate(rows)
    for x, name in enumerate(row)
}
FROM_HAND = Matrix.Translation((0, 0.06, -0.02)) @ Matrix.Rotation(math.radians(-30), 4, "X")


def matrix() -> Matrix:
    return state.poses[1 - state.main_hand] @ FROM_HAND


def touched() -> str | None:
    tip = matrix().inverted_safe() @ state.poses[state.main_hand].translation
    near = (name for name, (u, v) in CENTRES.items() if abs(tip.x - u) <= WIDTH / 2 and abs(tip.y - v) <= HEIGHT / 2)
    return next(near, None) if abs(tip.z) < DEPTH else None
