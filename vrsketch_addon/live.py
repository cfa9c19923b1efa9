"""Live mode: the shape follows the sketch.

It runs on a timer, not as a modal operator, so it adds no undo steps and does not hold up Blender's auto-save.
"""

from __future__ import annotations

import zlib
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import BoolProperty
from bpy.types import Context

from vrsketch import VRSketchError

from . import backend, status
from .client import Job
from .properties import options_of
from .status import is_user_busy, redraw, sentence

if TYPE_CHECKING:
    from .scene.targets import Target

TICK_SECONDS = 0.03


@dataclass
class Live:
    on: bool = False
    changed: bool = True
    message: str = ""
    pending: list[tuple[Target, Job]] = field(default_factory=list)
    # What was last asked for, by sources and part.
    asked: dict[Any, Any] = field(default_factory=dict)


state = Live()


def tick(context: Context) -> None:
    """Do one small piece of work. A request goes out only when the last has come back, so the newest strokes win."""
    backend.poll()
    if not state.on or status.running or is_user_busy(context):
        return
    message = state.message
    try:
        if state.pending and state.pending[0][1].ended:
            message = ""
            _show(context, *state.pending.pop(0))
        elif state.changed and not state.pending:
            _ask(context)
    except VRSketchError as error:
        message = sentence(error)
    if message != state.message:
        state.message = message
        redraw(context)


def _ask(context: Context) -> None:
    from .scene.results import remove_previews
    from .scene.targets import find_targets, read_layers, selected_sketches

    sources = selected_sketches(context)
    try:
        # Selecting a result, to look at it or to edit it, must not turn it back into a preview.
        targets = find_targets(context) if sources or not len(context.view_layer.objects.selected) else []
    except VRSketchError:
        if sources and not read_layers(context, sources):
            remove_previews(context, sources)
            state.asked.clear()
        raise
    finally:
        # Reading curves makes temporary objects, whose coming and going is no change to the sketch.
        context.view_layer.update()
        state.changed = False
    for target in targets:
        if note_request(target):
            state.pending.append(
                (target, backend.submit(Job(target.sketch, options_of(target.settings, preview=True))))
            )


def note_request(target: Target) -> bool:
    """Returns whether the target differs from the last request for it."""
    request = (zlib.crc32(target.sketch.points.tobytes()), zlib.crc32(target.sketch.counts.tobytes()), target.settings)
    before, state.asked[target.sources, target.part] = state.asked.get((target.sources, target.part)), request
    return request != before


def _show(context: Context, target: Target, job: Job) -> None:
    from .scene.meshes import MeshBuilder
    from .scene.results import place_result

    if job.error:
        raise VRSketchError(job.error)
    place_result(context, target, MeshBuilder(job.result, sharp_edges=False), preview=True)


def _timer() -> float | None:
    # After a VR frame, older Blenders have no context here and crash if it is used. VR calls `tick` itself.
    if bpy.data.window_managers[0].xr_session_state is None:
        tick(bpy.context)
    return TICK_SECONDS if state.on else None


def switch(context: Context, on: bool) -> None:
    global state
    state = Live(on)
    if on:
        from .scene.targets import selected_sketches

        for obj in selected_sketches(context):
            if obj.is_editable:
                obj.show_in_front = True
        if not bpy.app.timers.is_registered(_timer):
            bpy.app.timers.register(_timer)


@bpy.app.handlers.persistent
def note_change(*_: Any) -> None:
    state.changed = True


@bpy.app.handlers.persistent
def _note_undo(*_: Any) -> None:
    """Undo also brings back an older preview."""
    state.changed = True
    state.asked.clear()


@bpy.app.handlers.persistent
def _note_new_file(*_: Any) -> None:
    switch(bpy.context, False)


_HANDLERS = (
    (bpy.app.handlers.depsgraph_update_post, note_change),
    (bpy.app.handlers.undo_post, _note_undo),
    (bpy.app.handlers.redo_post, _note_undo),
    (bpy.app.handlers.load_pre, _note_new_file),
)


def register() -> None:
    bpy.types.WindowManager.vrsketch_live = BoolProperty(
        name="Live",
        description="Update a draft of the shape after each stroke",
        get=lambda _: state.on,
        set=lambda _, on: switch(bpy.context, on),
    )
    for handlers, handler in _HANDLERS:
        handlers.append(handler)


def unregister() -> None:
    for handlers, handler in _HANDLERS:
        handlers.remove(handler)
    switch(bpy.context, False)
    if bpy.app.timers.is_registered(_timer):
        bpy.app.timers.unregister(_timer)
    del bpy.types.WindowManager.vrsketch_live
