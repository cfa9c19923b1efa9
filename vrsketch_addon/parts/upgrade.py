"""Bringing parts that older releases stored up to date."""

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ..scene import ownership
from ..stubs import mesh_of
from .follower import lead, moves_of
from .records import FORMAT_VERSION, part_of, parts_of, program_of


def upgrade_assembly(holder: Object) -> None:
    """Version 1 did not store the empty's name, so it counts as the user's, and generating again leaves it."""
    record, parts = program_of(holder), parts_of(holder)
    if record.version != 1 or not all(obj.is_editable for obj in (holder, *parts)):
        return
    record.version, record.space = FORMAT_VERSION, Matrix()
    for obj in parts:
        part, data = part_of(obj), mesh_of(obj)
        part.frame = Matrix(np.diag([*part.size, 1]).tolist())
        names = {name for name in data.attributes.keys() if not name.startswith((".select_", ".corner_"))}  # noqa: SIM118
        is_named = all(block.name.partition(".")[0] == part.key.split()[1] for block in (obj, data))
        is_filed = set(obj.users_collection) == set(holder.users_collection)
        if is_named and is_filed and names == {"position", "sharp_face", ".edge_verts"} and len(data.polygons) == 6:
            part.label, part.fingerprint = ownership.label(obj, numbered=False), ownership.fingerprint(data, True)
    record.bound_moves = record.moves = moves_of(holder, np.eye(4))
    if record.follower and record.follower.is_editable and not part_of(record.follower).leader:
        lead(holder, record.follower)
