"""What a person draws with a mouse in their first minute."""

import numpy as np

TURN = np.linspace(0, 2 * np.pi, 49)


def ring(radius, z):
    return np.c_[radius * np.cos(TURN), radius * np.sin(TURN), np.full(len(TURN), z)]


def rectangle(x, y, z):
    return np.array([(-x, -y, z), (x, -y, z), (x, y, z), (-x, y, z), (-x, -y, z)], dtype=float)


def front(outline):
    return np.insert(np.asarray(outline, dtype=float), 1, 0, axis=1)


CORNERS = [(-1, -1), (1, -1), (1, 1), (-1, 1)]
BEAN = np.c_[np.cos(TURN), 0.75 * np.sin(TURN)] * (1 + 0.2 * np.cos(3 * TURN))[:, None]
PEAR = np.c_[np.cos(TURN) * (0.6 - 0.25 * np.sin(TURN)), np.sin(TURN)]
SKETCHES = {
    "outline": [front(BEAN)],
    "two outlines": [front(PEAR), front(PEAR)[:, [1, 0, 2]]],
    "rings": [ring(radius, z) for radius, z in ((0.4, 0), (0.62, 0.4), (0.6, 0.8), (0.35, 1.2), (0.22, 1.6), (0.3, 2))],
    "stick figure": [
        front(ring(0.2, 0)[:, :2] + (0, 1.8)),
        front([(0, 1.6), (0, 0.85)]),
        front([(-0.55, 1.0), (0, 1.45), (0.55, 1.1)]),
        front([(-0.35, 0), (0, 0.85), (0.35, 0)]),
    ],
    "box": [rectangle(1, 0.6, 0), rectangle(1, 0.6, 1), *([(x, 0.6 * y, 0), (x, 0.6 * y, 1)] for x, y in CORNERS)],
    "table": [rectangle(1, 0.6, 1), *([(0.9 * x, 0.5 * y, 1), (0.9 * x, 0.5 * y, 0)] for x, y in CORNERS)],
    "line": [[(0, 0, 0), (1, 0.5, 2)]],
}
