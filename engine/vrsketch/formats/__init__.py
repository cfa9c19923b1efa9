"""Sketch and mesh files. Each format is read and written in its own axes, and everything in memory is Z up."""

from .either import read_sketch_or_mesh
from .mesh_writers import MESH_SUFFIXES, write_mesh
from .meshes import READABLE_MESHES, read_mesh
from .sketches import READABLE_SKETCHES, WRITABLE_SKETCHES, read_sketch, write_sketch

__all__ = [
    "MESH_SUFFIXES",
    "READABLE_MESHES",
    "READABLE_SKETCHES",
    "WRITABLE_SKETCHES",
    "read_mesh",
    "read_sketch",
    "read_sketch_or_mesh",
    "write_mesh",
    "write_sketch",
]
