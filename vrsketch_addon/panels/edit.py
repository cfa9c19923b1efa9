"""Adding to a mesh, cutting it and reshaping it."""

from bpy.types import Context

from ..edit_records import is_locked_at_hand
from ..stubs import untyped
from .base import DrawingPanel


class VRSKETCH_PT_edit(DrawingPanel):
    bl_label = "Edit"

    def draw(self, context: Context) -> None:
        layout, is_locked = untyped(self.layout), is_locked_at_hand(context)
        row = layout.row(align=True)
        icon = "LOCKED" if is_locked else "UNLOCKED"
        row.operator("vrsketch.lock_shape", icon=icon, depress=is_locked).lock = not is_locked
        row.operator("vrsketch.draw_on_mesh")
        layout.row().prop(context.scene, "vrsketch_edit_mode", expand=True)
        layout.operator("vrsketch.edit_shape", icon="MOD_BOOLEAN")


CLASSES = (VRSKETCH_PT_edit,)
