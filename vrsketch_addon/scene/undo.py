"""Keeping undo safe from Live's drafts, which are no undo steps.

Undo reads back only the data-blocks that differ between two steps, and frees those that the step lacks. A block that a
draft has changed since the last step may so stay as it is, and point at freed memory. Hence a draft goes into the mesh
that is there, and an object that was made for a draft is out of the scene while Blender undoes.
"""

from collections.abc import Iterator

import bpy
from bpy.types import BlendData, Object

from ..properties import record_of
from . import ownership

# By session id: the objects that were made for drafts, and the fingerprint of each result's last draft.
made: set[int] = set()
drafted: dict[int, str] = {}
# By session id: the objects that are out of the scene for an undo, and the collections that they were in.
_unlinked: dict[int, set[int]] = {}


def before_undo() -> None:
    for obj in _objects(made):
        # Whatever the user has done to it has stored an undo step, which has the object.
        if obj.visible_get() and not obj.select_get() and obj.mode == "OBJECT":
            _unlinked[obj.session_uid] = {collection.session_uid for collection in obj.users_collection}
            for collection in obj.users_collection:
                collection.objects.unlink(obj)


def after_undo() -> None:
    for obj in _objects(set(_unlinked)):
        if not obj.users_collection:
            found = [each for each in _data().collections if each.session_uid in _unlinked[obj.session_uid]]
            for collection in found or [bpy.context.scene.collection]:
                collection.objects.link(obj)
    for obj in _objects(set(drafted)):
        record, last = record_of(obj), drafted[obj.session_uid]
        # The object has gone back and its mesh has not.
        if record.fingerprint not in ("", last) and ownership.result_fingerprint(obj) == last:
            record.fingerprint, record.is_preview, record.digest, record.own_digest = last, True, "", ""
    for notes in (made, drafted, _unlinked):
        notes.clear()


def _data() -> BlendData:
    """When a script has asked for the undo, `bpy.data` is still the freed data until that call returns."""
    return bpy.context.blend_data


def _objects(ids: set[int]) -> Iterator[Object]:
    return (obj for obj in _data().objects[:] if obj.session_uid in ids)
