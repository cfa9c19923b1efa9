"""Starting a sketch, and choosing where strokes land and what they mean."""

from typing import Any

from bpy.types import Context, Menu, UILayout

from ..mouse import state
from ..operators.sketching import EXAMPLES
from ..properties import scene_settings
from ..roles import ROLES, active_role, role_of
from ..scene.pencil import active_pencil, mirror_of
from ..scene.plane import VIEWS, has_plane, placement_of, view_name
from ..stubs import pencil_of, untyped
from .base import DrawingPanel, SidebarPanel, or_automatic

PLACEMENTS = {"AXES": ("Nearest Plane", "AXIS_FRONT"), "VIEW": ("Facing You", "RESTRICT_VIEW_ON")}
PLACEMENTS["SURFACE"] = ("On Surfaces", "SNAP_FACE")


class VRSKETCH_MT_examples(Menu):
    """Add an example sketch at the 3D cursor"""

    bl_label = "Example"

    def draw(self, context: Context) -> None:
        row = self.layout.row()
        for heading, suffix in (("With a Mouse", ".json"), ("In 3D", ".curves")):
            column = row.column()
            column.label(text=heading)
            for name in (name for name, path in EXAMPLES.items() if path.suffix == suffix):
                untyped(column.operator("vrsketch.add_example", text=name.replace("_", " ").title())).example = name


class VRSKETCH_MT_placement(Menu):
    """Choose where strokes land in a turned view"""

    bl_label = "Strokes Land"

    def draw(self, context: Context) -> None:
        for name, (text, icon) in PLACEMENTS.items():
            untyped(self.layout).operator("vrsketch.drawing_plane", text=text, icon=icon).plane = name


class VRSKETCH_MT_layers(Menu):
    """Go back to another layer"""

    bl_label = "Layer"

    def draw(self, context: Context) -> None:
        data = pencil_of(active_pencil(context))
        for layer in data.layers:
            icon = ROLES[role_of(data, layer)].icon
            button = untyped(self.layout).operator("vrsketch.choose_layer", text=layer.name, icon=icon, translate=False)
            button.name = layer.name


class VRSKETCH_PT_sketch(SidebarPanel):
    bl_label = "Sketch"

    def draw(self, context: Context) -> None:
        layout, space, pencil = untyped(self.layout), untyped(context.space_data), active_pencil(context)
        column = layout.column(align=True)
        row = column.row(align=True)
        row.scale_y = 1.3
        row.operator("vrsketch.new_sketch")
        row.operator("vrsketch.next_object")
        row = column.row(align=True)
        row.menu("VRSKETCH_MT_examples")
        row.operator("vrsketch.add_reference_image", text="Reference", icon="IMAGE_REFERENCE")

        column = layout.column(align=True)
        column.enabled = pencil is not None
        row, faced = column.row(align=True), pencil and view_name(pencil, space.region_3d)
        for name in ("FRONT", "SIDE", "TOP"):
            row.operator("vrsketch.drawing_plane", text=name.title(), depress=name == faced).plane = name
        row.operator("vrsketch.four_views", text="", icon="IMGDISPLAY", depress=bool(space.region_quadviews))
        row = column.row(align=True)
        row.menu("VRSKETCH_MT_placement", text="", icon=PLACEMENTS[placement_of(context)][1])
        row = row.row(align=True)
        row.active = has_plane(context)
        row.prop(context.window_manager, "vrsketch_depth")
        row.prop(context.scene, "vrsketch_snap_depth", text="", icon="SNAP_ON")
        row = layout.row()
        row.alignment = "LEFT"
        row.operator("vrsketch.toggle_mirror", emboss=False, icon=f"CHECKBOX_{'HLT' if mirror_of(pencil) else 'DEHLT'}")


class VRSKETCH_PT_strokes(DrawingPanel):
    bl_label = "Strokes"

    def draw(self, context: Context) -> None:
        layout, pencil = untyped(self.layout), active_pencil(context)
        role = active_role(pencil)
        grid = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        for name, look in ROLES.items():
            button = grid.operator("vrsketch.start_layer", text=name.title(), icon=look.icon, depress=name == role)
            button.role = name.upper()
        column = layout.column(align=True)
        if role:
            row = column.row(align=True)
            row.menu("VRSKETCH_MT_layers", text=pencil_of(pencil).layers.active.name, icon="OUTLINER_DATA_GP_LAYER")
            row.prop(untyped(pencil).vrsketch_layer, "role", icon_only=True)
        if role in (None, "shape"):
            _draw_reading(column, context)
        else:
            _draw_sliders(column, untyped(pencil).vrsketch_layer, role)


def _draw_sliders(column: UILayout, layer: Any, role: str) -> None:
    from vrsketch.geometry.sketch import ROLES as SLIDERS_OF
    from vrsketch.geometry.sketch import SLIDERS

    used = {SLIDERS[name] for name in SLIDERS_OF[role]}
    # All three are always there, so that the buttons below stay where they are.
    for name, text in (("thickness", or_automatic("Thickness", layer.thickness)), ("spread", None), ("bevel", None)):
        row = column.row(align=True)
        row.enabled = name in used
        row.prop(layer, name, text=text)


def _draw_reading(column: UILayout, context: Context) -> None:
    pencil, outlook = active_pencil(context), state.outlook
    is_known = pencil and pencil.session_uid == outlook.sketch
    names = [list(VIEWS)[axis].title() for axis in (1, 0, 2) if is_known and axis in outlook.views]
    count = outlook.in_3d if is_known else 0
    column.prop(scene_settings(context.scene), "read", text="")
    column.label(text=f"Views: {', '.join(names) or 'None'}" if is_known else "")
    column.label(text=f"Strokes in 3D: {count}" if is_known else "")


CLASSES = (VRSKETCH_MT_examples, VRSKETCH_MT_placement, VRSKETCH_MT_layers, VRSKETCH_PT_sketch, VRSKETCH_PT_strokes)
