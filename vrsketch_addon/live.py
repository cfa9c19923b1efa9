"""Live mode: the shape follows the sketch.

It runs on a timer, not as a modal operator, so it adds no undo steps and does not hold up Blender's auto-save.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import BoolProperty
from bpy.types import Context

from vrsketch import VRSketchError

from . import backend, status
from .client import Job
from .properties import options_of, record_of, scene_settings, show_settings
from .status import is_user_busy, redraw, sentence
from .stubs import attach, operators, overriding, untyped

if TYPE_CHECKING:
    from .scene.edits import Edit
    from .scene.precheck import Precheck
    from .scene.targets import Target

# Short enough that a draft seems to follow the stroke at once.
TICK_SECONDS = 0.03


@dataclass
class Draft:
    target: Target
    job: Job
    # Whether it was asked for by a change of strokes, and not by one of settings.
    only_changed: bool
    precheck: Precheck | None = None
    is_checked: bool = False


@dataclass
class Live:
    on: bool = False
    # Live has been left, and its drafts are still to be finished.
    finishing: bool = False
    changed: bool = True
    message: str = ""
    # The message says why the strokes could not be read, so it goes as soon as they can be.
    is_refused: bool = False
    pending: list[Draft] = field(default_factory=list)
    # The sketches that were selected at the last look, and the scene's settings then.
    sources: set[int] | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    # The last request for each sketch and part that gave no shape, which is not worth repeating.
    failed: dict[Any, Any] = field(default_factory=dict)
    # Edits are undo steps, so each state of a sketch and part is tried once, and what an undo brings back is not.
    tried: dict[Any, str] = field(default_factory=dict)
    is_undone: bool = False


state = Live()


def tick(context: Context) -> None:
    """Do one small piece of work. A request goes out only when the last has come back, so the newest strokes win."""
    backend.poll()
    if status.running or is_user_busy(context):
        return
    message, had_draft = state.message, bool(state.pending)
    try:
        if state.pending and not state.pending[0].is_checked:
            _check(context, state.pending[0])
        elif state.pending and state.pending[0].job.ended:
            message = " ".join(map(sentence, state.pending[0].job.notes))
            _show(context, state.pending.pop(0))
        elif state.on and state.changed and not state.pending:
            _ask(context)
            message = "" if state.is_refused else message
            state.is_refused = False
        elif state.finishing and not state.pending:
            _finish(context)
    except VRSketchError as error:
        message, state.is_refused = sentence(error), not had_draft
    if message != state.message:
        state.message = message
        redraw(context)


def drop_pending() -> None:
    """Drafts that are on their way must not take the place of a newer mesh."""
    state.pending.clear()
    state.changed = True


def unfinished(context: Context) -> list[Target]:
    """The targets of the drafts that are still VRSketch's to replace."""
    from .scene.results import all_results, is_replaceable
    from .scene.targets import merged, target_of

    targets = []
    for obj in all_results(context):
        if record_of(obj).is_preview and is_replaceable(context, obj):
            # A draft whose strokes are gone is all that is left of them.
            with suppress(VRSketchError):
                targets.append(target_of(context, obj))
    return merged(targets)


def recall_settings(context: Context) -> None:
    """Show the settings that the selected sketch's shape was made with."""
    from .scene.results import results_from
    from .scene.targets import selected_sketches

    sources = {obj.session_uid for obj in selected_sketches(context)}
    if sources and (results := results_from(context, sources)):
        show_settings(context.scene, results[0])


def wanted_edits(context: Context) -> list[Edit]:
    return _work(context)[1]


def _work(context: Context) -> tuple[list[Target], list[Edit]]:
    """What the selection has to draft, and to edit."""
    from .scene.edits import divided, live_edits
    from .scene.targets import find_targets, selected_sketches

    # Selecting a result, to look at it or to edit it, must not turn it back into a draft.
    if not selected_sketches(context) and len(context.view_layer.objects.selected):
        return [], []
    if (edits := live_edits(context)) is not None:
        return [], edits
    return divided(context, find_targets(context), live=True)


def _start_edits(context: Context, edits: list[Edit]) -> None:
    is_new = any(state.tried.get((edit.target.sources, edit.target.part)) != edit.target.digest for edit in edits)
    was_undone, state.is_undone = state.is_undone, False
    state.tried = {(edit.target.sources, edit.target.part): edit.target.digest for edit in edits}
    if is_new and not was_undone:
        _invoke(context, operators().edit_shape, for_live=True)


def _ask(context: Context) -> None:
    from .scene.results import remove_previews
    from .scene.targets import read_layers, selected_sketches

    sources = selected_sketches(context)
    try:
        edits = _edited_settings(context, {obj.session_uid for obj in sources})
        targets, mesh_edits = _work(context)
        wanted = [stale for target in targets for stale in _stale(context, target, edits)]
    except VRSketchError:
        if not sources or read_layers(context, sources):
            raise
        remove_previews(context, sources)
        wanted, mesh_edits = [], []
    finally:
        # Reading curves makes temporary objects, whose coming and going is no change to the sketch.
        context.view_layer.update()
        state.changed = False
    for target in wanted:
        if state.failed.get((target.sources, target.part)) != (target.digest, target.settings):
            job = backend.submit(Job(target.sketch, options_of(target.settings, preview=True), apart=True))
            state.pending.append(Draft(target, job, only_changed=not edits))
    _start_edits(context, mesh_edits)


