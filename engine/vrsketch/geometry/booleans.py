"""Meshes as solids of the Manifold library, which joins and cuts them with `+` and `-`."""

import numpy as np
from manifold3d import Manifold, ManifoldError, Mesh64, OpType

from ..errors import VRSketchError
from .mesh import Mesh


def to_solid(mesh: Mesh) -> Manifold:
    """For a mesh that is known to be closed."""
    return Manifold(_arrays(mesh))


def to_whole_solid(mesh: Mesh) -> Manifold:
    """For a user's mesh, which may be split along its seams, or be made of pieces that overlap."""
    try:
        solid = Manifold(_arrays(mesh).merge())
    except ManifoldError:
        raise VRSketchError("the mesh is not closed, so it has no inside to split. Fill its holes first") from None
    return Manifold.batch_boolean(solid.decompose(), OpType.Add)


def _arrays(mesh: Mesh) -> Mesh64:
    return Mesh64(np.array(mesh.vertices, np.float64, order="C"), np.array(mesh.faces, np.uint64, order="C"))


def to_mesh(solid: Manifold) -> Mesh:
    made = solid.to_mesh64()
    return Mesh(np.array(made.vert_properties[:, :3]), made.tri_verts.astype(np.int64))
