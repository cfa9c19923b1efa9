"""Getting ready to draw, with Blender's own tools."""

from contextlib import suppress
from typing import Any

import bpy
from bpy.props import EnumProperty
from bpy.types import Context, Modifier, Object, Operator
from mathutils import Euler

from vrsketch import VRSketchError

from .. import engine
from .base import reporting
from .collecting import snap_sketch

QUARTER = 1.5707963
# Each plane's lock axis, and the view that faces it.
PLANES: dict[str, Any] = {
    "FRONT": ("AXIS_Y", (QUARTER, 0, 0)),
    "SIDE": ("AXIS_X", (QUARTER, 0, QUARTER)),
    "TOP": ("AXIS_Z", (0, 0, 0)),
    "VIEW": ("VIEW", None),
    "SURFACE": ("VIEW", None),
}
EXAMPLES = sorted(engine.FOLDER.glob("examples/*.curves"))


def warm_up() -> None:
    """Start the engine while the user draws. If it cannot start, Generate Shape will say why."""
    with suppress(VRSketchError):
        engine.start()


def begin_sketch(context: Context) -> Object:
    """A new, empty sketch at the 3D cursor, selected."""
    from ..scene.drawing import new_pencil, select_only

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


class PencilOperator:
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select a Grease Pencil sketch")
        return active_pencil(context) is not None


class VRSKETCH_OT_new_sketch(Operator):
    """Start drawing a new sketch at the 3D cursor"""

    bl_idname = "vrsketch.new_sketch"
    bl_label = "New Sketch"
    bl_options = {"UNDO"}

    def execute(self, context: Context) -> set[str]:
        warm_up()
        begin_sketch(context)
        bpy.ops.object.mode_set(mode="PAINT_GREASE_PENCIL")
        set_plane(context, "FRONT")
        if brush := context.scene.tool_settings.gpencil_paint.brush:
            # The stock pencil is wide enough to hide the legs that it draws.
            size = "unprojected_size" if bpy.app.version >= (5, 0) else "unprojected_radius"
            setattr(brush, size, min(getattr(brush, size), 0.015))
        return {"FINISHED"}


class VRSKETCH_OT_drawing_plane(Operator):
    bl_idname = "vrsketch.drawing_plane"
    bl_label = "Drawing Plane"
    bl_description = "Choose where strokes land. Shift and right-click moves the 3D cursor"

    plane: EnumProperty(
        name="Plane",
        items=[
            ("FRONT", "Front", "Draw on the front plane through the 3D cursor"),
            ("SIDE", "Side", "Draw on the side plane through the 3D cursor"),
            ("TOP", "Top", "Draw on the top plane through the 3D cursor"),
            ("VIEW", "View", "Draw on the plane that faces you, through the 3D cursor"),
            ("SURFACE", "Surface", "Draw on the generated shape, or on any other mesh"),
        ],
    )

    def execute(self, context: Context) -> set[str]:
        set_plane(context, self.plane)
        return {"FINISHED"}


class VRSKETCH_OT_toggle_mirror(PencilOperator, Operator):
    """Mirror the strokes from left to right, about the sketch's origin"""

    bl_idname = "vrsketch.toggle_mirror"
    bl_label = "Mirror"

    def execute(self, context: Context) -> set[str]:
        toggle_mirror(active_pencil(context))
        return {"FINISHED"}


class VRSKETCH_OT_color_by_order(PencilOperator, Operator):
    """Paint the strokes from purple, for the first, to yellow, for the last"""

    bl_idname = "vrsketch.color_by_order"
    bl_label = "Color by Order"

    def execute(self, context: Context) -> set[str]:
        from ..scene.drawing import color_by_order

        color_by_order(active_pencil(context))
        return {"FINISHED"}


class VRSKETCH_OT_add_example(Operator):
    """Add an example sketch at the 3D cursor"""

    bl_idname = "vrsketch.add_example"
    bl_label = "Add Example"
    bl_options = {"UNDO"}

    example: EnumProperty(name="Example", items=[(path.stem, path.stem.title(), "") for path in EXAMPLES])

    @reporting
    def execute(self, context: Context) -> set[str]:
        from vrsketch import read_sketch

        from ..scene.drawing import add_sketch, select_only

        warm_up()
        sketch = read_sketch(engine.FOLDER / "examples" / f"{self.example}.curves")
        sketch = sketch.moved(sketch.points + context.scene.cursor.location)
        select_only(context, [add_sketch(context, self.example.title(), sketch)])
        return {"FINISHED"}


CLASSES = (
    VRSKETCH_OT_new_sketch,
    VRSKETCH_OT_drawing_plane,
    VRSKETCH_OT_toggle_mirror,
    VRSKETCH_OT_color_by_order,
    VRSKETCH_OT_add_example,
)