def _edited_settings(context: Context, sources: set[int]) -> dict[str, Any]:
    """The settings that the user has changed for these sketches since the last look."""
    is_same_sketch = sources == state.sources
    if not is_same_sketch:
        recall_settings(context)
    before, state.sources, state.settings = state.settings, sources, scene_settings(context.scene).snapshot()
    return {name: value for name, value in state.settings.items() if is_same_sketch and value != before[name]}


def _stale(context: Context, target: Target, edits: dict[str, Any]) -> list[Target]:
    """Nothing if the target's results are up to date. Otherwise the target, with each result's own settings."""
    from .scene.results import is_replaceable, results_of
    from .scene.targets import merged

    results = results_of(context, target)
    for record in (record_of(obj) for obj in results if obj.is_editable):
        # Format 1 stored no digest.
        if not (record.digest or record.is_preview):
            record.digest = target.digest
    records = (record_of(obj) for obj in results)
    if any(
        record.digest == target.digest and edits.items() <= record.settings.snapshot().items() for record in records
    ):
        return []
    own = [(obj, record_of(obj).settings.snapshot() | edits) for obj in results]
    if all(settings == own[0][1] for _, settings in own):
        return [replace(target, settings=own[0][1]) if own else target]
    free = [(obj, settings) for obj, settings in own if is_replaceable(context, obj)]
    return merged(replace(target, settings=settings, only=(obj.session_uid,)) for obj, settings in free) or [target]


def _check(context: Context, draft: Draft) -> None:
    """While the engine works, look at the full meshes that the draft is to replace. Earlier drafts are small."""
    from .scene.precheck import Precheck
    from .scene.results import results_of

    if not draft.precheck:
        full = [obj for obj in results_of(context, draft.target) if not record_of(obj).is_preview]
        draft.precheck = Precheck(context, full, [])
    draft.is_checked = draft.precheck.step(context)


def _show(context: Context, draft: Draft) -> None:
    from .scene.results import place_results, shapes_of

    target, job = draft.target, draft.job
    if job.error:
        state.failed[target.sources, target.part] = target.digest, target.settings
        raise VRSketchError(job.error)
    shapes = shapes_of(target, job, preview=True)
    place_results(context, target, shapes, preview=True, only_changed=draft.only_changed)


def _finish(context: Context) -> None:
    """An operator does it, so that it shows progress, can be cancelled, and is an undo step."""
    state.finishing = False
    if unfinished(context):
        _invoke(context, operators().finish_drafts)


def _invoke(context: Context, operator: Any, **properties: Any) -> None:
    window = context.window or next(iter(context.window_manager.windows), None)
    try:
        with overriding(context, window=window):
            operator("INVOKE_DEFAULT", True, **properties)
    except RuntimeError as error:
        raise VRSketchError(status.operator_error(error)) from error


def _timer() -> float | None:
    if status.timers_have_context():
        tick(bpy.context)
    return TICK_SECONDS if state.on or state.finishing else None


def switch(context: Context, on: bool) -> None:
    global state
    if on == state.on:
        return
    state = Live(on, finishing=not on, pending=[] if on else state.pending)
    if on:
        from .scene.targets import selected_sketches

        for obj in selected_sketches(context):
            if obj.is_editable:
                obj.show_in_front = True
    elif bpy.app.background:
        # No timer runs without a window.
        state.pending.clear()
        tick(context)
    if not bpy.app.timers.is_registered(_timer):
        bpy.app.timers.register(_timer)


@bpy.app.handlers.persistent
def note_change(*_: Any) -> None:
    state.changed = True
    status.changes += 1


@bpy.app.handlers.persistent
def _prepare_for_undo(*_: Any) -> None:
    from .scene.undo import before_undo

    before_undo()


@bpy.app.handlers.persistent
def _note_undo(*_: Any) -> None:
    """Undo also brings back older settings, which is no edit of them."""
    from .scene.undo import after_undo

    after_undo()
    note_change()
    drop_pending()
    state.sources, state.is_undone = None, True


@bpy.app.handlers.persistent
def _reset(*_: Any) -> None:
    global state
    state = Live()


@bpy.app.handlers.persistent
def _watch_active_object(*_: Any) -> None:
    """Blender tells of clicks in this way, but not of what scripts select. Opening a file ends the subscription."""
    untyped(bpy.msgbus).subscribe_rna(
        key=(bpy.types.LayerObjects, "active"), owner=Live, args=(), notify=_note_active_object
    )


def _note_active_object() -> None:
    if status.timers_have_context() and not state.on and bpy.context.scene.is_editable:
        recall_settings(bpy.context)


_HANDLERS = (
    (bpy.app.handlers.depsgraph_update_post, note_change),
    (bpy.app.handlers.undo_pre, _prepare_for_undo),
    (bpy.app.handlers.redo_pre, _prepare_for_undo),
    (bpy.app.handlers.undo_post, _note_undo),
    (bpy.app.handlers.redo_post, _note_undo),
    (bpy.app.handlers.load_pre, _reset),
    (bpy.app.handlers.load_post, _watch_active_object),
)


def register() -> None:
    attach(
        bpy.types.WindowManager,
        "vrsketch_live",
        BoolProperty,
        name="Live",
        description="Update a draft of the shape after each stroke",
        get=lambda _: state.on,
        set=lambda _, on: switch(bpy.context, on),
    )
    for handlers, handler in _HANDLERS:
        handlers.append(handler)
    _watch_active_object()


def unregister() -> None:
    for handlers, handler in _HANDLERS:
        handlers.remove(handler)
    bpy.msgbus.clear_by_owner(Live)
    _reset()
    if bpy.app.timers.is_registered(_timer):
        bpy.app.timers.unregister(_timer)
    del untyped(bpy.types.WindowManager).vrsketch_live
