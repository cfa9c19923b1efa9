"""Showing the drawing plane, its guide lines, and the names of the views that were read."""

from typing import Any

import blf
import bpy
import gpu
from bpy.types import Context, Object, RegionView3D
from bpy_extras.view3d_utils import location_3d_to_region_2d
from gpu_extras.batch import batch_for_shader
from mathutils import Matrix, Vector

from ..scene.pencil import drawn_sketch
from ..scene.plane import VIEWS, axis_of, facing, frame_of, has_plane, plane_axis, plane_normal
from ..stubs import untyped
from . import state

# Half the side of the square that stands for the plane, as a share of the view's distance: it just fits the viewport.
HALF_SIDE = 0.36
FILL = (0.45, 0.65, 1, 0.02)
EDGE = (0.45, 0.65, 1, 0.6)
CENTRE_LINE = (1, 1, 1, 0.3)
GUIDE = (0.3, 0.95, 0.95, 0.5)
LABEL = (1, 0.85, 0.6, 1)
# In points, as the sidebar's text.
LABEL_SIZE = 12
# The cosine below which a view is too nearly edge-on for its label to point at anything.
LABELLED = 0.2


def square(context: Context, sketch: Object, view: RegionView3D) -> Matrix:
    """From a square between -1 and 1 to the part of the plane that is shown, which is in the middle of the view."""
    axis, normal = plane_axis(context, sketch, view), plane_normal(context, sketch, view)
    if axis is None:
        turn = normal.to_track_quat("Z", "Y").to_matrix()
    else:
        first, second = (axis_of(sketch, other) for other in range(3) if other != axis)
        turn = Matrix([first[:], second[:], normal[:]]).transposed()
    middle = view.view_location + normal * (context.scene.cursor.location - view.view_location).dot(normal)
    return Matrix.Translation(middle) @ (turn * (HALF_SIDE * view.view_distance)).to_4x4()


def _shown_sketch(context: Context) -> Object | None:
    return drawn_sketch(context) if untyped(context.space_data).overlay.show_overlays else None


def _draw_plane() -> None:
    context = bpy.context
    if not ((sketch := _shown_sketch(context)) and has_plane(context)):
        return
    place = square(context, sketch, context.region_data)
    corners = [place @ Vector((x, y, 0)) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
    gpu.state.blend_set("ALPHA")
    # The shape hides what is behind it, which shows where the plane cuts it.
    gpu.state.depth_test_set("LESS_EQUAL")
    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    shader.uniform_float("color", FILL)
    batch_for_shader(shader, "TRIS", {"pos": untyped([corners[i] for i in (0, 1, 2, 0, 2, 3)])}).draw(shader)
    _draw_lines([corners[i] for i in (0, 1, 1, 2, 2, 3, 3, 0)], EDGE)
    gpu.state.depth_test_set("NONE")
    if (normal := plane_axis(context, sketch, context.region_data)) is not None:
        axes = [axis for axis in range(3) if axis != normal]
        cursor = frame_of(sketch).inverted() @ context.scene.cursor.location
        guides = state.outlook.guides[normal] if state.outlook.sketch == sketch.session_uid else []
        # The other two planes are seen edge-on, as lines.
        others = [(axis, cursor[axis]) for axis in axes]
        for levels, color in (([(axes[0], 0.0)], CENTRE_LINE), (others, EDGE), (guides, GUIDE)):
            _draw_lines([end for level in levels for end in _across(place, sketch, axes, *level)], color)
    gpu.state.blend_set("NONE")


def _across(place: Matrix, sketch: Object, axes: list[int], axis: int, level: float) -> list[Vector]:
    """The ends of the line in the square that is at this level of one of the sketch's axes."""
    at = (place.inverted_safe() @ (sketch.matrix_world.translation + axis_of(sketch, axis) * level))[axes.index(axis)]
    return [place @ Vector((at, end, 0) if axis == axes[0] else (end, at, 0)) for end in (-1, 1)]


def _draw_lines(ends: list[Vector], color: tuple[float, ...]) -> None:
    shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
    shader.bind()
    shader.uniform_float("viewportSize", untyped(gpu.state).viewport_get()[2:])
    shader.uniform_float("lineWidth", bpy.context.preferences.system.pixel_size)
    shader.uniform_float("color", color)
    if ends:
        batch_for_shader(shader, "LINES", {"pos": untyped(ends)}).draw(shader)


def _draw_labels() -> None:
    context = bpy.context
    if not ((sketch := _shown_sketch(context)) and state.outlook.sketch == sketch.session_uid):
        return
    size = LABEL_SIZE * context.preferences.system.ui_scale
    blf.size(0, size)
    blf.color(0, *LABEL)
    for axis, point in state.outlook.views.items():
        at = location_3d_to_region_2d(context.region, context.region_data, point)
        if at and abs(facing(context.region_data)[axis]) > LABELLED:
            blf.position(0, at.x + size, at.y, 0)
            blf.draw(0, f"{list(VIEWS)[axis].title()} View")


_handlers: list[Any] = []


def register() -> None:
    add = untyped(bpy.types.SpaceView3D).draw_handler_add
    _handlers[:] = add(_draw_plane, (), "WINDOW", "POST_VIEW"), add(_draw_labels, (), "WINDOW", "POST_PIXEL")


def unregister() -> None:
    for handler in _handlers:
        bpy.types.SpaceView3D.draw_handler_remove(handler, "WINDOW")
