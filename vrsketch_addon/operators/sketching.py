"""Getting ready to draw, with Blender's own tools."""

import bpy
from bpy.props import EnumProperty
from bpy.types import Context, Operator

from .. import backend, status
from ..scene.pencil import (
    active_pencil,
    begin_sketch,
    is_drawing_a_sketch,
    release_edge_on_plane,
    set_plane,
    toggle_mirror,
)
from .base import reporting

EXAMPLES = sorted(backend.FOLDER.glob("examples/*.curves"))
# In scene units. The stock pencil is wide enough to hide the legs that it draws.
WIDEST_PEN = 0.015
# Less than it takes to start a stroke after turning the view.
WATCH_SECONDS = 0.1


class PencilOperator(Operator):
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
        backend.warm_up()
        begin_sketch(context)
        bpy.ops.object.mode_set(mode="PAINT_GREASE_PENCIL")
        set_plane(context, "FRONT")
        if brush := context.scene.tool_settings.gpencil_paint.brush:
            size = "unprojected_size" if bpy.app.version >= (5, 0) else "unprojected_radius"
            setattr(brush, size, min(getattr(brush, size), WIDEST_PEN))
        return {"FINISHED"}


class VRSKETCH_OT_drawing_plane(Operator):
    bl_idname = "vrsketch.drawing_plane"
    bl_label = "Drawing Plane"
    bl_description = "Choose where strokes land. Shift and right-click moves the 3D cursor"

    plane: EnumProperty(
        name="Plane",
        items=[
            ("FRONT", "Front", "Look from the front, and draw on the plane through the 3D cursor"),
            ("SIDE", "Side", "Look from the side, and draw on the plane through the 3D cursor"),
            ("TOP", "Top", "Look from the top, and draw on the plane through the 3D cursor"),
            ("VIEW", "View", "Draw on the plane that faces you, through the 3D cursor"),
            ("SURFACE", "Surface", "Draw on the generated shape, or on any other mesh"),
        ],
    )

    def execute(self, context: Context) -> set[str]:
        set_plane(context, self.plane)
        return {"FINISHED"}


class VRSKETCH_OT_toggle_mirror(PencilOperator):
    """Mirror the strokes from left to right, about the sketch's origin"""

    bl_idname = "vrsketch.toggle_mirror"
    bl_label = "Mirror"

    def execute(self, context: Context) -> set[str]:
        toggle_mirror(active_pencil(context))
        return {"FINISHED"}


class VRSKETCH_OT_color_by_order(PencilOperator):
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

        backend.warm_up()
        sketch = read_sketch(backend.FOLDER / "examples" / f"{self.example}.curves")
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

# How each 3D viewport was turned at the last look.
_rotations: dict[int, tuple[float, ...]] = {}


def _watch_views() -> float:
    """Blender has no handler for a turn of the view."""
    if status.timers_have_context() and is_drawing_a_sketch(bpy.context):
        areas = (area for window in bpy.context.window_manager.windows for area in window.screen.areas)
        for area in areas:
            if isinstance(space := area.spaces.active, bpy.types.SpaceView3D):
                rotation = space.region_3d.view_rotation
                release_edge_on_plane(bpy.context, rotation)
                if _rotations.get(area.as_pointer()) != rotation[:]:
                    _rotations[area.as_pointer()] = rotation[:]
                    # The sidebar shows which plane the view faces.
                    area.tag_redraw()
    return WATCH_SECONDS


def register() -> None:
    bpy.app.timers.register(_watch_views, persistent=True)


def unregister() -> None:
    bpy.app.timers.unregister(_watch_views)
