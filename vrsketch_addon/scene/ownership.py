"""Who owns a generated thing.

The one rule: VRSketch replaces or deletes only what it can show to be as it left it. So these checks list what is known
to be harmless, never what is known to be work, and whatever they do not know makes the thing the user's.
"""

import re
import zlib
from collections.abc import Collection, Generator, Iterator
from functools import cache
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Mesh, Object

from vrsketch.geometry.arrays import Array

from ..stubs import mesh_of, untyped
from .buffers import read
from .temporary import temporary

# Each of these works on any mesh. Others may hold data for particular vertices, as Multires and Hook do.
REUSABLE_MODIFIERS = frozenset(
    "ARRAY BEVEL BOOLEAN BUILD CAST CURVE DECIMATE DISPLACE EDGE_SPLIT LAPLACIANSMOOTH LATTICE MIRROR NODES "  # noqa: SIM905
    "REMESH SCREW SHRINKWRAP SIMPLE_DEFORM SMOOTH SOLIDIFY SUBSURF TRIANGULATE WARP WAVE WEIGHTED_NORMAL WELD "
    "WIREFRAME".split()
)
# Blender changes these by itself.
_BOOKKEEPING = {"rna_type", "original", "preview", "tag", "use_extra_user", "texspace_location", "texspace_size"}
_BOOKKEEPING |= {f"uv_layer_{use}{index}" for use in ("clone", "stencil") for index in ("", "_index")}
# The callers check these in their own ways: the name by `label`, the place and the mesh against what was generated.
_CHECKED_ELSEWHERE = {"name", "data", "parent", "location", "rotation_euler", "scale", "dimensions"}
_CHECKED_ELSEWHERE |= {"matrix_world", "matrix_local", "matrix_basis"}
# These refer to an object merely because it is in the scene, or is shown in an editor.
_HOSTS = (bpy.types.Collection, bpy.types.Scene, bpy.types.Screen, bpy.types.WindowManager, bpy.types.WorkSpace)
# Looking at a mesh in Edit Mode changes these attributes.
_SELECTION = (".select_", ".uv_select_", ".vs.", ".es.")
# How to read each type of attribute that a generated mesh can have. Any other type differs by its name alone.
_ATTRIBUTE_TYPES = {
    "BOOLEAN": ("value", bool, 1),
    "INT": ("value", np.int32, 1),
    "INT32_2D": ("value", np.int32, 2),
    "FLOAT": ("value", np.float32, 1),
    "FLOAT2": ("vector", np.float32, 2),
    "FLOAT_VECTOR": ("vector", np.float32, 3),
    "FLOAT_COLOR": ("color", np.float32, 4),
    "BYTE_COLOR": ("color", np.float32, 4),
}
# Blender adds and drops these while all their values are zero, as it does its internal attributes.
_OPTIONAL_ATTRIBUTES = (".", "sharp_edge", "sharp_face", "material_index")
# Blender gives weights only one by one, and this many take about two milliseconds.
_WEIGHTS_AT_ONCE = 2000


def fingerprint(data: Mesh, moving: bool = False) -> str:
    """A checksum of all the mesh's attributes. `moving` leaves out the positions."""
    return _whole(mesh_pieces(data, moving))


def result_fingerprint(obj: Object) -> str:
    """With the vertex groups, which a result gets for its layers."""
    return _whole(result_pieces(obj))


def mesh_pieces(data: Mesh, moving: bool = False) -> Generator[None, None, str]:
    """Takes `fingerprint`, and pauses after each piece of the work."""
    checksum = 0
    for name in sorted(data.attributes.keys()):
        if name.startswith(_SELECTION) or (moving and name == "position"):
            continue
        form = _ATTRIBUTE_TYPES.get(data.attributes[name].data_type)
        values = read(untyped(data.attributes[name]).data, *form) if form else np.ones(1)
        if not name.startswith(_OPTIONAL_ATTRIBUTES) or values.any():
            checksum = zlib.crc32(values.data, zlib.crc32(name.encode(), checksum))
        yield
    return f"{checksum:08x}"


def result_pieces(obj: Object) -> Generator[None, None, str]:
    """Takes `result_fingerprint`, and pauses after each piece of the work."""
    of_mesh, rows = (yield from mesh_pieces(mesh_of(obj))), []
    for start in range(0, len(mesh_of(obj).vertices) if obj.vertex_groups else 0, _WEIGHTS_AT_ONCE):
        rows.append(weights(mesh_of(obj), slice(start, start + _WEIGHTS_AT_ONCE)))
        yield
    return with_weights(of_mesh, obj, rows)


def weights(data: Mesh, vertices: slice = slice(None)) -> Array:
    """A vertex, a group and a weight in each row."""
    some = untyped(data.vertices)[vertices]
    return np.array([(vertex.index, own.group, own.weight) for vertex in some for own in vertex.groups])


