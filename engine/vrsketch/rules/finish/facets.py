"""A finished mesh as a graph of its polygons."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...geometry.arrays import Array
from ...geometry.frame import Frame
from ...geometry.mesh import Mesh
from .columns import area_normals, columns, corners_of, dot, length, normalised, opposite_sides


@dataclass(frozen=True, eq=False)
class Facets:
    """`corners` is (sides, 3, m), in the `frame`. `neighbours` and the `cosines` to them are (sides, m)."""

    frame: Frame
    corners: Array
    normals: Array
    areas: Array
    neighbours: Array
    cosines: Array

    @classmethod
    def of(cls, mesh: Mesh) -> Facets:
        frame, faces = Frame.around(mesh.vertices), columns(mesh.polygons)
        points = columns(frame.to_model(mesh.vertices)).astype(np.float32)
        sized = area_normals(points, faces)
        normals, neighbours = normalised(sized), opposite_sides(faces).reshape(faces.shape) % faces.shape[1]
        cosines = np.array([dot(normals, other) for other in corners_of(normals, neighbours)])
        return cls(frame, np.array(corners_of(points, faces)), normals, length(sized), neighbours, cosines)

    def __len__(self) -> int:
        return len(self.areas)
