"""Editable boxes and their program."""

from bpy.types import Context

from ..parts.records import assembly_of, part_of, program_of
from .base import SidebarPanel, draw_message


class VRSKETCH_PT_parts(SidebarPanel):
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
            column.label(text="In the program: {1}, in {0}".format(*part_of(active).key.split()))
        layout.prop(record, "follower")
        row = layout.row(align=True)
        row.operator("vrsketch.edit_program", text="Program", icon="TEXT")
        row.operator("vrsketch.run_program", text="Run", icon="PLAY", depress=bool(is_edited))
        row = layout.row(align=True)
        row.operator("vrsketch.apply_parts", text="Apply", icon="CHECKMARK")
        row.operator("vrsketch.split_parts", text="Split", icon="MOD_EXPLODE")
        if record.message:
            draw_message(layout, context, record.message)


CLASSES = (VRSKETCH_PT_parts,)
