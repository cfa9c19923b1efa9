"""What the panels share."""

from bpy.types import Context, Panel, UILayout

from ..parts.records import assembly_of
from ..preferences import draw_text

# In pixels at a scale of one: the mean width of a letter, and that of an icon with the panel's margins.
LETTER = 6.5
MARGINS = 58


class SidebarPanel(Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "VRSketch"


class DrawingPanel(SidebarPanel):
    """It makes room for the sliders while a part is active."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        return assembly_of(context.view_layer.objects.active) is None


def draw_message(layout: UILayout, context: Context, text: str) -> None:
    width = context.region.width / (context.preferences.system.ui_scale or 1)
    draw_text(layout, text, max(int((width - MARGINS) / LETTER), 12), "INFO")


def or_automatic(label: str, value: float) -> str:
    """For a number whose zero leaves the choice to VRSketch."""
    return label if value else f"{label} (Auto)"
