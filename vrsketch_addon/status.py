"""What the add-on and the user are busy with, and showing it."""

import bpy
from bpy.types import Context

from .client import Job

# The jobs of the operator that is running in the background, for the panel to show.
running: list[Job] = []
# For the headset, which does not show Blender's reports.
last_error = ""
# Counts the scene's changes.
changes = 0
# A stroke has been drawn with the mouse, and may still have to be snapped.
has_new_stroke = False


def current_job() -> Job | None:
    return next((job for job in running if not job.ended), None)


def sentence(error: object) -> str:
    text = str(error)
    return text[:1].upper() + text[1:]


def redraw(context: Context) -> None:
    for window in context.window_manager.windows:
        for area in window.screen.areas:
            if area.type in ("VIEW_3D", "PREFERENCES"):
                area.tag_redraw()


def is_user_busy(context: Context) -> bool:
    return has_new_stroke or is_tool_running(context)


def is_tool_running(context: Context) -> bool:
    """Whether a stroke or a transform is under way, which a change to the scene would disturb."""
    operators = (operator for window in context.window_manager.windows for operator in window.modal_operators)
    return any(
        op.bl_idname.startswith(("GREASE_PENCIL_OT", "GPENCIL_OT", "CURVE_OT", "TRANSFORM_OT")) for op in operators
    )


def operator_error(error: RuntimeError) -> str:
    """The message that an operator reported, from the exception that Blender raises in its caller."""
    return str(error).removeprefix("Error: ").strip()


def timers_have_context() -> bool:
    """After a VR frame, older Blenders give timers no context, and crash if it is used. VR does its own ticking."""
    return bpy.data.window_managers[0].xr_session_state is None
