"""How the time of an edit grows with the mesh."""

import time

import numpy as np
from manifold3d import Manifold

from vrsketch import Options, Sketch
from vrsketch.edits.edit import make_patch
from vrsketch.geometry.arrays import Array
from vrsketch.geometry.booleans import to_mesh
from vrsketch.models.base import Model

FACE_COUNTS = (100_000, 500_000, 2_000_000)
REPEATS = 3


def time_edits(model: Model) -> dict[str, dict[str, float]]:
    """Median CPU seconds on a ball, from the mesh in memory to the edited one."""
    table: dict[str, dict[str, float]] = {}
    for count in FACE_COUNTS:
        ball = to_mesh(Manifold.sphere(1, round(np.sqrt(2 * count))))
        for name, (mode, strokes) in _edits().items():
            times = []
            for _ in range(REPEATS):
                start = time.process_time()
                make_patch(lambda: model, ball, Sketch.from_strokes(strokes), mode, Options())[0].applied(ball)
                times.append(time.process_time() - start)
            table.setdefault(name, {})[f"{count:,}"] = float(np.median(times))
    return table


def _edits() -> dict[str, tuple[str, list[Array]]]:
    along = np.linspace(0, 1, 40)
    cos, sin, flat = np.cos(2 * np.pi * along), np.sin(2 * np.pi * along), 0 * along
    circles = [
        0.3 * np.stack(axes, axis=1) + (0, 0, 1.05) for axes in ((cos, sin, flat), (cos, flat, sin), (flat, cos, sin))
    ]
    return {
        "add a line": ("add", [np.c_[0.3 * along**2, flat, 1 + 0.8 * along]]),
        "add a volume": ("add", circles),
        "cut a hole": ("cut", circles[:1]),
        "cut a volume": ("cut", circles),
        "reshape by a line": ("reshape", [np.c_[along - 0.5, flat, 0.87 + 1.6 * along * (1 - along)]]),
        "reshape by a volume": ("reshape", circles),
    }
