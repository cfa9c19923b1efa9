"""Reading a file that may hold a sketch or a mesh."""

import re
from pathlib import Path

from ..geometry.mesh import Mesh
from ..geometry.sketch import Sketch
from .conventions import check_size, known_suffix, naming
from .meshes import MAX_BYTES, READABLE_MESHES, read_mesh
from .sketches import READABLE_SKETCHES, read_sketch


def read_sketch_or_mesh(path: Path, up: str | None = None) -> Sketch | Mesh:
    """An OBJ file is a mesh if it has a face."""
    with naming(path):
        suffix = known_suffix(path, dict.fromkeys(READABLE_SKETCHES + READABLE_MESHES))
        check_size(path, MAX_BYTES)
        is_mesh = (
            re.search(rb"[\r\n][ \t]*f[ \t]", path.read_bytes()) if suffix == ".obj" else suffix in READABLE_MESHES
        )
    return read_mesh(path, up) if is_mesh else read_sketch(path, up)
