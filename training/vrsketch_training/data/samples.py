"""The samples of a surface that scores are taken on."""

import numpy as np

from vrsketch.geometry.arrays import Array
from vrsketch.geometry.mesh import Mesh

# As many as the paper's release takes.
SAMPLES = 4096


def sample_surface(mesh: Mesh) -> Array:
    """(SAMPLES, 6): points and their normals."""
    # Training imports this module, and runs without trimesh.
    import trimesh

    # Rounded as in a mesh file: one moved sample can change the box, and the score must be that of the saved mesh.
    model = trimesh.Trimesh(mesh.vertices.astype(np.float32), mesh.faces, process=False)
    points, faces = trimesh.sample.sample_surface(model, SAMPLES, seed=0)[:2]
    return np.c_[points, model.face_normals[faces]]
