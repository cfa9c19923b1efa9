"""Reading a file that may hold a sketch or a mesh."""

from pathlib import Path

from ..geometry.mesh import Mesh
from ..geometry.sketch import Sketch
from .conventions import file_axes, known_suffix, naming
from .meshes import READABLE_MESHES, read_contents, upright_mesh
from .sketches import STROKE_SOURCES, read_sketch, upright_sketch


def read_sketch_or_mesh(path: Path, up: str | None = None) -> Sketch | Mesh:
    """A file with both lines and faces is what it has more of."""
    with naming(path):
        suffix = known_suffix(path, dict.fromkeys(STROKE_SOURCES + READABLE_MESHES))
        if suffix not in READABLE_MESHES:
            return read_sketch(path, up)
        contents, axes = read_contents(path), file_axes(suffix, up)
        return upright_sketch(contents.sketch(), axes) if contents.is_mostly_lines() else upright_mesh(contents, axes)
