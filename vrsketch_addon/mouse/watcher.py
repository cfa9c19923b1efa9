"""Looks after the active sketch between strokes. Blender has no handler for a stroke's end or a view's turn."""

from dataclasses import dataclass
from typing import Any

import bpy
from bpy.props import BoolProperty
from bpy.types import Context, Object

from .. import status
from ..properties import scene_settings
from ..scene.pencil import active_sketch, drawn_sketch
from ..scene.plane import follow_views, has_plane, view_name, viewports
from ..stubs import attach, untyped
from . import state

# Less than it takes to start a stroke after turning the view, and short beside the wait for a draft.
DRAWING_SECONDS = 0.03
IDLE_SECONDS = 0.25


@dataclass
class LastLook:
    # What `state.outlook` was made from.
    surveyed: Any = None
    views: Any = None
    strokes: tuple[str, int, int] = ("", 0, 0)


last = LastLook()


def _timer() -> float:
    sketch = status.timers_have_context() and active_sketch(bpy.context)
    if not sketch:
        status.has_new_stroke = False
        return IDLE_SECONDS
    if status.is_tool_running(bpy.context):
        status.has_new_stroke = bool(drawn_sketch(bpy.context))
    else:
        _look(bpy.context, sketch)
    return DRAWING_SECONDS


def _look(context: Context, sketch: Object) -> None:
    from .depth import point_count, snap_new_stroke
    from .guides import survey

    has_new_stroke, status.has_new_stroke = status.has_new_stroke, False
    if drawn_sketch(context):
        if has_new_stroke and has_plane(context) and untyped(context.scene).vrsketch_snap_depth:
            snap_new_stroke(context, sketch, last.strokes)
        last.strokes = point_count(sketch)
        follow_views(context, sketch)
        views = [view_name(sketch, view) for _, view in viewports(context)]
        if views != last.views:
            # The sidebar shows which drawing the view faces.
            last.views = views
            status.redraw(context)
    # Just after a stroke, this tick is left to Live, whose draft is more urgent.
    if not has_new_stroke and last.surveyed != _inputs(context, sketch):
        outlook = survey(context, sketch)
        last.surveyed = _inputs(context, sketch)
        if outlook != state.outlook:
            state.outlook = outlook
            status.redraw(context)


def _inputs(context: Context, sketch: Object) -> Any:
    return status.changes, sketch.session_uid, scene_settings(context.scene).read


@bpy.app.handlers.persistent
def _note_undo(*_: Any) -> None:
    if sketch := drawn_sketch(bpy.context):
        from .depth import restore_snap

        restore_snap(sketch)


_UNDO_HANDLERS = (bpy.app.handlers.undo_post, bpy.app.handlers.redo_post)


def register() -> None:
    attach(bpy.types.Scene, "vrsketch_upright", BoolProperty)
    attach(
        bpy.types.Scene,
        "vrsketch_snap_depth",
        BoolProperty,
        name="Snap Depth",
        description="In a turned view, give a stroke the depth of the stroke or the shape that it starts or ends on",
        default=True,
    )
    for handlers in _UNDO_HANDLERS:
        handlers.append(_note_undo)
    bpy.app.timers.register(_timer, persistent=True)


def unregister() -> None:
    bpy.app.timers.unregister(_timer)
    for handlers in _UNDO_HANDLERS:
        handlers.remove(_note_undo)
    del untyped(bpy.types.Scene).vrsketch_snap_depth
    del untyped(bpy.types.Scene).vrsketch_upright
