"""Joining solids with a fillet in each crease between them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from manifold3d import Manifold, OpType
from scipy.spatial import KDTree

from ..geometry.arrays import Array, ranks, unit
from ..geometry.booleans import to_mesh, to_solid
from ..geometry.mesh import Mesh
from ..rules.finish.columns import columns, opposite_sides, sides_of
from ..rules.finish.crossings import crossing_pairs
from ..rules.finish.skin import split_edges
from .flips import delaunay

# The sine of the least angle at which two surfaces make a crease. Flush faces get no fillet.
LEAST_CREASE = 0.25
# In radii: the spacing of the points that stand for a crease.
SPACING = 0.15
# In radii: the longest edge near a crease, before rings are cut into it.
LONGEST_EDGE = 0.9
# In radii from the crease: the rings of vertices that carry the fillet's curve.
RINGS = (1.0, 0.6, 0.27)
# A ring that passes within this share of an edge's end goes through that end, which avoids slivers.
SNAP = 0.08
# A vertex follows this many points of the crease, which rounds the fillet at the crease's corners.
FOLLOWED = 24
# Each fading may cause a new crossing at its edge, but seldom twice.
FADINGS = 3
# In fillets: the length that is taken as the model's unit, in which the test for crossings has its tolerance.
MODEL_UNIT = 50
# In radii: the length of all creases together. Beyond it the finest fillets are left out, which bounds the work.
MOST_LENGTH = 2500


@dataclass(frozen=True)
class Creases:
    """Points along the creases. Each has its stretch of crease, its fillet's radius, and its move onto the fillet."""

    tree: KDTree
    stretches: Array
    radii: Array
    moves: Array

    def nearest(self, points: Array, beyond: float = 0.0) -> tuple[Array, Array]:
        """The distance to the nearest crease, and its radius. The search ends this far beyond twice any radius."""
        reach = 2 * self.radii.max() + beyond
        distances, index = self.tree.query(points, distance_upper_bound=reach)
        return distances.clip(max=reach), self.radii.take(index, mode="clip")


