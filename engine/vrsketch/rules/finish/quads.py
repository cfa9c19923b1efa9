"""A mesh of quads alone.

The dense mesh collapses onto the nodes of a lattice, under the same guards as for a face budget, so no limb is lost
and vertices settle on creases. Its triangles are paired, and every face is split into quads and laid on the surface.
"""

from functools import partial

import numpy as np

from ...geometry.arrays import Array
from .clusters import Clusters
from .collapses import collapse_cheapest, without_crossings
from .columns import corners_of, dot, length, normalised, opposite_sides, sides_of
from .drape import draped
from .skin import Skin

# In edges of the dense mesh: the lattice of Dense Quads, and the finest that a budget gets.
DENSE_SPACING = 4.0
FINEST_SPACING = 2.2
# The lattice's spacing is tried this often, until the count is within this share of the budget.
TRIES = 6
NEAR_BUDGET = 0.85
# A cell that only grazes the surface leaves edges shorter than this share of the spacing, which collapse too.
GRAZING = 0.45
# Short edges go first, so that clusters grow evenly.
EVENNESS = 0.1
# Two triangles stay apart if their quad is worse than this. A rectangle is 0, and a straight angle alone is 1.
WORST_QUAD = 2.2
# The cosine of the widest angle that a quad may have.
WIDEST_CORNER = -0.9
# How much worse a quad is for its fold, by one less the fold's cosine.
FOLD_COST = 5.0


def quadded(skin: Skin, most: int | None) -> Skin:
    """At most this many quads, unless that would cost a part. With no limit they are nearly as fine as the skin."""
    dense, area = Clusters.of(skin), length(skin.area_normals).sum()
    edge = np.sqrt(2 * area / skin.faces.shape[1])
    if most is None:
        return draped(_split(*_cage(dense, DENSE_SPACING * edge)), skin)

    copies, cages = skin.face_count // skin.faces.shape[1], {}
    spacing = max(np.sqrt(4.5 * area * copies / most), FINEST_SPACING * edge)
    for _ in range(TRIES):
        cage = _cage(dense, spacing)
        count = copies * (cage[0].faces.size + cage[1].size)
        cages[count] = cage
        if count <= most and (count >= NEAR_BUDGET * most or spacing <= FINEST_SPACING * edge):
            break
        # Limbs keep their quads while the rest gets coarser, so the count falls more slowly than the area says.
        spacing = max(spacing * (2 * count / (most * (1 + NEAR_BUDGET))) ** 0.65, FINEST_SPACING * edge)
    count = max((count for count in cages if count <= most), default=min(cages))
    quads, triangles = cages[count]
    return quads if count > most and not triangles.size else draped(_split(quads, triangles), skin)


def _cage(dense: Clusters, spacing: float) -> tuple[Skin, Array]:
    """Coarse quads, and the triangles that are left among them."""
    points = dense.skin.points
    low, size = points.min(axis=1, keepdims=True), np.ptp(points, axis=1, keepdims=True)
    steps = np.maximum(np.round(size / spacing), 1)
    nodes = np.ravel_multi_index(
        tuple(np.round((points - low) / size * steps).astype(int)), steps[:, 0].astype(int) + 1
    )
    return _paired(without_crossings(dense, partial(_step, nodes=nodes, spacing=spacing)).skin)


def _step(clusters: Clusters, watched: Array, nodes: Array, spacing: float) -> Clusters | None:
    edges = clusters.edges()
    collapse = partial(collapse_cheapest, clusters, watched, share=0.7, evenness=EVENNESS, most=edges.size)
    return collapse(edges.compress(np.equal(*nodes[clusters.founders[edges]]), axis=1)) or collapse(
        edges.compress(length(np.subtract(*corners_of(clusters.skin.points, edges))) < GRAZING * spacing, axis=1)
    )


def _paired(skin: Skin) -> tuple[Skin, Array]:
    count, opposite = skin.faces.shape[1], opposite_sides(skin.faces)
    side = np.flatnonzero(np.arange(len(opposite)) < opposite)
    (start, end), apex = sides_of(skin.faces), np.roll(skin.faces, 1, axis=0).ravel()
    quads = np.array([start[side], apex[opposite[side]], end[side], apex[side]])
    halves = np.array([side, opposite[side]]) % count

    corners = corners_of(skin.points, quads)
    sides = [normalised(corners[at] - corners[at - 1]) for at in range(4)]
    cosines = np.array([-dot(sides[at], sides[at - 1]) for at in range(4)])
    normals = corners_of(normalised(skin.area_normals), halves)
    flaws = np.abs(cosines).sum(axis=0) + FOLD_COST * (1 - dot(*normals))
    diagonal = corners[2] - corners[0]
    is_convex = (dot(sides[1] - sides[0], diagonal) > 0) & (dot(sides[3] - sides[2], diagonal) < 0)
    usable = np.flatnonzero((flaws < WORST_QUAD) & (cosines.min(axis=0) > WIDEST_CORNER) & is_convex)

    is_paired, chosen = np.zeros(count, bool), []
    for quad in usable[np.argsort(flaws[usable])]:
        first, second = halves[:, quad]
        if not (is_paired[first] or is_paired[second]):
            is_paired[first] = is_paired[second] = True
            chosen.append(quad)
    return Skin(skin.points, quads[:, chosen], skin.axis), skin.faces[:, ~is_paired]


def _split(quads: Skin, triangles: Array) -> Skin:
    """A quad for each corner of each face. Its first vertex is that corner, and its third the face's middle."""
    start, end = np.hstack([sides_of(quads.faces), sides_of(triangles)])
    keys, edge = np.unique(np.minimum(start, end) << 32 | np.maximum(start, end), return_inverse=True)
    points = [quads.points, (quads.points[:, keys >> 32] + quads.points[:, keys & 0xFFFFFFFF]) / 2]
    # A quad's middle is on the diagonal of its two triangles, so the surface stays as it is, without crossings.
    centres = [quads.points[:, quads.faces[::2]].mean(axis=1), quads.points[:, triangles].mean(axis=1)]
    faces = []
    for corners, edges, centre in zip(
        (quads.faces, triangles), np.split(edge, [quads.faces.size]), centres, strict=True
    ):
        after = quads.count + edges.reshape(corners.shape)
        middle = np.broadcast_to(sum(part.shape[1] for part in points) + np.arange(corners.shape[1]), corners.shape)
        faces.append(np.array([corners, after, middle, np.roll(after, 1, axis=0)]).reshape(4, -1))
        points.append(centre)
    return Skin(np.hstack(points), np.hstack(faces), quads.axis)
