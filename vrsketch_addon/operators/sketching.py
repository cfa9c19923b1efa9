"""Getting ready to draw, with Blender's own tools."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Context, Event, Operator, SpaceView3D
from bpy_extras.io_utils import ImportHelper
from mathutils import Euler, Matrix, Vector

from vrsketch import VRSketchError

from .. import backend, live
from ..client import Job
from ..properties import scene_settings
from ..roles import ROLE_ITEMS, ROLES, start_layer
from ..scene.pencil import active_pencil, begin_sketch, next_sketch, toggle_mirror
from ..scene.plane import VIEWS, frame_of, look_from, nearest_axis, set_placement
from ..stubs import filepath_of, overriding, pencil_of, untyped
from .base import reporting
from .shapes import ShapeOperator

if TYPE_CHECKING:
    from ..scene.targets import Target

EXAMPLES = {path.stem: path for path in sorted(backend.FOLDER.glob("examples/*.*"))}
# Hollow is an option of the scene, which a sketch file cannot hold.
HOLLOW_EXAMPLES = ("mug",)
# In scene units. The stock pencil is wide enough to hide the legs that it draws.
WIDEST_PEN = 0.015
# From this far, a first drawing comes out about as large as Blender's own primitives.
FIRST_DISTANCE = 4
# As a share of the view's distance: the middle of the view is this far up, so that drawings stand on the floor.
EYE_HEIGHT = 0.28
# As a share of the view's distance: a reference image nearly fills the drawing plane.
IMAGE_SIZE = 0.56
IMAGE_OPACITY = 0.5


class PencilOperator(Operator):
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select a Grease Pencil sketch")
        return active_pencil(context) is not None


def _start_drawing(context: Context) -> None:
    sketch, space = active_pencil(context), context.space_data
    backend.warm_up()
    context.view_layer.update()
    bpy.ops.object.mode_set(mode="PAINT_GREASE_PENCIL")
    set_placement(context, "AXES")
    look_from(context, sketch, "FRONT")
    if isinstance(space, SpaceView3D):
        for view in [space.region_3d, *space.region_quadviews]:
            if not any(obj.type == "MESH" for obj in context.visible_objects):
                view.view_distance = FIRST_DISTANCE
            view.view_location = sketch.location + Vector((0, 0, EYE_HEIGHT * view.view_distance))
    if brush := context.scene.tool_settings.gpencil_paint.brush:
        size = "unprojected_size" if bpy.app.version >= (5, 0) else "unprojected_radius"
        setattr(brush, size, min(getattr(brush, size), WIDEST_PEN))


class VRSKETCH_OT_new_sketch(Operator):
    """Start drawing a new sketch at the 3D cursor, from the front"""

    bl_idname = "vrsketch.new_sketch"
    bl_label = "New Sketch"
    bl_options = {"UNDO"}

    def invoke(self, context: Context, event: Event) -> set[str]:
        """Only a click turns Live on. A script gets no drafts that it has not asked for."""
        self.execute(context)
        live.switch(context, True)
        return {"FINISHED"}

    def execute(self, context: Context) -> set[str]:
        begin_sketch(context)
        _start_drawing(context)
        return {"FINISHED"}


class VRSKETCH_OT_next_object(ShapeOperator):
    """Finish this shape, hide its sketch, and start a new sketch beside it"""

    bl_idname = "vrsketch.next_object"
    bl_label = "Next Object"
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select a Grease Pencil sketch")
        return active_pencil(context) is not None and super().poll(context)

    def targets(self, context: Context) -> "list[Target]":
        from ..scene.results import is_finished
        from ..scene.targets import find_targets

        return [target for target in find_targets(context) if not is_finished(context, target)]

    def apply(self, context: Context, jobs: list[Job]) -> None:
        super().apply(context, jobs)
        if not (sketch := active_pencil(context)):
            return
        # Aside in both X and Y, so that neither the front nor the side drawing has the last shape behind it.
        corners = [sketch.matrix_world @ Vector(corner) for corner in sketch.bound_box]
        size = max(sketch.dimensions[:])
        place = Vector([*(max(corner[axis] for corner in corners) + size for axis in (0, 1)), sketch.location.z])
        context.scene.cursor.location = place
        next_sketch(context, sketch)
        _start_drawing(context)


class VRSKETCH_OT_drawing_plane(Operator):
    bl_idname = "vrsketch.drawing_plane"
    bl_label = "Drawing Plane"
    bl_description = "Choose where strokes land"

    plane: EnumProperty(
        name="Plane",
        items=[
            ("FRONT", "Front", "Draw the front view"),
            ("SIDE", "Side", "Draw the side view"),
            ("TOP", "Top", "Draw the top view"),
            ("AXES", "Nearest Plane", "Draw on the front, side or top plane, whichever the view faces most"),
            ("VIEW", "Facing You", "Draw on the plane that faces you"),
            ("SURFACE", "On Surfaces", "Draw on the generated shape, or on any other mesh"),
        ],
    )

    def execute(self, context: Context) -> set[str]:
        set_placement(context, "AXES" if self.plane in VIEWS else self.plane)
        if self.plane in VIEWS:
            look_from(context, active_pencil(context), self.plane)
        return {"FINISHED"}


class VRSKETCH_OT_four_views(Operator):
    """Show the front, side and top drawings and the shape side by side, or go back to one view"""

    bl_idname = "vrsketch.four_views"
    bl_label = "Four Views"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return isinstance(context.space_data, SpaceView3D)

    def execute(self, context: Context) -> set[str]:
        space = untyped(context.space_data)
        if not space.region_quadviews and not space.region_3d.is_perspective:
            space.region_3d.view_rotation = Euler((math.radians(65), 0, math.radians(40))).to_quaternion()
            space.region_3d.view_perspective = "PERSP"
        region = [region for region in context.area.regions if region.type == "WINDOW"][-1]
        with overriding(context, region=region):
            bpy.ops.screen.region_quadview()
        if space.region_quadviews:
            # Heights and widths then line up from one drawing to the next.
            space.region_3d.show_sync_view = True
        return {"FINISHED"}


class VRSKETCH_OT_start_layer(PencilOperator):
    bl_idname = "vrsketch.start_layer"
    bl_label = "Start Layer"

    role: EnumProperty(name="Role", items=ROLE_ITEMS)

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        return f"{ROLES[properties.role.lower()].description}. This starts a layer, with sliders of its own"

    def execute(self, context: Context) -> set[str]:
        start_layer(context, active_pencil(context), self.role.lower())
        return {"FINISHED"}


class VRSKETCH_OT_choose_layer(PencilOperator):
    """Draw on this layer, and show its role and sliders"""

    bl_idname = "vrsketch.choose_layer"
    bl_label = "Choose Layer"
    bl_options = {"UNDO", "INTERNAL"}

    name: StringProperty(name="Name")

    def execute(self, context: Context) -> set[str]:
        layers = pencil_of(active_pencil(context)).layers
        layers.active = layers.get(self.name, layers.active)
        return {"FINISHED"}


class VRSKETCH_OT_add_reference_image(Operator, ImportHelper):
    """Lay a picture behind the drawing that you are facing, to trace it"""

    bl_idname = "vrsketch.add_reference_image"
    bl_label = "Reference Image"
    bl_options = {"UNDO"}

    filter_image: BoolProperty(default=True, options={"HIDDEN"})
    filter_folder: BoolProperty(default=True, options={"HIDDEN"})

    @reporting
    def execute(self, context: Context) -> set[str]:
        from ..scene.results import link_object

        sketch, space, path = active_pencil(context), context.space_data, Path(filepath_of(self))
        try:
            image = bpy.data.images.load(str(path), check_existing=True)
        except RuntimeError as error:
            raise VRSketchError(f"The file {path.name} cannot be opened") from error
        if not any(image.size):
            bpy.data.images.remove(image)
            raise VRSketchError(f"The file {path.name} is not a picture that Blender can read")
        view = space.region_3d if isinstance(space, SpaceView3D) else None
        name = list(VIEWS)[nearest_axis(sketch, view)] if sketch and view else "FRONT"
        obj = bpy.data.objects.new(f"{name.title()} Reference", None)
        obj.empty_display_type, untyped(obj).data = "IMAGE", image
        obj.empty_display_size = IMAGE_SIZE * (view.view_distance if view else FIRST_DISTANCE)
        # It stands on the floor, behind everything, and shows only in its own view.
        obj.empty_image_offset[1] = -0.5 if name == "TOP" else 0
        obj.empty_image_depth, obj.show_empty_image_only_axis_aligned = "BACK", True
        obj.use_empty_image_alpha, obj.color[3] = True, IMAGE_OPACITY
        obj.matrix_world = (frame_of(sketch) if sketch else Matrix()) @ Euler(VIEWS[name]).to_matrix().to_4x4()
        link_object(context, obj)
        return {"FINISHED"}


class VRSKETCH_OT_toggle_mirror(PencilOperator):
    """Repeat each stroke on the other side of the center line, so that you draw only one half"""

    bl_idname = "vrsketch.toggle_mirror"
    bl_label = "Mirror Strokes"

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

    example: EnumProperty(name="Example", items=[(name, name.replace("_", " ").title(), "") for name in EXAMPLES])

    @reporting
    def execute(self, context: Context) -> set[str]:
        from vrsketch import read_sketch

        from ..scene.drawing import add_sketch, select_only

        backend.warm_up()
        sketch = read_sketch(EXAMPLES[self.example]).placed(lambda points: points + context.scene.cursor.location)
        select_only(context, [add_sketch(context, self.example.replace("_", " ").title(), sketch)])
        scene_settings(context.scene).use_hollow = self.example in HOLLOW_EXAMPLES
        return {"FINISHED"}


CLASSES = (
    VRSKETCH_OT_new_sketch,
    VRSKETCH_OT_next_object,
    VRSKETCH_OT_drawing_plane,
    VRSKETCH_OT_four_views,
    VRSKETCH_OT_start_layer,
    VRSKETCH_OT_choose_layer,
    VRSKETCH_OT_add_reference_image,
    VRSKETCH_OT_toggle_mirror,
    VRSKETCH_OT_color_by_order,
    VRSKETCH_OT_add_example,
)
