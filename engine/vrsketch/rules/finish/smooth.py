"""Taking the grid's ripples out of a mesh, and leaving its edges and rods as they are."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from ...geometry.arrays import Array
from ...geometry.mesh import Mesh

# How many rings of neighbours a normal is averaged over,
# and the lengths of that mean from which a vertex starts to move, and moves fully.
RIPPLES, BUMPS = (2, (0.92, 0.98)), (16, (0.3, 0.6))
PASSES, CALMING_PASSES, STRENGTH = 6, 40, 0.8


def iron(mesh: Mesh, calming: float = 0.0) -> Mesh:
    """`calming`, up to 1, also takes out the broader bumps that a shaky hand leaves, and rounds edges."""
    start, end = mesh.faces.ravel(), mesh.faces[:, [1, 2, 0]].ravel()
    shares = (1 / np.bincount(start)).astype(np.float32)[start]
    mean_around = csr_array((shares, (start, end)), shape=(len(mesh.vertices),) * 2)
    normals = mesh.vertex_normals()[0].astype(np.float32)

    def relaxed(values: Array, pulls: Sequence[Array | float]) -> Array:
        for pull in pulls:
            values = values + pull * (mean_around @ values - values)
        return values

    def on_faces(rings: int, lengths: tuple[float, float]) -> Array:
        length = np.linalg.norm(relaxed(normals, [1] * rings), axis=1, keepdims=True)
        return np.interp(length, lengths, (0, STRENGTH)).astype(np.float32)

    # A step in and a step out (Taubin, 1995) takes the jags off rims and rods without thinning them.
    vertices = relaxed(mesh.vertices.astype(np.float32), [0.6, -0.62, *[on_faces(*RIPPLES)] * PASSES])
    if calming > 0:
        pulls, share = [STRENGTH] * CALMING_PASSES, calming * on_faces(*BUMPS) / STRENGTH
        # Round parts shrink as they relax, so the broad part of that move is given back.
        move = relaxed(vertices, pulls) - vertices
        vertices += relaxed(share, [1] * 4) * (move - relaxed(move, pulls))
    return Mesh(vertices.astype(np.float64), mesh.faces)
