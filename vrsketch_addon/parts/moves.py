"""Bending the mesh when the user moves, turns or scales a box by hand."""

from contextlib import suppress
from typing import Any

import bpy
from bpy.types import Depsgraph, Object, Scene

from vrsketch import VRSketchError

from ..status import is_tool_running
from .records import FORMAT_VERSION, assembly_of, part_of, program_of

# By the empty's session id: the moves that its mesh was last bent for.
_followed: dict[int, str] = {}
# The empties whose mesh got its shape key in the drag that is under way.
_keyed_in_drag: set[int] = set()


@bpy.app.handlers.persistent
def _on_update(scene: Scene, depsgraph: Depsgraph) -> None:
    changed = (update.id.original for update in depsgraph.updates if isinstance(update.id, Object))
    for holder in {assembly_of(obj) for obj in changed if part_of(obj).key} - {None}:
        if _leads(holder):
            # A part in Edit Mode, or one that is linked, waits as it does for a slider.
            with suppress(VRSketchError):
                _follow(holder)


def _leads(holder: Object) -> bool:
    record = program_of(holder)
    return bool(record.version == FORMAT_VERSION and record.follower and part_of(record.follower).leader == holder)


def _follow(holder: Object) -> None:
    """Undo crashes on a shape key that no undo step has stored, so a new one is either stored or taken back."""
    from .follower import drop_shape_key, follow, is_at_rest, moves_of, space_with_follower
    from .layout import Layout, check_editable

    check_editable(holder)
    record, space, uid = program_of(holder), space_with_follower(holder), holder.session_uid
    moves = moves_of(holder, space)
    if _followed.get(uid) == moves:
        return
    _followed[uid], had_key = moves, bool(record.bound_key)
    follow(holder, Layout.of(record.applied, record.unit), space)
    if record.bound_key and not had_key and not bpy.app.background:
        if is_tool_running(bpy.context):
            _keyed_in_drag.add(uid)
            bpy.app.timers.register(_end_drag)
        else:
            bpy.app.timers.register(_store_step)
    elif uid in _keyed_in_drag and is_at_rest(holder):
        drop_shape_key(holder)


def _end_drag() -> float | None:
    """A drag that is confirmed stores a step by itself. One that is cancelled has come to rest by now."""
    if is_tool_running(bpy.context):
        return 0.1
    bpy.context.view_layer.update()
    _keyed_in_drag.clear()
    return None


def _store_step() -> None:
    bpy.ops.ed.undo_push(message="Bend Mesh")


@bpy.app.handlers.persistent
def _on_restore(*_: Any) -> None:
    """A mesh that is back from before its shape key stays so, or the user could not undo past that step."""
    _followed.clear()
    for holder in (obj for obj in bpy.data.objects if _leads(obj) and not program_of(obj).bound_key):
        from .follower import moves_of, space_with_follower

        _followed[holder.session_uid] = moves_of(holder, space_with_follower(holder))


_HANDLERS = (
    (bpy.app.handlers.depsgraph_update_post, _on_update),
    (bpy.app.handlers.undo_post, _on_restore),
    (bpy.app.handlers.redo_post, _on_restore),
    (bpy.app.handlers.load_post, _on_restore),
)


def register() -> None:
    for handlers, handler in _HANDLERS:
        handlers.append(handler)


def unregister() -> None:
    for handlers, handler in _HANDLERS:
        handlers.remove(handler)
