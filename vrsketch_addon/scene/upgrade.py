"""Bringing results that older releases stored up to date."""

import zlib

import numpy as np
from bpy.types import Object

from ..properties import FORMAT_VERSION, record_of
from ..stubs import mesh_of, untyped
from . import ownership
from .buffers import read, transform
from .targets import LAYER

# The internal attributes of a mesh as version 1 made it. Its fingerprint overlooked any others, such as a sculpt mask.
_STRUCTURE = (".select_", ".uv_select_", ".edge_verts", ".corner_vert", ".corner_edge")


def upgrade_result(obj: Object) -> None:
    """Version 1 did not store the object's name, so we cannot tell whether it was renamed, and never delete it.

    Nor did it store a checksum of the strokes. Live fills that in when it first sees them.
    """
    record, data = record_of(obj), mesh_of(obj)
    if record.version != 1 or not obj.is_editable:
        return
    is_plain = all(name.startswith(_STRUCTURE) for name in data.attributes.keys() if name.startswith("."))  # noqa: SIM118
    is_untouched = is_plain and 2 * len(data.edges) <= len(data.loops) and record.fingerprint == _fingerprint_1(obj)
    record.version, record.fingerprint = FORMAT_VERSION, ownership.fingerprint(data) if is_untouched else ""
    record.matrix = record.matrix_in_sketch = obj.matrix_basis
    corners = transform(np.array(obj.bound_box), obj.matrix_basis)
    record.bounds = [*corners.min(axis=0), *corners.max(axis=0)]
    if record.part.startswith(LAYER) and record.sources:
        _narrow_to_layer(obj)


def _narrow_to_layer(obj: Object) -> None:
    """Version 1 listed all the selected sketches for each layer, and took a curve's name for that of a layer."""
    record = record_of(obj)
    name, sources = record.part.removeprefix(LAYER), [source.object for source in record.sources if source.object]
    pencils = [source for source in sources if source.type == "GREASEPENCIL" and name in source.data.layers]
    others = [source for source in sources if source.type != "GREASEPENCIL" and source.name == name]
    if pencils or others:
        record.part = record.part if pencils else ""
        record.sources.clear()
        for source in pencils or others:
            record.sources.add().object = source


def _fingerprint_1(obj: Object) -> str:
    data = untyped(obj.data)
    names = sorted(name for name in data.attributes.keys() if not name.startswith("."))  # noqa: SIM118
    sculpted = any(modifier.type == "MULTIRES" for modifier in obj.modifiers)
    extras = (names, len(obj.vertex_groups), bool(data.shape_keys), data.has_custom_normals, sculpted)
    arrays = [read(data.vertices, "co", np.float32, 3), np.array(obj.matrix_basis, float)]
    arrays += [read(data.attributes[".corner_vert"].data, "value", np.int32)] if data.loops else []
    arrays += [read(data.attributes["sharp_edge"].data, "value", bool)] if "sharp_edge" in names else []
    return " ".join(f"{zlib.crc32(part):08x}" for part in (repr(extras).encode(), *(a.tobytes() for a in arrays)))
