"""Taking the grid's ripples out of a mesh, and leaving its edges and rods as they are."""

import numpy as np
from scipy.sparse import csr_array

from .mesh import Mesh

# The length of the mean normal around a vertex: near an edge, and on a smooth face.
EDGE, SMOOTH = 0.92, 0.98
PASSES, STRENGTH = 6, 0.8


def iron(mesh: Mesh) -> Mesh:
    start, end = mesh.faces.ravel(), mesh.faces[:, [1, 2, 0]].ravel()
    shares = (1 / np.bincount(start)).astype(np.float32)[start]
    mean_around = csr_array((shares, (start, end)), shape=(len(mesh.vertices),) * 2)
    normals = mean_around @ (mean_around @ mesh.vertex_normals()[0].astype(np.float32))
    smoothness = np.interp(np.linalg.norm(normals, axis=1, keepdims=True), (EDGE, SMOOTH), (0, STRENGTH))
    vertices = mesh.vertices.astype(np.float32)
    # A step in and a step out (Taubin, 1995) takes the jags off rims and rods without thinning them.
    for pull in (0.6, -0.62, *[smoothness.astype(np.float32)] * PASSES):
        vertices += pull * (mean_around @ vertices - vertices)
    return Mesh(vertices.astype(np.float64), mesh.faces)