def filleted_union(solids: Sequence[Manifold], radius: float | Sequence[float]) -> Manifold:
    """With a radius for each solid, a crease takes the lesser of its two. Nothing farther from a crease moves."""
    solids = [solid.as_original() for solid in solids]
    union = Manifold.batch_boolean(solids, OpType.Add)
    runs = union.to_mesh64()
    place = {solid.original_id(): index for index, solid in enumerate(solids)}
    owners = np.repeat([place[run] for run in runs.run_original_id], np.diff(runs.run_index).astype(int) // 3)
    mesh = to_mesh(union)
    if not len(owners) or not (creases := _creases(mesh, owners, np.broadcast_to(radius, len(solids)))):
        return union
    mesh = _with_rings(_refined(mesh, creases), creases)
    return to_solid(Mesh(mesh.vertices + _without_crossings(mesh, _moves(mesh.vertices, creases)), mesh.faces))


def _without_crossings(mesh: Mesh, moves: Array) -> Array:
    """In a narrow gap a fillet may fold, or meet another. It fades out around such places."""
    moved = np.flatnonzero(moves.any(axis=1))
    faces = columns(mesh.faces[np.isin(mesh.faces, moved).any(axis=1)])
    reach = 2 * np.abs(moves).max()
    for _ in range(FADINGS if reach else 0):
        crossed = np.unique(faces[:, crossing_pairs(columns(mesh.vertices + moves) / (MODEL_UNIT * reach), faces)])
        if not len(crossed):
            break
        distances = KDTree(mesh.vertices[crossed]).query(mesh.vertices[moved], distance_upper_bound=reach)[0]
        moves[moved] *= np.sin(np.pi / 2 * (distances / reach).clip(max=1))[:, None] ** 2
    return moves


def _normals(vertices: Array, faces: Array) -> Array:
    a, b, c = np.moveaxis(vertices[faces], -2, 0)
    return np.cross(b - a, c - a)


def _creases(mesh: Mesh, owners: Array, radii: Array) -> Creases | None:
    (start, end), other = sides_of(mesh.faces.T), opposite_sides(mesh.faces.T)
    face = np.arange(len(start)) % len(owners)
    side = np.flatnonzero(owners[face] < owners[face[other]])
    faces = np.array([face[side], face[other[side]]])
    first, steps = mesh.vertices[start[side]], mesh.vertices[end[side]] - mesh.vertices[start[side]]
    normals = unit(_normals(mesh.vertices, mesh.faces[faces]))
    # From the crease, each of these runs straight into one of its two faces.
    away = np.cross(normals, [unit(steps), -unit(steps)])
    radius = radii[owners[faces]].min(axis=0)
    lengths = np.linalg.norm(steps, axis=1) / radius.clip(1e-300)
    is_hollow = ((away[0] * normals[1]).sum(axis=1) > 0) & (np.linalg.norm(away.sum(axis=0), axis=1) > LEAST_CREASE)
    kept = np.flatnonzero(is_hollow & (lengths > 1e-3) & (radius > 0))
    sizes, size = np.unique(-radius[kept], return_inverse=True)
    kept = kept[np.cumsum(np.bincount(size, lengths[kept], len(sizes)))[size] < MOST_LENGTH]
    if not len(kept):
        return None
    counts = np.ceil(lengths[kept] / SPACING).astype(int)
    edge = kept.repeat(counts)
    points = first[edge] + steps[edge] * ((ranks(counts) + 0.5) / counts.repeat(counts))[:, None]
    # The fillet is the Bézier curve from one face to the other, whose middle is this far from the crease.
    stretches = steps[edge] / counts.repeat(counts)[:, None]
    return Creases(KDTree(points), stretches, radius[edge], (away.sum(axis=0) * radius[:, None] / 4)[edge])


def _refined(mesh: Mesh, creases: Creases) -> Mesh:
    """Long edges that may come within a fillet are halved, until none is left. Slivers would fold as they bend."""
    vertices, faces, is_new = mesh.vertices, mesh.faces.T, np.less(*creases.nearest(mesh.vertices))
    judged = np.zeros(0, np.int64)
    while is_new.any():
        faces = delaunay(vertices, faces, is_new)
        start, end = sides_of(faces)
        start, end = start[start < end], end[start < end]
        keys = start.astype(np.int64) << 32 | end
        unseen, judged = ~np.isin(keys, judged, assume_unique=True), keys
        start, end = start[unseen], end[unseen]
        lengths = np.linalg.norm(vertices[start] - vertices[end], axis=1)
        long = lengths > LONGEST_EDGE * creases.radii.min()
        start, end, lengths = start[long], end[long], lengths[long]
        middles = (vertices[start] + vertices[end]) / 2
        distances, radii = creases.nearest(middles, lengths.max(initial=0) / 2)
        halved = (lengths > LONGEST_EDGE * radii) & (distances - lengths / 2 < radii)
        faces = split_edges(faces, start[halved], end[halved], len(vertices))
        is_new = np.arange(len(vertices) + halved.sum()) >= len(vertices)
        vertices = np.vstack([vertices, middles[halved]])
    return Mesh(vertices, faces.T)


def _with_rings(mesh: Mesh, creases: Creases) -> Mesh:
    vertices, faces = mesh.vertices, mesh.faces.T
    levels = np.divide(*creases.nearest(vertices))
    for ring in RINGS:
        start, end = sides_of(faces)
        across = (levels[start] < ring) & (levels[end] > ring)
        start, end = start[across], end[across]
        shares = (ring - levels[start]) / (levels[end] - levels[start])
        cut = (shares > SNAP) & (shares < 1 - SNAP)
        start, end = start[cut], end[cut]
        faces = split_edges(faces, start, end, len(vertices))
        vertices = np.vstack([vertices, vertices[start] + shares[cut, None] * (vertices[end] - vertices[start])])
        levels = np.append(levels, np.full(len(start), ring))
    return Mesh(vertices, faces.T)


def _moves(vertices: Array, creases: Creases) -> Array:
    moves = np.zeros_like(vertices)
    near = np.flatnonzero(np.less(*creases.nearest(vertices)))
    _, index = creases.tree.query(vertices[near], [*range(1, 1 + min(FOLLOWED, len(creases.radii)))])
    offsets, stretches = vertices[near, None] - creases.tree.data[index], creases.stretches[index]
    lengths = np.linalg.norm(stretches, axis=2)
    shares = ((offsets * stretches).sum(axis=2) / lengths**2).clip(-0.5, 0.5)
    levels = np.linalg.norm(offsets - shares[..., None] * stretches, axis=2) / creases.radii[index]
    weights = lengths * np.exp(-(levels**2 - levels.min(axis=1, keepdims=True) ** 2) / SPACING**2)
    followed = (creases.moves[index] * weights[..., None]).sum(axis=1) / weights.sum(axis=1, keepdims=True)
    moves[near] = followed * (1 - levels.min(axis=1, keepdims=True)) ** 2
    return moves
