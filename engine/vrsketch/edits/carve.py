"""Joining solids to a body, taking others out of it, and pulling its surface."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import reduce

import numpy as np
from manifold3d import Manifold, OpType

from ..geometry.arrays import Array, bounds
from ..geometry.graphs import components
from ..geometry.mesh import Mesh
from .body import BODY_ID, LID, Body
from .pull import Pull
from .refine import refined

# Marks a face of a tool.
NEW = -2
# New surface that has more than this share of its rim on lids lies in an opening of the mesh, and is left out.
IN_AN_OPENING = 0.4
# In reaches of a pull: longer edges are split first, or the surface could not follow.
PULLED_EDGE = 0.3


@dataclass(frozen=True)
class Tools:
    """What is done to a body, in this order. Loose pieces and cavities of less volume than `crumb` are dropped."""

    added: list[Manifold] = field(default_factory=list)
    taken: list[Manifold] = field(default_factory=list)
    pulls: list[Pull] = field(default_factory=list)
    crumb: float = 0.0

    def __bool__(self) -> bool:
        return bool(self.added or self.taken or self.pulls)

    def __add__(self, other: Tools) -> Tools:
        lists = self.added + other.added, self.taken + other.taken, self.pulls + other.pulls
        return Tools(*lists, max(self.crumb, other.crumb))


@dataclass(frozen=True, eq=False)
class Carved:
    """The surface near the tools. `origins` has each face's index in `body.mesh`, or NEW.

    `unpulled` has the places that the vertices had before any pull.
    """

    body: Body
    mesh: Mesh
    origins: Array
    unpulled: Array


def carve(body: Body, tools: Tools) -> Carved:
    boxes = [np.reshape(solid.bounding_box(), (2, 3)) for solid in (*tools.added, *tools.taken)]
    low, high = bounds(np.vstack(boxes + [pull.box for pull in tools.pulls]))
    near = body.near(low - (high - low) / 100, high + (high - low) / 100)
    mesh, origins = near.mesh, np.where(near.sources == LID, LID, np.arange(len(near.sources)))
    if boxes:
        mesh, origins = _boolean(near, tools)
        origins[_in_openings(mesh, origins) | _crumbs(mesh, origins, tools.crumb)] = LID
    mesh, origins = Mesh(mesh.vertices, mesh.faces[origins != LID]), origins[origins != LID]
    for pull in tools.pulls:
        mesh, parents = refined(mesh, pull.sparse_trail, pull.reach, PULLED_EDGE * pull.reach)
        origins = origins[parents]
    vertices = reduce(lambda points, pull: pull(points), tools.pulls, mesh.vertices)
    return Carved(near, Mesh(vertices, mesh.faces), origins, mesh.vertices)


def _boolean(body: Body, tools: Tools) -> tuple[Mesh, Array]:
    """The closed result, and each face's index in the body, or LID, or NEW."""
    solid = body.solid()
    if tools.added:
        solid += Manifold.batch_boolean(tools.added, OpType.Add).as_original()
    if tools.taken:
        solid -= Manifold.batch_boolean(tools.taken, OpType.Add).as_original()
    result = solid.to_mesh64()
    is_old = np.repeat(np.array(result.run_original_id) == BODY_ID, np.diff(result.run_index).astype(int) // 3)
    origins = np.where(is_old, np.array(result.face_id, np.int64), NEW)
    origins[is_old] = np.where(body.sources[origins[is_old]] == LID, LID, origins[is_old])
    return Mesh(np.array(result.vert_properties)[:, :3], np.array(result.tri_verts, np.int64)), origins


def _in_openings(mesh: Mesh, origins: Array) -> Array:
    """A mask of the new faces that the user's own do not hold, such as the wall of a hole through a sheet."""
    faces = mesh.faces[origins == NEW]
    piece = components(faces[:, :2].ravel(), faces[:, 1:].ravel(), len(mesh.vertices))
    # An edge of the rim is one of a new face whose twin is not.
    start, end = faces.ravel(), faces[:, [1, 2, 0]].ravel()
    lengths = np.linalg.norm(mesh.vertices[end] - mesh.vertices[start], axis=1)
    on_lids, on_own = (
        np.bincount(piece[start], lengths * np.isin(end << 32 | start, f << 32 | f[:, [1, 2, 0]]), len(piece))
        for f in (mesh.faces[origins == LID], mesh.faces[origins >= 0])
    )
    return np.asarray((origins == NEW) & (on_lids > IN_AN_OPENING * (on_lids + on_own))[piece[mesh.faces[:, 0]]])


def _crumbs(mesh: Mesh, origins: Array, most: float) -> Array:
    """A mask of the faces of small pieces that the tools have made."""
    piece = components(mesh.faces[:, :2].ravel(), mesh.faces[:, 1:].ravel(), len(mesh.vertices))[mesh.faces[:, 0]]
    a, b, c = (mesh.vertices - mesh.vertices[:1])[mesh.faces.T]
    is_small = np.abs(np.bincount(piece, np.einsum("ij,ij->i", a, np.cross(b, c)))) < 6 * most
    is_new, is_open = (np.bincount(piece, origins == kind) > 0 for kind in (NEW, LID))
    return np.asarray((is_small & is_new & ~is_open)[piece])