def with_weights(of_mesh: str, obj: Object, rows: list[Array]) -> str:
    """A result's fingerprint, from its mesh's and its `weights`."""
    groups = repr([(group.name, group.lock_weight) for group in obj.vertex_groups]).encode()
    checksum = zlib.crc32(b"".join([groups, *(some.tobytes() for some in rows)]))
    return f"{of_mesh} {checksum:08x}" if obj.vertex_groups else of_mesh


def _whole(pieces: Generator[None, None, str]) -> str:
    try:
        while True:
            next(pieces)
    except StopIteration as end:
        return end.value


def label(obj: Object, numbered: bool = True) -> str:
    """What the object is called and where it is filed. Without `numbered`, a duplicate has the same label."""
    names = [block.name for block in (obj, obj.data) if block]
    names = names if numbered else [re.sub(r"\.\d{3,}$", "", name) for name in names]
    return repr([names, sorted(collection.name for collection in obj.users_collection)])


def is_at_hand(obj: Object) -> bool:
    """Whether it is in this file, in sight and not being edited. One that is hidden has been put away on purpose."""
    return obj.is_editable and not obj.override_library and obj.mode == "OBJECT" and obj.visible_get()


def has_bare_mesh(obj: Object, with_groups: bool = False) -> bool:
    """Whether nothing is tied to the object's mesh but its attributes, which `fingerprint` covers, and materials."""
    data = mesh_of(obj)
    return not (
        data.users > 1
        or not data.is_editable
        or data.has_custom_normals
        or data.skin_vertices
        or (obj.vertex_groups and not with_groups)
        or any(modifier.type not in REUSABLE_MODIFIERS for modifier in obj.modifiers)
        or _settings(data) != _new_settings()["DATA"]
        or _has_freestyle_marks(data)
    )


def holds_vertices_of(user: ID, obj: Object) -> bool:
    """Whether `user`, which refers to the object, may rely on the numbers of its vertices."""
    if not isinstance(user, Object):
        return isinstance(user, bpy.types.Curves)
    if user.parent == obj and user.parent_type.startswith("VERTEX"):
        return True
    return any(
        getattr(modifier, "is_bound", False)
        and obj in (getattr(modifier, "target", None), getattr(modifier, "object", None))
        for modifier in user.modifiers
    )


def users_of(blocks: Collection[ID]) -> set[ID]:
    """What else refers to these: children, modifiers, constraints, drivers, nodes and so on."""
    found = set().union(*untyped(bpy.data).user_map(subset=blocks).values())
    return {user for user in found if not isinstance(user, _HOSTS)} - set(blocks)


def is_bare(obj: Object, but: Collection[str] = ()) -> bool:
    """Whether the object itself is like a new one, apart from the properties in `but`. See also `users_of`."""
    differences = {name for name, _ in _settings(obj).items() ^ _new_settings()[obj.type].items()}
    # A pointer property of a scene counts as a user, and `users_of` cannot tell it from being in that scene.
    is_pointed_at = obj.type == "MESH" and obj.users > len(obj.users_collection)
    return is_at_hand(obj) and not is_pointed_at and differences <= set(but)


def _has_freestyle_marks(data: Mesh) -> bool:
    """They are attributes only from Blender 5."""
    return bpy.app.version < (5, 0) and any(
        read(items, "use_freestyle_mark", bool).any() for items in (data.edges, data.polygons)
    )


@cache
def _new_settings() -> dict[str, dict[str, Any]]:
    """Those of a new empty, of a new mesh object, and of its mesh."""
    new = bpy.data.objects.new
    with temporary(new("New", None)) as empty, temporary(new("New", bpy.data.meshes.new("New"))) as obj:
        return {"EMPTY": _settings(empty), "MESH": _settings(obj), "DATA": _settings(obj.data)}


def _settings(block: ID) -> dict[str, Any]:
    return dict(_walk(block, "", set()))


def _walk(owner: Any, path: str, above: set[str]) -> Iterator[tuple[str, Any]]:
    """Every value that Blender lets a user set here, including those of other add-ons and custom properties."""
    properties = owner.bl_rna.properties
    for prop in properties:
        name = prop.identifier
        if name in _BOOKKEEPING or name.startswith("vrsketch") or (not path and name in _CHECKED_ELSEWHERE):
            continue
        if prop.type == "COLLECTION":
            # A mesh's collections are its geometry, and some are worked out when they are asked for.
            if not isinstance(owner, Mesh):
                yield path + name, len(getattr(owner, name))
        elif prop.type == "POINTER":
            value = getattr(owner, name)
            if value is None or isinstance(value, ID) or name in above:
                yield path + name, value is not None
            else:
                yield from _walk(value, f"{path}{name}.", above | {name})
        elif not prop.is_readonly:
            value = getattr(owner, name)
            yield path + name, repr(np.array(value).tolist() if getattr(prop, "is_array", False) else value)
    if isinstance(owner, ID):
        yield "[]", tuple(key for key in owner.keys() if key not in properties)  # noqa: SIM118
