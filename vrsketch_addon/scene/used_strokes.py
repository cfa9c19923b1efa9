"""Which strokes a mesh already shows, so that only the others edit it."""

import numpy as np
from bpy.types import Object

from vrsketch.geometry.arrays import Array

from ..edit_records import VRSKETCH_UsedStrokes, edits_of
from .identity import Roster


def used_by(obj: Object, sources: tuple[int, ...], roster: Roster) -> Array:
    """A mask of the roster's strokes. `sources` are the session ids of their sketches."""
    found = (_origins(entry, roster) >= 0 for entry in edits_of(obj).used if _is_of(entry, sources))
    return np.any([np.zeros(len(roster.counts), bool), *found], axis=0)


def in_last_edit(obj: Object, sources: tuple[int, ...], roster: Roster) -> Array | None:
    """A mask of the roster's strokes, or None if the last edit was made with another sketch."""
    edits = edits_of(obj)
    if not edits.last_count or not _is_of(edits.used[-1], sources):
        return None
    return _origins(edits.used[-1], roster) >= len(Roster.from_text(edits.used[-1].roster).counts) - edits.last_count


def remember(obj: Object, sources: list[Object], roster: Roster, last_count: int = 0) -> None:
    """These are now all the strokes of these sketches that the mesh shows. Those of its last edit come last."""
    edits, ids = edits_of(obj), {source.session_uid for source in sources}
    for index in reversed(range(len(edits.used))):
        if _ids(edits.used[index]) in (ids, {None}):
            edits.used.remove(index)
    entry = edits.used.add()
    for source in sources:
        entry.sources.add().object = source
    entry.roster, edits.last_count = roster.to_text(), last_count


def _ids(entry: VRSKETCH_UsedStrokes) -> set[int | None]:
    return {source.object and source.object.session_uid for source in entry.sources}


def _is_of(entry: VRSKETCH_UsedStrokes, sources: tuple[int, ...]) -> bool:
    return bool(_ids(entry).intersection(sources)) or not (entry.sources or sources)


def _origins(entry: VRSKETCH_UsedStrokes, roster: Roster) -> Array:
    """A stroke that has been moved is still the same. One with other points was drawn anew."""
    earlier = Roster.from_text(entry.roster)
    origins = np.array(roster.origins(earlier) if earlier.counts else [-1] * len(roster.counts), np.int64)
    return np.where(np.append(earlier.counts, 0)[origins] == roster.counts, origins, -1)
