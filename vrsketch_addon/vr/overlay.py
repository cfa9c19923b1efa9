"""What the headset shows of ours: the growing stroke, the palette and the labels.

Never use `bpy.context` here. Before Blender 5.2 it is null in this handler, and using it crashes.
"""

from functools import cache
from typing import Any, cast

import blf
import gpu
from gpu_extras.batch import batch_for_shader
from mathutils import Matrix

from ..stubs import own_matrix
from . import palette
from .state import state

INK, WHITE = (1, 0.55, 0.15, 1), (1, 1, 1, 1)
PLAIN, LIT, TOUCHED = (0.12, 0.12, 0.14, 1), (0.2, 0.35, 0.65, 1), (0.75, 0.4, 0.1, 1)
FONT_SIZE, METRES_PER_PIXEL = 40, 0.00027


def draw() -> None:
    if len(state.stroke) > 1:
        shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
        shader.bind()
        shader.uniform_float("viewportSize", cast(Any, gpu.state.viewport_get())[2:])
        shader.uniform_float("lineWidth", 4.0)
        shader.uniform_float("color", INK)
        batch_for_shader(shader, "LINE_STRIP", {"pos": cast(Any, state.stroke)}).draw(shader)
    touched = palette.touched()
    with own_matrix():
        gpu.matrix.multiply_matrix(palette.matrix())
        for name, centre in palette.CENTRES.items():
            color = TOUCHED if name == touched else LIT if name in state.lit else PLAIN
            _rectangle(centre, (palette.WIDTH * 0.95, palette.HEIGHT * 0.92), color)
        labels = [(name, *centre) for name, centre in palette.CENTRES.items()]
        top = len(palette.ROWS) * palette.HEIGHT
        labels += [(state.status, 0, top - 0.2 * palette.HEIGHT), (state.message, 0, top + 0.3 * palette.HEIGHT)]
        _labels([*labels, ("Trigger: Teleport    A/X: Undo", 0, -0.8 * palette.HEIGHT)])
    with own_matrix():
        gpu.matrix.multiply_matrix(state.poses[state.main_hand] @ Matrix.Rotation(-0.5, 4, "X"))
        _rectangle((0, 0), (0.006, 0.006), WHITE if state.erasing else INK)
        if not state.stroke and not touched:
            _labels([(f"Trigger: {'Erase' if state.erasing else 'Draw'}    A/X: Generate", 0, -0.03)])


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
