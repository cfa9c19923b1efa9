"""VR, and what few users need."""

from bpy.types import Context

from .. import backend
from ..vr.session import is_in_vr
from .base import SidebarPanel


class VRSKETCH_PT_vr(SidebarPanel):
    bl_label = "VR"

    def draw(self, context: Context) -> None:
        self.layout.operator("vrsketch.vr_session", text="Stop VR" if is_in_vr(context) else "Sketch in VR")
        column = self.layout.column()
        column.enabled = not is_in_vr(context)
        column.prop(backend.preferences(), "left_handed")
        column.prop(backend.preferences(), "controllers")


class VRSKETCH_PT_tools(SidebarPanel):
    bl_label = "Tools"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        column = self.layout.column(align=True)
        column.operator("vrsketch.mesh_to_sketch", icon="OUTLINER_OB_GREASEPENCIL")
        column.operator("vrsketch.color_by_order", icon="COLOR")


class VRSKETCH_PT_pairs(SidebarPanel):
    bl_label = "Training Pairs"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        self.layout.prop(context.scene, "vrsketch_reference")
        self.layout.prop(backend.preferences(), "pairs")
        self.layout.operator("vrsketch.save_training_pair", icon="FILE_TICK")


CLASSES = (VRSKETCH_PT_vr, VRSKETCH_PT_tools, VRSKETCH_PT_pairs)
