"""What the headset shows of ours: the growing stroke, the palette and the labels.

Never use `bpy.context` here. Before Blender 5.2 it is null in this handler, and using it crashes.
"""

from functools import cache
from typing import Any

import blf
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader
from mathutils import Matrix

from vrsketch.geometry.arrays import Array, unit

from ..roles import ROLES
from ..stubs import own_matrix, untyped
from . import palette
from .state import state

WHITE = (1, 1, 1, 1)
PLAIN = (0.12, 0.12, 0.14, 1)
LIT = (0.2, 0.35, 0.65, 1)
TOUCHED = (0.75, 0.4, 0.1, 1)
# Large, so that letters stay sharp when the palette is held close.
FONT_SIZE = 40
# So a label's letters are about a centimetre high.
METRES_PER_PIXEL = 0.00027


def draw() -> None:
    ink = (*ROLES[state.role].color, 1)
    if len(state.stroke) > 1:
        _ribbon(np.array(state.stroke, dtype=np.float32), state.radius, ink)
    touched = palette.touched()
    with own_matrix():
        gpu.matrix.multiply_matrix(palette.matrix())
        for name, centre in palette.CENTRES.items():
            color = TOUCHED if name == touched else LIT if name in state.lit else PLAIN
            _rectangle(centre, (palette.WIDTH * 0.95, palette.HEIGHT * 0.92), color)
            if name in ROLES:
                under = centre[0], centre[1] - 0.38 * palette.HEIGHT
                _rectangle(under, (palette.WIDTH * 0.95, palette.HEIGHT * 0.16), (*ROLES[name].color, 1))
        labels = [(name.title(), *centre) for name, centre in palette.CENTRES.items()]
        top = len(palette.ROWS) * palette.HEIGHT
        labels += [(state.status, 0, top - 0.2 * palette.HEIGHT), (state.message, 0, top + 0.3 * palette.HEIGHT)]
        _labels([*labels, ("Trigger: Teleport    A/X: Undo", 0, -0.8 * palette.HEIGHT)])
    with own_matrix():
        gpu.matrix.multiply_matrix(state.poses[state.main_hand] @ Matrix.Rotation(-0.5, 4, "X"))
        _rectangle((0, 0), (2 * state.radius / state.metre,) * 2, WHITE if state.erasing else ink)
        if not state.stroke and not touched:
            _labels([(f"Trigger: {'Erase' if state.erasing else 'Draw'}    A/X: Generate", 0, -0.03)])


def _ribbon(points: Array, radius: float, color: tuple[float, ...]) -> None:
    """A band that faces the eye, and so looks like a rod of this radius."""
    eye = np.array(untyped(gpu.matrix).get_model_view_matrix().inverted().translation)
    aside = radius * unit(np.cross(np.gradient(points, axis=0), points - eye))
    corners = np.stack([points - aside, points + aside], axis=1, dtype=np.float32).reshape(-1, 3)
    shader = _square()[0]
    shader.uniform_float("color", color)
    batch_for_shader(shader, "TRI_STRIP", {"pos": untyped(corners)}).draw(shader)


@cache
def _square() -> tuple[Any, Any]:
    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    corners = [(-0.5, -0.5, 0), (0.5, -0.5, 0), (-0.5, 0.5, 0), (0.5, 0.5, 0)]
    return shader, batch_for_shader(shader, "TRI_STRIP", {"pos": corners})


def _rectangle(centre: tuple[float, float], size: tuple[float, float], color: tuple[float, ...]) -> None:
    shader, batch = _square()
    with own_matrix():
        gpu.matrix.translate(centre)
        gpu.matrix.scale(size)
        shader.uniform_float("color", color)
        batch.draw(shader)


def _labels(labels: list[tuple[str, float, float]]) -> None:
    gpu.matrix.scale_uniform(METRES_PER_PIXEL)
    blf.size(0, FONT_SIZE)
    blf.color(0, *WHITE)
    for text, x, y in labels:
        blf.position(0, x / METRES_PER_PIXEL - blf.dimensions(0, text)[0] / 2, y / METRES_PER_PIXEL - FONT_SIZE / 3, 0)
        blf.draw(0, text)
