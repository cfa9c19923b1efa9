"""The solid that a mesh stands for, whether it is open, split at seams, inside out or made of overlapping shells."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from manifold3d import Manifold, Mesh64

from ..errors import VRSketchError
from ..geometry.arrays import Array, bounds, unit
from ..geometry.distances import Distances
from ..geometry.graphs import components
from ..geometry.mesh import Mesh
from .twins import find_twins

# A shell that covers this share of its own area, seen from one side, is a sheet. A half ball covers a half.
SHEET = 0.7
# The depth of the solid behind a sheet, in the sheet's width. Its sides must be steep to leave room near the rim.
SHEET_DEPTH = 2.0
# Marks a face that is not one of the mesh's own.
LID = -1
# What Manifold calls the body's faces, to tell them from those of tools.
BODY_ID = Manifold.reserve_ids(1)


@dataclass(frozen=True, eq=False)
class Body:
    """A closed `mesh`. `sources` has the user's face for each of its faces, or LID.

    Where `is_turned`, that face points the other way. `box` has the corners of the user's whole mesh.
    `twins` has pairs of the user's faces: one that is left out, and the one that it repeats.
    """

    mesh: Mesh
    sources: Array
    is_turned: Array
    box: Array
    has_sheets: bool
    twins: Array

    @classmethod
    def of(cls, mesh: Mesh, sheets_turned: bool = False) -> Body:
        """Holes get lids. A sheet becomes the top of a solid that lies behind it, or in front if `sheets_turned`."""
        is_used = np.zeros(len(mesh.vertices), bool)
        is_used[mesh.faces] = True
        box = np.array(bounds(mesh.vertices[is_used]), float)
        vertices = np.where(is_used[:, None], mesh.vertices, box[0])
        faces = _welded(vertices, mesh.faces.astype(np.int64))
        sources = np.flatnonzero(is_proper(faces))
        if not len(sources) or not np.ptp(box, axis=0).any():
            raise VRSketchError("the mesh has no area")
        twins = sources[repeated := find_twins(faces[sources], len(vertices))]
        sources = np.delete(sources, repeated[:, 0])
        faces, centred = faces[sources], vertices - box.mean(axis=0)
        shells = components(faces[:, :2].ravel(), faces[:, 1:].ravel(), len(vertices))
        tips, lids, has_sheets = _lids(centred, faces, shells, sheets_turned)
        faces = np.concatenate([faces, lids])
        is_turned = _inside_out(Mesh(np.concatenate([centred, tips]), faces), shells[faces[:, 0]], len(lids))
        faces[is_turned] = faces[is_turned, ::-1]
        closed = Mesh(np.concatenate([vertices, tips + box.mean(axis=0)]), faces)
        return cls(closed, np.concatenate([sources, np.full(len(lids), LID)]), is_turned, box, has_sheets, twins)

    @property
    def size(self) -> float:
        return float(np.ptp(self.box, axis=0).max())

    def near(self, low: Array, high: Array) -> Body:
        """The same solid within a box, with only the faces that reach the box.

        Every other vertex goes to one of 26 points around the box. A face that was beyond one side of the box stays
        beyond it, so the surface remains closed and nothing within changes between inside and outside.
        """
        vertices, faces = self.mesh.vertices, self.mesh.faces
        beyond = np.packbits(np.c_[vertices < low, vertices > high], axis=1, bitorder="little").ravel()
        is_near = np.bitwise_and.reduce(beyond[faces.T]) == 0
        fixed = np.unique(faces[is_near])
        sides = np.unpackbits(np.arange(64, dtype=np.uint8)[:, None], axis=1, bitorder="little").astype(float)
        around = (low + high) / 2 + (sides[:, 3:6] - sides[:, :3]) * (high - low)
        places = beyond.astype(np.int32)
        places[fixed] = len(around) + np.arange(len(fixed))
        moved = places[faces]
        far = _without_opposites(moved[~is_near & is_proper(moved)])
        mesh = Mesh(np.concatenate([around, vertices[fixed]]), np.concatenate([moved[is_near], far]))
        sources = np.concatenate([self.sources[is_near], np.full(len(far), LID)])
        is_turned = np.concatenate([self.is_turned[is_near], np.zeros(len(far), bool)])
        return replace(self, mesh=mesh, sources=sources, is_turned=is_turned)

    def around(self, solid: Manifold, margin: float) -> Body:
        """`near` the box of a solid."""
        low, high = np.reshape(solid.bounding_box(), (2, 3))
        return self.near(low - margin, high + margin)

    def solid(self) -> Manifold:
        """Its faces keep their indices through Booleans."""
        faces = self.mesh.faces.astype(np.uint64)
        if len(faces) < 4:
            return Manifold()
        runs = {"run_index": np.array([0, faces.size], np.uint64), "run_original_id": np.array([BODY_ID], np.uint32)}
        vertices, indices = np.array(self.mesh.vertices, float, order="C"), np.arange(len(faces), dtype=np.uint64)
        return Manifold(Mesh64(vertices, faces, face_id=indices, **runs))

    def distances(self, low: Array, high: Array, cell: float) -> Distances:
        """Within a box. Lids bound the solid, but are no surface to measure to."""
        near = self.near(low - cell, high + 2 * cell)
        distances = Distances.of(near.mesh, low, high, cell)
        return distances.only(near.sources[distances.faces] != LID)


def is_proper(faces: Array) -> Array:
    a, b, c = faces.T
    return np.asarray((a != b) & (b != c) & (c != a))


def _rim(faces: Array) -> Array:
    """(k, 2) edges that no face runs along the other way, as often as that happens."""
    start, end = faces.ravel(), faces[:, [1, 2, 0]].ravel()
    keys = np.sort(np.minimum(start, end) << 33 | np.maximum(start, end) << 1 | (start < end))
    firsts = np.flatnonzero(np.diff(keys >> 1, prepend=-1))
    excess = np.add.reduceat((keys & 1) * 2 - 1, firsts) if len(keys) else keys
    keys, is_rising = (np.repeat(values, np.abs(excess)) for values in (keys[firsts], excess > 0))
    edges = np.c_[keys >> 33, keys >> 1 & 0xFFFFFFFF]
    return np.where(is_rising[:, None], edges, edges[:, ::-1])


def _welded(vertices: Array, faces: Array) -> Array:
    """Files split vertices at seams and creases. Those that lie on a rim and in one place become one again."""
    is_loose = np.zeros(len(vertices), bool)
    is_loose[_rim(faces)] = True
    loose = np.flatnonzero(is_loose)
    loose = loose[np.lexsort(vertices[loose].T)]
    is_first = np.diff(vertices[loose], axis=0, prepend=np.nan).any(axis=1)
    targets = np.arange(len(vertices))
    targets[loose] = loose[is_first][np.cumsum(is_first) - 1]
    return targets[faces]


def _lids(vertices: Array, faces: Array, shells: Array, sheets_turned: bool) -> tuple[Array, Array, bool]:
    """New vertices, the fans of faces that join them to the rims, and whether any shell is a sheet."""
    rim = _rim(faces)
    if not len(rim):
        return np.zeros((0, 3)), np.zeros((0, 3), faces.dtype), False
    shell, (start, end) = shells[rim[:, 0]], vertices[rim.T]
    a, b, c = vertices[faces.T]
    area = np.bincount(shells[faces[:, 0]], np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2)[shell]
    covered = _sums(np.cross(start, end) / 2, shell)[shell]
    is_sheet = np.linalg.norm(covered, axis=1) > SHEET * area
    # All rims of a sheet share one fan, and each hole of any other shell has its own.
    holes = components(rim[:, 0], rim[:, 1], len(vertices))[rim[:, 0]]
    _, first, fan = np.unique(np.where(is_sheet, -1 - shell, holes), return_index=True, return_inverse=True)
    tips = _sums(start, fan) / np.bincount(fan)[:, None]
    depths = is_sheet[first] * SHEET_DEPTH * np.sqrt(area[first])
    tips += unit(covered[first]) * depths[:, None] * (1 if sheets_turned else -1)
    return tips, np.c_[rim[:, ::-1], len(vertices) + fan], bool(is_sheet.any())


def _inside_out(closed: Mesh, shell: Array, lids: int) -> Array:
    """A mask of faces. A closed shell that faces inward is a cavity, unless the mesh as a whole does."""
    a, b, c = closed.vertices[closed.faces.T]
    volumes = np.bincount(shell, np.einsum("ij,ij->i", a, np.cross(b, c)))
    is_open = np.bincount(shell[len(shell) - lids :], minlength=len(volumes)) > 0
    return np.asarray(np.where(is_open, volumes < 0, volumes.sum() < 0)[shell])


def _without_opposites(faces: Array) -> Array:
    """Two faces on the same vertices that point opposite ways cancel."""
    a, b, c = faces.T
    is_rising = (a < b).astype(int) + (b < c) + (c < a) == 2
    faces, kind = np.unique(np.sort(faces), axis=0, return_inverse=True)
    excess = np.bincount(kind.ravel(), 2 * is_rising - 1, len(faces)).astype(int)
    return np.repeat(np.where(excess[:, None] > 0, faces, faces[:, ::-1]), np.abs(excess), axis=0)


def _sums(vectors: Array, groups: Array) -> Array:
    return np.stack([np.bincount(groups, column) for column in vectors.T], axis=1)
