"""The Grease Pencil object that the user draws on: its mirror, and its snapping to a reference mesh."""

from bpy.types import Context, Modifier, Object, Scene
from mathutils import Vector

from ..properties import INK_NAME, leave_sketch, scene_settings
from ..roles import add_layer
from ..stubs import mesh_of, untyped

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

    leave_sketch(context.scene)
    scene_settings(context.scene).seed = 0
    obj = new_pencil(context, "Sketch")
    obj.location = context.scene.cursor.location
    add_layer(context, obj, "shape")
    snap_sketch(obj, reference_of(context.scene))
    select_only(context, [obj])
    return obj


def next_sketch(context: Context, last: Object) -> Object:
    """Hide a sketch that is done with, and begin another."""
    new = begin_sketch(context)
    last.hide_set(True)
    return new


def active_sketch(context: Context) -> Object | None:
    """The active Grease Pencil object if VRSketch made it. Other drawings get none of its aids."""
    obj = active_pencil(context)
    return obj if obj and any(slot.name.startswith(INK_NAME) for slot in obj.material_slots) else None


def drawn_sketch(context: Context) -> Object | None:
    obj = active_sketch(context)
    return obj if obj and obj.mode == "PAINT_GREASE_PENCIL" else None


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
