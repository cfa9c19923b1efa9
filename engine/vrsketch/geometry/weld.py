"""Undoing what exporters do to a mesh: vertices split along seams, and faces doubled for their backs."""

import numpy as np

from .arrays import Array


def welded(vertices: Array, faces: Array, reach: float) -> tuple[Array, Array]:
    """Vertices within `reach`, a share of the mesh's size from 1e-6 up, become one, and keep their order.

    Repeated triangles, those that collapse and unused vertices go.
    """
    used = np.unique(faces)
    if not len(used) or not (size := np.ptp(vertices[used], axis=0).max()):
        return vertices, faces[:0]
    cells = ((vertices[used] - vertices[used].min(axis=0)) / (reach * size)).round().astype(np.int64)
    _, first, same = np.unique(cells @ (1 << 42, 1 << 21, 1), return_index=True, return_inverse=True)
    faces = used[first][same][np.searchsorted(used, faces)]
    faces = faces[np.lexsort(np.sort(faces).T[::-1])]
    corners = np.sort(faces)
    faces = faces[np.diff(corners, axis=0, prepend=-1).any(axis=1) & (np.diff(corners) > 0).all(axis=1)]
    used = np.unique(faces)
    return vertices[used], np.searchsorted(used, faces)
