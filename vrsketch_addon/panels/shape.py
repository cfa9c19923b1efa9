"""Generating the shape, its variations and its options."""

from bpy.types import Context

from .. import backend, live, status
from ..properties import active_settings
from ..stubs import untyped
from ..variations import gallery
from .base import SidebarPanel, draw_message, or_automatic

# In rows of buttons.
THUMBNAIL_HEIGHT = 3.6


class VRSKETCH_PT_shape(SidebarPanel):
    bl_label = "Shape"

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, active_settings(context)
        row = layout.row(align=True)
        row.scale_y = 1.5
        if job := status.current_job():
            row.progress(factor=job.done, text=f"{job.stage} (Esc cancels)")
        else:
            split = row.split(factor=0.72, align=True)
            split.operator("vrsketch.generate_shape", icon="MESH_MONKEY")
            split.prop(context.window_manager, "vrsketch_live", toggle=True)
        split = layout.split(factor=0.38)
        split.prop(settings, "use_hollow")
        row = split.row()
        row.active = settings.use_hollow
        row.prop(settings, "wall", text=or_automatic("Wall", settings.wall))
        if live.state.message:
            draw_message(layout, context, live.state.message)
        if backend.worker and backend.worker.failure not in (None, backend.STOPPED):
            layout.operator("vrsketch.copy_diagnostics", icon="COPYDOWN")


class ShapeSubpanel(SidebarPanel):
    bl_parent_id = "VRSKETCH_PT_shape"
    bl_options = {"DEFAULT_CLOSED"}


class VRSKETCH_PT_variations(ShapeSubpanel):
    bl_label = "Variations"

    def draw(self, context: Context) -> None:
        layout, seed = untyped(self.layout), active_settings(context).seed
        gallery.ask(context)
        if gallery.gallery.sketch:
            grid = layout.grid_flow(row_major=True, columns=3, even_columns=True, align=True)
            for other in gallery.page_of(context):
                cell = grid.column(align=True)
                # A button cannot show a large picture, so the picture overflows from a row of no height on to it.
                picture, button = cell.column(), cell.column()
                picture.ui_units_y, button.scale_y = 0.001, THUMBNAIL_HEIGHT
                picture.template_icon(gallery.gallery.icons.get(other, 0), scale=THUMBNAIL_HEIGHT)
                button.operator("vrsketch.choose_variation", text="", emboss=False).number = other + 1
        else:
            layout.label(text="Only Shape strokes have variations")
        row = layout.row(align=True)
        previous = row.row(align=True)
        previous.enabled = seed > 0
        previous.operator("vrsketch.generate_shape", text="", icon="TRIA_LEFT").variation = -1
        row.operator("vrsketch.generate_shape", text=f"Variation {seed + 1}").variation = 1
        row.operator("vrsketch.generate_shape", text="", icon="TRIA_RIGHT").variation = 1
        row.operator("vrsketch.keep_shape", text="", icon="PINNED")


class VRSKETCH_PT_mesh(ShapeSubpanel):
    bl_label = "Mesh"

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, active_settings(context)
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.prop(settings, "topology")
        if settings.topology in ("BUDGET", "FLOW"):
            layout.prop(settings, "face_count")
        layout.prop(settings, "detail")


class VRSKETCH_PT_advanced(ShapeSubpanel):
    bl_label = "Advanced"

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, active_settings(context)
        layout.use_property_split, layout.use_property_decorate = True, False
        for name in ("scope", "symmetry"):
            layout.prop(settings, name)
        row = layout.row(heading="Fidelity")
        row.prop(settings, "use_fidelity", text="")
        slider = row.row()
        slider.active = settings.use_fidelity
        slider.prop(settings, "fidelity", text="")
        layout.prop(settings, "steps", text=or_automatic("Steps", settings.steps))
        for name in ("complete", "use_radius"):
            layout.prop(settings, name)


CLASSES = (VRSKETCH_PT_shape, VRSKETCH_PT_variations, VRSKETCH_PT_mesh, VRSKETCH_PT_advanced)
