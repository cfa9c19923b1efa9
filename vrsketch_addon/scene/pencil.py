"""The Grease Pencil object that the user draws on: its drawing plane, its mirror and its snapping."""

from typing import Any

from bpy.types import Context, Modifier, Object
from mathutils import Euler, Vector

QUARTER = 1.5707963
# Each plane's lock axis, and the view that faces it.
PLANES: dict[str, Any] = {
    "FRONT": ("AXIS_Y", (QUARTER, 0, 0)),
    "SIDE": ("AXIS_X", (QUARTER, 0, QUARTER)),
    "TOP": ("AXIS_Z", (0, 0, 0)),
    "VIEW": ("VIEW", None),
    "SURFACE": ("VIEW", None),
}
RESAMPLE, SNAP = "Reference Spacing", "Reference Snap"


def snap_sketch(sketch: Object, reference: Object | None) -> None:
    """Modifiers do the snapping, so it applies to every tool and can be taken off again."""
    for name in (RESAMPLE, SNAP):
        if name in sketch.modifiers:
            sketch.modifiers.remove(sketch.modifiers[name])
    if reference:
        spacing = sketch.modifiers.new(RESAMPLE, "GREASE_PENCIL_SIMPLIFY")
        spacing.mode, spacing.length = "SAMPLE", max(reference.dimensions[:]) / 100
        snap = sketch.modifiers.new(SNAP, "GREASE_PENCIL_SHRINKWRAP")
        snap.target, snap.offset, snap.smooth_factor = reference, 0, 0


def snap_point(context: Context, point: Vector) -> Vector:
    reference = context.scene.vrsketch_reference
    if not (reference and reference.visible_get() and reference.data.polygons):
        return point
    found, nearest, _, _ = reference.closest_point_on_mesh(reference.matrix_world.inverted_safe() @ point)
    return reference.matrix_world @ nearest if found else point


def begin_sketch(context: Context) -> Object:
    """A new, empty sketch at the 3D cursor, selected."""
    from .drawing import new_pencil, select_only

    obj = new_pencil(context, "Sketch")
    obj.location = context.scene.cursor.location
    snap_sketch(obj, context.scene.vrsketch_reference)
    select_only(context, [obj])
    return obj


def current_plane(context: Context) -> str | None:
    tools = context.scene.tool_settings
    if tools.gpencil_stroke_placement_view3d == "SURFACE":
        return "SURFACE"
    return next((name for name, (axis, _) in PLANES.items() if axis == tools.gpencil_sculpt.lock_axis), None)


def set_plane(context: Context, plane: str) -> None:
    tools, (axis, rotation) = context.scene.tool_settings, PLANES[plane]
    tools.gpencil_stroke_placement_view3d = "SURFACE" if plane == "SURFACE" else "CURSOR"
    tools.gpencil_sculpt.lock_axis = axis
    if plane == "SURFACE":
        # Blender's default lifts strokes well off the surface, and the shape would grow to meet them.
        tools.gpencil_surface_offset = 0
    view = context.space_data
    if rotation and view and view.type == "VIEW_3D":
        view.region_3d.view_rotation, view.region_3d.view_perspective = Euler(rotation).to_quaternion(), "ORTHO"
        view.region_3d.is_orthographic_side_view = True


def active_pencil(context: Context) -> Object | None:
    obj = context.view_layer.objects.active
    return obj if obj and obj.type == "GREASEPENCIL" and obj.is_editable else None


def mirror_of(obj: Object | None) -> Modifier | None:
    return (
        next((modifier for modifier in obj.modifiers if modifier.type == "GREASE_PENCIL_MIRROR"), None) if obj else None
    )


def toggle_mirror(obj: Object) -> None:
    if mirror := mirror_of(obj):
        obj.modifiers.remove(mirror)
    else:
        obj.modifiers.new("Mirror", "GREASE_PENCIL_MIRROR")
