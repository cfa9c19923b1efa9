"""Moving the drawing plane without leaving Draw Mode: by its arrows, the wheel or a number."""

import math
from functools import partial
from typing import Any

import bpy
from bpy.props import FloatProperty, IntProperty
from bpy.types import Context, GizmoGroup, Header, Operator, SpaceView3D
from mathutils import Matrix, Vector

from ..scene.pencil import active_pencil, drawn_sketch
from ..scene.plane import axis_of, depth_along, facing, has_plane, plane_axis, plane_normal, set_depth, view_name
from ..stubs import attach, untyped
from .overlay import square

# A click of the wheel moves the plane by a round length near this share of the view's distance.
WHEEL_STEP = 0.02
# Blender's own colors for X, Y and Z.
AXIS_COLORS = ((1, 0.2, 0.32), (0.55, 0.86, 0), (0.16, 0.56, 1))
# Where the arrows stand on the plane's square: at its rim, where they take no click that was meant to draw.
CORNER = Vector((-1.05, -0.95, 0))


def _can_move(context: Context) -> bool:
    return bool(drawn_sketch(context)) and has_plane(context)


def _axis_depth(axis: int) -> float:
    sketch = active_pencil(bpy.context)
    return depth_along(bpy.context, sketch, axis_of(sketch, axis))


def _set_axis_depth(axis: int, depth: float) -> None:
    sketch = active_pencil(bpy.context)
    set_depth(bpy.context, sketch, axis_of(sketch, axis), depth)


class VRSKETCH_GGT_plane(GizmoGroup):
    """An arrow on the plane. Seen square on it would be a dot, so then the other two planes have theirs."""

    bl_label = "Drawing Plane"
    bl_space_type = "VIEW_3D"
    bl_region_type = "WINDOW"
    bl_options = {"3D", "PERSISTENT"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return _can_move(context) and untyped(context.space_data).overlay.show_overlays

    def setup(self, context: Context) -> None:
        for axis, color in enumerate(AXIS_COLORS):
            arrow = untyped(self.gizmos.new("GIZMO_GT_arrow_3d"))
            arrow.target_set_handler("offset", get=partial(_axis_depth, axis), set=partial(_set_axis_depth, axis))
            arrow.color, arrow.alpha, arrow.color_highlight, arrow.alpha_highlight = color, 0.9, (1, 1, 1), 1
            arrow.line_width, arrow.scale_basis, arrow.use_draw_modal = 3, 0.7, True

    def draw_prepare(self, context: Context) -> None:
        sketch, view = active_pencil(context), context.region_data
        normal, place = plane_axis(context, sketch, view), square(context, sketch, view)
        for axis, arrow in enumerate(self.gizmos):
            arrow.hide = normal is None or (axis == normal) == bool(view_name(sketch, view))
            direction, at = axis_of(sketch, axis), place @ CORNER
            # The arrow adds its own offset along the axis.
            at -= direction * (at - sketch.matrix_world.translation).dot(direction)
            arrow.matrix_basis = Matrix.LocRotScale(at, direction.to_track_quat("Z", "Y"), None)


class VRSKETCH_OT_move_plane(Operator):
    """Move the drawing plane towards you or away"""

    bl_idname = "vrsketch.move_plane"
    bl_label = "Move Drawing Plane"
    bl_options = {"INTERNAL"}

    steps: IntProperty(name="Steps")

    @classmethod
    def poll(cls, context: Context) -> bool:
        return _can_move(context) and context.region_data is not None

    def execute(self, context: Context) -> set[str]:
        sketch, view = active_pencil(context), context.region_data
        normal, step = plane_normal(context, sketch, view), _round_length(WHEEL_STEP * view.view_distance)
        away = -self.steps * math.copysign(1, normal.dot(facing(view)))
        # Whole steps, so that the plane finds the centre again.
        set_depth(context, sketch, normal, (round(depth_along(context, sketch, normal) / step) + away) * step)
        context.area.tag_redraw()
        return {"FINISHED"}


def _round_length(length: float) -> float:
    decade = 10 ** math.floor(math.log10(max(length, 1e-9)))
    return min((decade * factor for factor in (1, 2, 5, 10)), key=lambda round_: abs(round_ - length))


def _normal_here(context: Context) -> Vector | None:
    sketch, space = active_pencil(context), context.space_data
    return plane_normal(context, sketch, space.region_3d) if sketch and isinstance(space, SpaceView3D) else None


def _get_depth(_: Any) -> float:
    normal = _normal_here(bpy.context)
    return depth_along(bpy.context, active_pencil(bpy.context), normal) if normal else 0


def _set_depth(_: Any, depth: float) -> None:
    if normal := _normal_here(bpy.context):
        set_depth(bpy.context, active_pencil(bpy.context), normal, depth)


def _hint(header: Header, context: Context) -> None:
    if _can_move(context):
        row = header.layout.row(align=True)
        row.label(text="", icon="EVENT_CTRL")
        row.separator(factor=2)
        row.label(text="Move Drawing Plane", icon="MOUSE_MMB_SCROLL")


CLASSES = (VRSKETCH_GGT_plane, VRSKETCH_OT_move_plane)
_keys: list[Any] = []


def register() -> None:
    attach(
        bpy.types.WindowManager,
        "vrsketch_depth",
        FloatProperty,
        name="Depth",
        description="Draw this far from the sketch's center. Ctrl and the wheel, or the arrows, move the plane too",
        subtype="DISTANCE",
        step=1,
        get=_get_depth,
        set=_set_depth,
    )
    untyped(bpy.types).STATUSBAR_HT_header.prepend(_hint)
    # Without a window there is none.
    if config := bpy.context.window_manager.keyconfigs.addon:
        keymap = untyped(config.keymaps.new(name="3D View", space_type="VIEW_3D"))
        for wheel, steps in (("WHEELUPMOUSE", 1), ("WHEELDOWNMOUSE", -1)):
            item = keymap.keymap_items.new(VRSKETCH_OT_move_plane.bl_idname, wheel, "PRESS", ctrl=True)
            item.properties.steps = steps
            _keys.append((keymap, item))


def unregister() -> None:
    while _keys:
        keymap, item = _keys.pop()
        keymap.keymap_items.remove(item)
    untyped(bpy.types).STATUSBAR_HT_header.remove(_hint)
    del untyped(bpy.types.WindowManager).vrsketch_depth
