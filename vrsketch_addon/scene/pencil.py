"""The Grease Pencil object that the user draws on: its drawing plane, its mirror and its snapping."""

import math

from bpy.types import Context, Modifier, Object, Scene, SpaceView3D
from mathutils import Euler, Quaternion, Vector

from ..properties import INK_NAME, scene_settings
from ..stubs import mesh_of, untyped

# The view that faces each plane, as Euler angles.
VIEWS = {"FRONT": (math.pi / 2, 0, 0), "SIDE": (math.pi / 2, 0, math.pi / 2), "TOP": (0, 0, 0)}
# The normals of the fixed planes that Blender's own Drawing Plane menu offers.
FIXED_PLANES = {"AXIS_X": (1, 0, 0), "AXIS_Y": (0, 1, 0), "AXIS_Z": (0, 0, 1), "CURSOR": (0, 0, 1)}
# On a plane seen at less than this angle, a stroke lands over four times as deep as it looks long.
EDGE_ON = math.radians(14)
# A view within this angle of a plane's normal faces that plane.
FACING = math.radians(1)
# The names of the modifiers that snap a sketch to its reference.
RESAMPLE = "Reference Spacing"
SNAP = "Reference Snap"
# Points along the reference's longest side: enough for a snapped stroke to follow its curves.
SNAP_POINTS = 100


def reference_of(scene: Scene) -> Object | None:
    return untyped(scene).vrsketch_reference


def snap_sketch(sketch: Object, reference: Object | None) -> None:
    """Modifiers do the snapping, so it applies to every tool and can be taken off again."""
    for name in (RESAMPLE, SNAP):
        if name in sketch.modifiers:
            sketch.modifiers.remove(sketch.modifiers[name])
    if reference:
        spacing = untyped(sketch.modifiers.new(RESAMPLE, "GREASE_PENCIL_SIMPLIFY"))
        spacing.mode, spacing.length = "SAMPLE", max(reference.dimensions[:]) / SNAP_POINTS
        snap = untyped(sketch.modifiers.new(SNAP, "GREASE_PENCIL_SHRINKWRAP"))
        snap.target, snap.offset, snap.smooth_factor = reference, 0, 0


def snap_point(context: Context, point: Vector) -> Vector:
    reference = reference_of(context.scene)
    if not (reference and reference.visible_get() and mesh_of(reference).polygons):
        return point
    found, nearest, _, _ = reference.closest_point_on_mesh(reference.matrix_world.inverted_safe() @ point)
    return reference.matrix_world @ nearest if found else point


def begin_sketch(context: Context) -> Object:
    """A new, empty sketch at the 3D cursor, selected."""
    from .drawing import new_pencil, select_only

    scene_settings(context.scene).seed = 0
    obj = new_pencil(context, "Sketch")
    obj.location = context.scene.cursor.location
    snap_sketch(obj, reference_of(context.scene))
    select_only(context, [obj])
    return obj


def current_plane(context: Context) -> str | None:
    """None for a fixed plane from Blender's own menu."""
    tools, facing = context.scene.tool_settings, _facing(untyped(context.space_data).region_3d.view_rotation)
    if tools.gpencil_stroke_placement_view3d == "SURFACE":
        return "SURFACE"
    if tools.gpencil_sculpt.lock_axis != "VIEW":
        return None
    faced = (name for name, angles in VIEWS.items() if abs(facing.dot(_facing(Euler(angles)))) > math.cos(FACING))
    return next(faced, "VIEW")


def set_plane(context: Context, plane: str) -> None:
    """The plane always faces the view, so it is never edge-on. Front, Side and Top turn the view."""
    tools = context.scene.tool_settings
    tools.gpencil_stroke_placement_view3d = "SURFACE" if plane == "SURFACE" else "CURSOR"
    tools.gpencil_sculpt.lock_axis = "VIEW"
    if plane == "SURFACE":
        # Blender's default lifts strokes well off the surface, and the shape would grow to meet them.
        tools.gpencil_surface_offset = 0
    view = context.space_data
    if plane in VIEWS and isinstance(view, SpaceView3D):
        view.region_3d.view_rotation, view.region_3d.view_perspective = Euler(VIEWS[plane]).to_quaternion(), "ORTHO"
        view.region_3d.is_orthographic_side_view = True


def is_drawing_a_sketch(context: Context) -> bool:
    obj = active_pencil(context)
    inks = (slot.name for slot in obj.material_slots) if obj and obj.mode == "PAINT_GREASE_PENCIL" else ()
    return any(name.startswith(INK_NAME) for name in inks)


def release_edge_on_plane(context: Context, rotation: Quaternion) -> None:
    """Let a fixed plane follow the view again, if a view with this rotation sees it edge-on."""
    tools = context.scene.tool_settings.gpencil_sculpt
    if tools.lock_axis in FIXED_PLANES:
        frame = context.scene.cursor.matrix if tools.lock_axis == "CURSOR" else active_pencil(context).matrix_world
        normal = frame.to_quaternion() @ Vector(FIXED_PLANES[tools.lock_axis])
        if abs(normal.dot(_facing(rotation))) < math.sin(EDGE_ON):
            tools.lock_axis = "VIEW"


def _facing(rotation: Quaternion | Euler) -> Vector:
    return rotation.to_matrix().col[2]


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
