"""The VRSketch tab of the 3D viewport's sidebar."""

from bpy.types import Context, Panel

from . import backend, live, status
from .parts.records import assembly_of, part_of, program_of
from .preferences import draw_text
from .properties import active_settings
from .scene.pencil import active_pencil, current_plane, mirror_of
from .vr.session import is_in_vr


class SidebarPanel:
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "VRSketch"


def text_width(context: Context) -> int:
    """Roughly how many letters fit across the sidebar."""
    return max(int(context.region.width / (context.preferences.system.ui_scale or 1) / 6.5) - 9, 12)


class VRSKETCH_PT_sketch(SidebarPanel, Panel):
    bl_label = "Sketch"

    def draw(self, context: Context) -> None:
        layout = self.layout
        row = layout.row(align=True)
        row.scale_y = 1.3
        row.operator("vrsketch.new_sketch", icon="GREASEPENCIL")
        row.operator_menu_enum("vrsketch.add_example", "example", text="Example")
        pencil, current = active_pencil(context), current_plane(context)
        column = layout.column(align=True)
        column.enabled = pencil is not None
        for planes in (("FRONT", "SIDE", "TOP"), ("VIEW", "SURFACE")):
            row = column.row(align=True)
            for plane in planes:
                row.operator("vrsketch.drawing_plane", text=plane.title(), depress=plane == current).plane = plane
        row.operator("vrsketch.toggle_mirror", depress=mirror_of(pencil) is not None)


class VRSKETCH_PT_shape(SidebarPanel, Panel):
    bl_label = "Shape"

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, active_settings(context)
        row = layout.row()
        row.scale_y = 1.6
        if job := status.current_job():
            row.progress(factor=job.done, text=f"{job.stage} (Esc cancels)")
        else:
            row.operator("vrsketch.generate_shape", icon="MESH_MONKEY")
        row = layout.row(align=True)
        previous = row.row(align=True)
        previous.enabled = settings.seed > 0
        previous.operator("vrsketch.generate_shape", text="", icon="TRIA_LEFT").variation = -1
        row.operator("vrsketch.generate_shape", text=f"Variation {settings.seed + 1}").variation = 1
        row.operator("vrsketch.generate_shape", text="", icon="TRIA_RIGHT").variation = 1
        row.operator("vrsketch.keep_shape", text="", icon="PINNED")
        row = layout.row()
        row.prop(context.window_manager, "vrsketch_live", toggle=True)
        row.prop(settings, "scope", text="")
        if live.state.message:
            draw_text(layout, live.state.message, text_width(context), "INFO")


class VRSKETCH_PT_options(SidebarPanel, Panel):
    bl_label = "Options"
    bl_parent_id = "VRSKETCH_PT_shape"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, active_settings(context)
        layout.use_property_split, layout.use_property_decorate = True, False
        for name in ("seed", "steps", "detail", "symmetry"):
            layout.prop(settings, name)
        row = layout.row(heading="Fidelity")
        row.prop(settings, "use_fidelity", text="")
        slider = row.row()
        slider.active = settings.use_fidelity
        slider.prop(settings, "fidelity", text="")
        for name in ("complete", "use_radius", "topology"):
            layout.prop(settings, name)
        if settings.topology in ("BUDGET", "FLOW"):
            layout.prop(settings, "face_count")


class VRSKETCH_PT_parts(SidebarPanel, Panel):
    bl_label = "Parts"

    def draw(self, context: Context) -> None:
        layout, active = self.layout, context.view_layer.objects.active
        row = layout.row()
        row.scale_y = 1.3
        row.operator("vrsketch.generate_parts", icon="MOD_BUILD")
        if not (holder := assembly_of(active)):
            return
        record = program_of(holder)
        is_edited = record.text and record.text.as_string() != record.applied
        if part_of(active).key:
            column = layout.column(align=True)
            column.enabled = not is_edited
            for name in ("width", "depth", "height"):
                column.prop(part_of(active), name)
        layout.prop(record, "follower")
        row = layout.row(align=True)
        row.operator("vrsketch.edit_program", text="Program", icon="TEXT")
        row.operator("vrsketch.run_program", text="Run", icon="PLAY", depress=bool(is_edited))
        if record.message:
            draw_text(layout, record.message, text_width(context), "INFO")


class VRSKETCH_PT_tools(SidebarPanel, Panel):
    bl_label = "Tools"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        column = self.layout.column(align=True)
        column.operator("vrsketch.mesh_to_sketch", icon="OUTLINER_OB_GREASEPENCIL")
        column.operator("vrsketch.color_by_order", icon="COLOR")


class VRSKETCH_PT_vr(SidebarPanel, Panel):
    bl_label = "VR"

    def draw(self, context: Context) -> None:
        self.layout.operator("vrsketch.vr_session", text="Stop VR" if is_in_vr(context) else "Sketch in VR")
        row = self.layout.row()
        row.enabled = not is_in_vr(context)
        row.prop(backend.preferences(), "left_handed")


class VRSKETCH_PT_pairs(SidebarPanel, Panel):
    bl_label = "Training Pairs"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        self.layout.prop(context.scene, "vrsketch_reference")
        self.layout.prop(backend.preferences(), "pairs")
        self.layout.operator("vrsketch.save_training_pair", icon="FILE_TICK")


CLASSES = (
    VRSKETCH_PT_sketch,
    VRSKETCH_PT_shape,
    VRSKETCH_PT_options,
    VRSKETCH_PT_parts,
    VRSKETCH_PT_vr,
    VRSKETCH_PT_tools,
    VRSKETCH_PT_pairs,
)
