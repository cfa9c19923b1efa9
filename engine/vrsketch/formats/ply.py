"""PLY files, through plyfile. trimesh cannot read faces of mixed sizes, and takes a file that is cut short as whole."""

import io
import re
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import VRSketchError
from ..geometry.arrays import Array
from .contents import Contents
from .polygons import Polygons

# The names that exporters give to a face's list of vertices.
CORNER_NAMES = ("vertex_indices", "vertex_index")


def read(path: Path) -> Contents:
    from plyfile import PlyParseError

    try:
        file = load(path)
        elements = {element.name: element.data for element in file.elements}
        if "tristrips" in elements:
            raise VRSketchError("triangle strips cannot be read: export plain faces")
        vertices = np.stack([elements["vertex"][axis] for axis in "xyz"], axis=1, dtype=np.float64)
        faces, edges = [], np.zeros((0, 2), dtype=np.int64)
        if len(table := elements.get("face", ())):
            faces = table[CORNER_NAMES[CORNER_NAMES[0] not in table.dtype.names]]
        if len(table := elements.get("edge", ())):
            edges = np.stack([table[name] for name in table.dtype.names if "vertex" in name], axis=1, dtype=np.int64)
            if not len(faces) and any("Blender" in comment for comment in file.comments):
                edges = _renumbered(edges, len(vertices))
        return Contents(vertices, Polygons.of_rows(faces), edges.reshape(-1, 2))
    except PlyParseError as error:
        raise VRSketchError(f"this PLY file is damaged or cut short: {error}") from error
    except (KeyError, ValueError, TypeError, OverflowError, MemoryError) as error:
        raise VRSketchError("this is not a readable PLY file with x, y and z for each vertex") from error


def _renumbered(edges: Array, vertex_count: int) -> Array:
    """Blender counts each object's vertices from zero in its edges, so that all seem to be the first object's."""
    if len(np.unique(np.sort(edges), axis=0)) == len(edges):
        return edges
    objects = np.split(edges, np.flatnonzero((edges == edges[0]).all(axis=1))[1:])
    offsets = np.cumsum([0, *(own.max() + 1 for own in objects)])
    if offsets[-1] != vertex_count:
        raise VRSketchError("Blender mixed up the edges of its objects: join them before you export, or export OBJ")
    return np.concatenate([own + offset for own, offset in zip(objects, offsets, strict=False)])


def load(path: Path) -> Any:
    from plyfile import PlyData, PlyElementParseError

    with path.open("rb") as file:
        start = file.read(io.DEFAULT_BUFFER_SIZE)
    # Comments name textures in any language, and plyfile takes only ASCII.
    if re.search(rb"format\s+ascii", start):
        with path.open(encoding="ascii", errors="ignore") as text, warnings.catch_warnings():
            # NumPy warns of each empty list, and of numbers that overflow, which are refused later.
            warnings.simplefilter("ignore")
            return PlyData.read(text)
    header = start.partition(b"end_header")[0]
    if not header.isascii():
        return PlyData.read(io.BytesIO(header.decode("ascii", "ignore").encode() + path.read_bytes()[len(header) :]))
    # A file of triangles alone can be read as one array, which is a hundred times quicker.
    with suppress(PlyElementParseError):
        return PlyData.read(path, known_list_len={"face": dict.fromkeys(CORNER_NAMES, 3)})
    return PlyData.read(path)
