"""Mesh files that are opened to be edited. Written in their own format, they keep all that the edit does not touch."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from ...geometry.arrays import Array
from ...geometry.mesh import Mesh
from ...geometry.patch import Patch
from ..atomic import write_atomically
from ..conventions import MAX_MESH_BYTES, check_size, file_axes, known_suffix, naming
from ..mesh_writers import write_mesh
from ..meshes import READABLE_MESHES, read_contents
from .glb import open_glb
from .obj import ObjFile
from .ply import PlyFile


class Patchable(Protocol):
    """A file's triangles, and its bytes with a patch of them applied. Both are in the file's own axes."""

    mesh: Mesh

    def patched(self, patch: Patch, target: Path) -> bytes: ...


_OPENERS: dict[str, Callable[[Path], Patchable | None]] = {".obj": ObjFile, ".ply": PlyFile, ".glb": open_glb}
# These hold nothing but a shape.
_BARE = (".stl", ".off")


@dataclass(frozen=True)
class Original:
    """`mesh` has Z up."""

    mesh: Mesh
    path: Path
    up: str | None
    axes: Array
    file: Patchable | None

    def write(self, patch: Patch, target: Path, notify: Callable[[str], None]) -> None:
        """`notify` is told if only the shape can be written."""
        if self.file and target.suffix.lower() == self.path.suffix.lower():
            with naming(target):
                write_atomically(target, self.file.patched(patch.moved(patch.vertices @ self.axes.T), target))
            return
        write_mesh(patch.applied(self.mesh), target, self.up)
        if self.path.suffix.lower() not in _BARE:
            notify(
                f"{target} has only the shape. UVs, materials and the rest are kept from OBJ to OBJ, from PLY to PLY, "
                "and from GLB without compression to GLB"
            )


def read_original(path: Path, up: str | None) -> Original:
    with naming(path):
        suffix = known_suffix(path, READABLE_MESHES)
        axes = file_axes(suffix, up)
        check_size(path, MAX_MESH_BYTES)
        file = _OPENERS[suffix](path) if suffix in _OPENERS else None
        mesh = (file.mesh if file else read_contents(path).mesh()).checked()
        return Original(Mesh(mesh.vertices @ axes, mesh.faces), path, up, axes, file)
