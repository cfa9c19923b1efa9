"""Keeping undo safe from Live's drafts, which are no undo steps.

Undo reads back only the data-blocks that differ between two steps, and frees those that the step lacks. A block that a
draft has changed since the last step may so stay as it is, and point at freed memory. Hence a draft goes into the mesh
that is there, and an object that was made for a draft is out of the scene while Blender undoes.
"""

from collections import defaultdict
from collections.abc import Iterator

import bpy
from bpy.types import BlendData, Object

from ..properties import record_of
from . import ownership

# By session id: the objects that were made for drafts, and the fingerprints that drafts have given or taken from each.
_made: set[int] = set()
_drafted: dict[int, set[str]] = defaultdict(set)
# By session id: the objects that are out of the scene for an undo, and the collections that they were in.
_unlinked: dict[int, set[int]] = {}


def note_mesh(obj: Object, fingerprints: set[str], is_draft: bool) -> None:
    """A result has been given a mesh. The fingerprints are that mesh's and the last one's, which is empty for none."""
    if not is_draft:
        # An operator has done it, and its undo step has the object.
        _made.discard(obj.session_uid)
        _drafted.pop(obj.session_uid, None)
        return
    _drafted[obj.session_uid] |= fingerprints
    if "" in fingerprints:
        _made.add(obj.session_uid)


def before_undo() -> None:
    for obj in _objects(_made):
        # Whatever the user has done to it has stored an undo step, which has the object.
        if obj.visible_get() and not obj.select_get() and obj.mode == "OBJECT":
            _unlinked[obj.session_uid] = {collection.session_uid for collection in obj.users_collection}
            for collection in obj.users_collection:
                collection.objects.unlink(obj)


def after_undo() -> None:
    for obj in _objects(set(_unlinked)):
        if not obj.users_collection:
            homes = [each for each in _data().collections if each.session_uid in _unlinked[obj.session_uid]]
            for collection in homes or [bpy.context.scene.collection]:
                collection.objects.link(obj)
    for obj in _objects(set(_drafted)):
        record, found = record_of(obj), ownership.result_fingerprint(obj)
        # Only one of the object and its mesh has gone back, which is not the user's doing.
        if record.fingerprint not in ("", found) and found in _drafted[obj.session_uid]:
            record.fingerprint, record.is_preview, record.digest, record.own_digest = found, True, "", ""
    _unlinked.clear()


def _data() -> BlendData:
    """When a script has asked for the undo, `bpy.data` is still the freed data until that call returns."""
    return bpy.context.blend_data


def _objects(ids: set[int]) -> Iterator[Object]:
    return (obj for obj in _data().objects[:] if obj.session_uid in ids)
