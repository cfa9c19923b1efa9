"""Joining the pieces of a shape that belong together."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import ndimage
from scipy.cluster.hierarchy import DisjointSet

from ...geometry.arrays import Array, times
from ...geometry.field import THINNEST, FineField, balls
from ...geometry.isosurface import Pieces
from ...geometry.sketch import Sketch

# In the model's units: a rod that stops this short of another piece was meant to touch it.
NEAR_MISS = 0.09
# In the model's units: a leg is taken up across a gap of this much, as people draw legs hastily.
LEG_REACH = 0.8
# In the model's units: the length next to a tip that is looked at to tell a rod.
TIP_LENGTH = 0.2
# In the model's units: what has a larger radius there is a body.
STOUTEST = 0.07
# A rod is a leg if the Z of its direction is above this.
STEEP = 0.75
# The share of its way by which a rod may turn aside to reach a piece.
ASIDE = 0.25
# In the model's units: the parts this near the floor are feet.
FOOT_HEIGHT = 0.25
# In the model's units: feet must be spread by this much both ways to stand on.
STANCE = 0.1
# A shape of more pieces than this is meant to be loose.
MOST_PIECES = 24


def join_pieces(field: FineField, pieces: Pieces, dense: Sketch, mirror: int | None) -> FineField | None:
    """The field with rods across its gaps, if it needs any. A piece is joined once, and along a stroke if it can be."""
    if np.count_nonzero(pieces.volume > 0) < 2:
        return None
    joined = DisjointSet(range(len(pieces.volume)))
    links = [*_along_strokes(pieces, dense, joined, field.cell), *_from_tips(field, pieces, dense, joined)]
    if not links:
        return None
    rods = Sketch.join(links).resample(field.cell / 2)
    if mirror is not None:
        rods = rods.with_image(mirror)
    assert rods.radii is not None
    return replace(field, values=np.minimum(field.values, balls(field, rods.points, rods.radii)))


def _along_strokes(pieces: Pieces, dense: Sketch, joined: DisjointSet, cell: float) -> Iterator[Sketch]:
    """The shortest runs of stroke from one piece to another."""
    near, vertex = pieces.touching(dense.points)
    piece = pieces.of_vertex[vertex]
    crossings = np.flatnonzero((np.diff(piece) != 0) & (np.diff(dense.owners[near]) == 0))
    for at in crossings[np.argsort(np.diff(dense.travel[near])[crossings], kind="stable")]:
        if joined.merge(piece[at], piece[at + 1]):
            first, last = pieces.mesh.vertices[vertex[at : at + 2]]
            yield _rod([first, *dense.points[near[at] + 1 : near[at + 1]], last], THINNEST * cell)


def _from_tips(field: FineField, pieces: Pieces, dense: Sketch, joined: DisjointSet) -> Iterator[Sketch]:
    """Rods that go on from their tips: across a near miss, or as a leg, up to what it carries."""
    kept = pieces.wanted(dense)
    if not 1 < np.count_nonzero(kept) <= MOST_PIECES:
        return
    vertices, owners = pieces.mesh.vertices[kept[pieces.of_vertex]], pieces.of_vertex[kept[pieces.of_vertex]]
    has_legs, found = _stands_on_feet(field, vertices[:, 2].min()), []
    for piece in np.flatnonzero(kept):
        others = np.flatnonzero(owners != piece)
        for tip, heading, radius in _rod_tips(vertices[owners == piece]):
            reach = LEG_REACH if has_legs and heading[2] > STEEP else NEAR_MISS
            if (at := _aimed_at(vertices[others] - tip, heading, reach)) is not None:
                radius, end = max(radius, THINNEST * field.cell), vertices[others[at]]
                # The rod starts inside the old one, and stops before it would come out of a thin board.
                path = [tip - 2 * radius * heading, end - (radius - THINNEST * field.cell) * heading]
                found.append((np.linalg.norm(end - tip), piece, owners[others[at]], _rod(path, radius)))
    for _, piece, other, rod in sorted(found, key=lambda link: link[0]):
        if joined.merge(piece, other):
            yield rod


def _rod_tips(vertices: Array) -> Iterator[tuple[Array, Array, float]]:
    """The place, the direction and the radius of each of a piece's far ends that is a rod's."""
    along = times(vertices, _longest_axis(vertices))
    for end in vertices[np.unique([along.argmin(), along.argmax(), vertices[:, 2].argmax()])]:
        near = vertices[np.linalg.norm(vertices - end, axis=1) < TIP_LENGTH]
        middle, heading = near.mean(axis=0), _longest_axis(near)
        heading *= np.sign((end - middle) @ heading)
        radii = np.linalg.norm(np.cross(near - middle, heading), axis=1)
        length = times(near - middle, heading).max()
        if radii.max() < 1.3 * STOUTEST and radii.mean() < min(STOUTEST, 0.75 * length):
            yield middle + length * heading, heading, float(np.median(radii))


def _longest_axis(points: Array) -> Array:
    spokes = points - points.mean(axis=0)
    return np.asarray(np.linalg.eigh(np.einsum("ni,nj->ij", spokes, spokes))[1][:, -1])


def _aimed_at(offsets: Array, heading: Array, reach: float) -> int | None:
    """Which of these points, seen from a tip, is nearest and most in line with it."""
    ahead, aside = times(offsets, heading), np.linalg.norm(np.cross(offsets, heading), axis=1)
    in_cone = np.flatnonzero((ahead > 0) & (ahead < reach) & (aside < STOUTEST + ASIDE * ahead))
    return int(in_cone[(ahead + 4 * aside)[in_cone].argmin()]) if len(in_cone) else None


def _stands_on_feet(field: FineField, floor: float) -> bool:
    """Whether the lowest parts are spread out as feet are. Only then are loose upright rods taken for legs."""
    soles = (field.values[..., : int((floor + FOOT_HEIGHT - field.origin[2]) / field.cell) + 1] < 0).any(axis=2)
    if ndimage.label(soles)[1] < 2:
        return False
    return bool(np.linalg.eigvalsh(np.cov(np.nonzero(soles)))[0] * field.cell**2 > STANCE**2)


def _rod(path: list[Array], radius: float) -> Sketch:
    return replace(Sketch.from_strokes([path]), radii=np.full(len(path), radius))
