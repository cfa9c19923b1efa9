"""From a distance field to a clean, closed mesh."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree
from skimage.measure import marching_cubes

from .arrays import Array
from .errors import VRSketchError
from .mesh import Mesh

# In the model's units: a piece stays if this length of stroke runs within reach of it.
STROKE_REACH = 0.05
LEAST_STROKE = 0.2


def extract_surface(field: Array, origin: Array, cell: float) -> Mesh:
    """Mesh the zero level of a field that is negative inside and of order one. `origin` is its first node."""
    if not np.isfinite(field).all():
        raise VRSketchError("the model gave numbers that are not finite; try the CPU device or another model")
    if field.min() >= 0:
        raise VRSketchError("these strokes do not suggest a shape yet; draw some more")
    # Values near zero would put vertices on top of each other, and the border closes shapes that reach the edge.
    field = np.pad(np.where(np.abs(field) < 0.01, np.copysign(np.float32(0.01), field), field), 1, constant_values=1)
    vertices, faces, _, _ = marching_cubes(field, 0)
    return Mesh((vertices.astype(np.float64) - 1) * cell + origin, faces)


def remove_debris(mesh: Mesh, ink: Array) -> Mesh:
    """Drop sealed cavities, and small pieces that nobody drew. `ink` is (n, 2, 3), as in a prompt."""
    start, end = mesh.faces[:, :2].ravel(), mesh.faces[:, 1:].ravel()
    links = coo_array((np.ones(len(start), dtype=bool), (start, end)), shape=(len(mesh.vertices),) * 2)
    count, piece = connected_components(links, directed=False)
    if count == 1:
        return mesh
    a, b, c = mesh.vertices[mesh.faces.T]
    volume = np.bincount(piece[mesh.faces[:, 0]], np.einsum("ij,ij->i", a, np.cross(b, c)), count)
    tree = KDTree(mesh.vertices, balanced_tree=False, compact_nodes=False)
    distance, nearest = tree.query(ink[:, 0], distance_upper_bound=STROKE_REACH)
    near = np.isfinite(distance)
    drawn = np.bincount(piece[nearest[near]], np.linalg.norm(ink[near, 1], axis=1), count)
    kept = ((volume > 0) & ((drawn > LEAST_STROKE) | (volume > 0.1 * volume.max())))[piece]
    faces = mesh.faces[kept[mesh.faces[:, 0]]]
    return Mesh(mesh.vertices[kept], (np.cumsum(kept, dtype=faces.dtype) - 1)[faces])
