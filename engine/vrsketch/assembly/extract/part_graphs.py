"""Reading boxes to extract a program from: a StructureNet part graph, or a plain list."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import VRSketchError
from ...formats.conventions import check_size, file_axes, naming
from ...geometry.arrays import unit
from ..boxes import Boxes
from ..files import MAX_BYTES
from .tree import Group

# The paper takes a part with one of these labels as one box.
WHOLE = {"caster", "mechanical_control", "cabinet_door", "drawer", "keyboard_tray", "mirror"}
# The paper keeps this many levels of groups, and flattens deeper ones.
GROUP_LEVELS = 2


def read_part_graph(path: Path, up: str | None = None) -> Group:
    """With Z up. The file has Y up, unless `up` says otherwise."""
    with naming(path):
        check_size(path, MAX_BYTES)
        try:
            group = _group(json.loads(path.read_bytes()), 1)
        except json.JSONDecodeError as error:
            raise VRSketchError(f"this is not valid JSON: {error}") from None
        except (ValueError, KeyError, TypeError, RecursionError, OverflowError):
            raise VRSketchError('expected a list of boxes, or a tree of nodes with a "box" or "children"') from None
        if not len(group.leaves) or not (np.abs(group.leaves.poses) < 1e30).all():
            raise VRSketchError("there are no boxes, or one has a number that is not finite")
        return group.with_leaves(group.leaves.transformed(file_axes(".json", up or "y").T))


def _group(node: Any, level: int) -> Group:
    if isinstance(node, dict):
        if not node.get("children") or ("box" in node and str(node.get("label")) in WHOLE):
            return Group(_box(node["box"]))
        node = node["children"]
    children = [
        _group(child, level + (len(node) > 1)) if isinstance(child, dict) else Group(_box(child)) for child in node
    ]
    return Group.of(children) if level < GROUP_LEVELS else Group.flat(Boxes.join(child.leaves for child in children))


def _box(numbers: Any) -> Boxes:
    """From eight corners in a program's order, or from a centre, edge lengths and the directions of x and y."""
    table = np.array(numbers, dtype=np.float64)
    if table.shape == (8, 3):
        return Boxes.of_corners(table[None])
    centre, size, x, y = table.reshape(4, 3)
    z = unit(np.cross(x, y))
    if not z.any():
        raise VRSketchError("a box's x and y directions are parallel")
    return Boxes.of(centre[None], np.stack([unit(x), np.cross(z, unit(x)), z])[None], np.abs(size)[None])
