"""Curves on a mesh: creases, silhouettes and sections. None of them depends on which way the faces are wound."""

import numpy as np

from ..geometry.arrays import Array, unit
from ..geometry.chains import chain_edges
from ..geometry.edges import edge_table
from ..geometry.sketch import Sketch
from .surface import Surface

# An edge is drawn if its faces meet at more than this. A cylinder of 16 sides still counts as smooth.
CREASE_DEGREES = 30
# A rough scan has creases everywhere, and only its sharpest matter.
MAX_EDGES = 30_000


class Tracer:
    def __init__(self, surface: Surface) -> None:
        self.vertices, self.faces = surface.vertices, surface.faces
        # Turned so that each corner's edge is the one opposite to it.
        self.edges, face_edges, *corners = edge_table(np.roll(self.faces, -1, axis=1))
        self.face_edges, shared = face_edges.reshape(self.faces.shape), np.bincount(face_edges)
        points = self.vertices.astype(np.float32)
        start, end = points[self.edges.T]
        # The normals of an edge's two faces, which are opposite where the surface is flat.
        self.normals = [unit(np.cross(end - start, points[self.faces.ravel()[at]] - start)) for at in corners]
        self.flatness = np.where(shared == 2, -np.einsum("ij,ij->i", *self.normals), -1)

    def creases(self) -> Sketch:
        """Sharp edges, and the borders of open meshes."""
        sharp = np.flatnonzero(self.flatness < np.cos(np.radians(CREASE_DEGREES)))
        return self._chain(sharp[np.argsort(self.flatness[sharp], kind="stable")])

    def silhouette(self, view: Array) -> Sketch:
        """Where a smooth surface turns away from someone who looks along `view`."""
        turns = (self.normals[0] @ view) * (self.normals[1] @ view) > 0
        return self._chain(np.flatnonzero(turns & (self.flatness >= np.cos(np.radians(CREASE_DEGREES)))))

    def section(self, point: Array, normal: Array) -> Sketch:
        height = self.vertices @ normal - point @ normal
        above = (height > 0)[self.faces]
        crossed = np.flatnonzero((above[:, 0] != above[:, 1]) | (above[:, 0] != above[:, 2]))
        above = above[crossed]
        edges, links = np.unique(
            self.face_edges[crossed][np.roll(above, -1, 1) != np.roll(above, -2, 1)], return_inverse=True
        )
        start, end = self.edges[edges].T
        share = (height[start] / (height[start] - height[end]))[:, None]
        return chain_edges(self.vertices[start] * (1 - share) + self.vertices[end] * share, links.reshape(-1, 2))

    def _chain(self, edges: Array) -> Sketch:
        return chain_edges(self.vertices, self.edges[edges[:MAX_EDGES]])
