"""Meshes as solids of the Manifold library, which joins and cuts them with `+` and `-`."""

import numpy as np
from manifold3d import Manifold, Mesh64

from .mesh import Mesh


def to_solid(mesh: Mesh) -> Manifold:
    """Empty if the mesh is not closed."""
    return Manifold(Mesh64(np.array(mesh.vertices, np.float64, order="C"), np.array(mesh.faces, np.uint64, order="C")))


def to_mesh(solid: Manifold) -> Mesh:
    made = solid.to_mesh64()
    return Mesh(np.array(made.vert_properties[:, :3]), made.tri_verts.astype(np.int64))
