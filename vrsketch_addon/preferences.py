"""The add-on's preferences. They are stored with Blender's, so no .blend file can change them."""

import textwrap
from typing import Literal

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty

from . import backend


def draw_text(layout: bpy.types.UILayout, text: str, width: int, icon: Literal["INFO", "ERROR"]) -> None:
    """Labels do not wrap by themselves."""
    column = layout.column(align=True)
    for number, line in enumerate(textwrap.wrap(text, width)):
        column.label(text=line, icon=icon if number == 0 else "BLANK1")


class VRSKETCH_Preferences(bpy.types.AddonPreferences):
    bl_idname = __package__

    python: StringProperty(
        name="Python",
        description="Run the engine in this Python, such as one with CUDA PyTorch. Leave empty for the bundled one",
        subtype="FILE_PATH",
    )
    model: StringProperty(
        name="Model",
        description="Use this model file or training run. Leave empty for the bundled model",
        subtype="FILE_PATH",
    )
    device: EnumProperty(
        name="Device",
        items=[
            ("AUTO", "Automatic", "Use an NVIDIA or Apple GPU if PyTorch finds one"),
            ("CPU", "CPU", "Leave the GPU to Blender"),
        ],
    )
    pairs: StringProperty(name="Folder", description="Save training pairs in this folder", subtype="DIR_PATH")
    left_handed: BoolProperty(name="Left-Handed", description="In VR, draw with the left hand")
    controllers: EnumProperty(
        name="VR Controllers",
        description="These four work only if they are chosen, as other headsets' runtimes can refuse them",
        items=[
            ("USUAL", "Quest, Index, Vive and Others", ""),
            ("REVERB_G2", "HP Reverb G2", ""),
            ("VIVE_COSMOS", "HTC Vive Cosmos", ""),
            ("VIVE_FOCUS", "HTC Vive Focus", ""),
            ("HUAWEI", "Huawei", ""),
        ],
    )

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        layout.use_property_split = True
        for name in ("python", "model", "device", "controllers"):
            layout.prop(self, name)
        box = layout.box()
        draw_text(box, f"Engine: {backend.state()}", 90, "INFO")
        if backend.worker and backend.worker.notice:
            draw_text(box, backend.worker.notice, 90, "ERROR")
        row = box.row()
        row.operator("vrsketch.restart_engine")
        row.operator("vrsketch.copy_diagnostics", icon="COPYDOWN")


CLASSES = (VRSKETCH_Preferences,)
