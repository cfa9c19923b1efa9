"""Which exact surface each vertex was meant to lie on."""

from dataclasses import replace

import numpy as np

from ....geometry.arrays import Array
from ..columns import dot
from .balls import balls
from .burrs import without_burrs
from .creases import FOLDS
from .growth import closed, grown, walls, without_outliers
from .planes import broad_planes, narrow_planes
from .regular import regular_planes, regular_rounds
from .rounds import round_parts, straightened
from .scan import Scan
from .surfaces import FREE, Surfaces, heights

# A surface's own shoulders are this many rings wide, and face its way by this cosine.
SHOULDERS = (2, 0.8)
# What is nearer than this to a broad face may be its rounded edge, but is no face of its own.
BEVELS = (3, 0.58)
# The rim of a board is within this many rings of its faces.
RIM_RINGS = 4
# The leeway that small surfaces get however steady the hand.
SMALL_LEEWAY = 1.1
# In the model's units: the scatter that a hand explains at a leeway of one.
HAND_SCATTER = 0.008
# The share of a narrow face's border that must be creases.
CREASES = 0.55
# A narrow face could be a strip of a rod, unless this share of its border is with a surer surface, or of it is level.
BACKING = 0.25
NARROW_LEVEL_SHARE = 0.5
# Dropping a surface takes creases from its neighbours, so all are judged this often.
ROUNDS = 3
# A surface is a dent or a lump in another, this many times larger, that it runs on into along this share of its border.
LARGER = 4
DENT = 0.4
# In the model's units: anything deeper is relief, such as a drawer's front.
DEEPEST_DENT = 0.02
# In the model's units: a lower step between two surfaces does not show.
STEP = 0.004
# A surface may end this far from the mesh, in the model's units, along this share of its border. Creases are exempt.
TEAR = 0.007
TORN_SHARE = 0.25
# A face has walls if it has this area in the model's units, and this share of its border is at edges.
WALLED_AREA = 0.15
WALLED_EDGES = 0.85


def meant_surfaces(scan: Scan, floor: Surfaces, leeway: float) -> tuple[Scan, Surfaces]:
    """The scan comes back with its burrs taken off and its rods straightened."""
    broad = broad_planes(scan, leeway)
    flat = regular_planes(broad, leeway)
    scan = without_burrs(scan, flat, leeway)
    left = grown(scan, flat, *SHOULDERS).free & floor.free
    # On rods and rims the grid's own error outweighs that of a steady hand.
    small = float(np.clip(2 * leeway, 0, max(leeway, SMALL_LEEWAY)))
    parts = round_parts(scan, left, small)
    scan, rounds = straightened(scan, parts), regular_rounds(parts, scan.web.count, small)
    rounds += balls(scan, left & rounds.free, small)
    left &= grown(scan, flat, *BEVELS).free & grown(scan, rounds, *SHOULDERS).free
    found = broad + narrow_planes(scan, left, (small, leeway))
    # A board's rim may run on into the side of a bent leg, so it is also tried alone.
    found += narrow_planes(
        scan, left & (found.of_vertex < 0) & scan.web.widened(~flat.free, RIM_RINGS), (small, leeway)
    )
    surfaces = without_outliers(scan, regular_planes(found, leeway), HAND_SCATTER * leeway**3) + rounds + floor

    others = (0, len(rounds) + len(floor))
    is_narrow = np.pad(np.arange(len(found.areas)) >= len(flat), others)
    is_level = np.pad(found.level_share > NARROW_LEVEL_SHARE, others)
    has_walls = (broad.areas > WALLED_AREA) & (scan.borders(broad.of_vertex)[0] > WALLED_EDGES)
    rims = walls(scan, flat.only(has_walls), grown(scan, surfaces, *SHOULDERS).free)
    kept = _believed(scan, grown(scan, surfaces + rims, 3), is_narrow * CREASES, is_narrow & ~is_level)
    surfaces, flat = surfaces.only(kept), flat.only(kept[: len(flat)] & has_walls)
    surfaces += walls(scan, flat, grown(scan, surfaces, *SHOULDERS).free)
    is_narrow, joined = np.isin(range(len(surfaces)), np.flatnonzero(is_narrow[kept])), closed(scan, surfaces)
    if not (kept := _blend_in(scan, joined)).all():
        is_narrow, joined = is_narrow[kept], closed(scan, surfaces.only(kept))
    return scan, _without_steps(scan, _as_full(scan, joined, np.flatnonzero(is_narrow)))


def _borders(scan: Scan, surfaces: Surfaces) -> tuple[Array, ...]:
    """For each edge that leaves a surface: its first vertex, the two surfaces, and their cosine and gap."""
    own, other = surfaces.of_vertex[scan.web.start], surfaces.of_vertex[scan.web.end]
    edges = np.flatnonzero((own != other) & (own != FREE))
    vertex, own, other = scan.web.start[edges], own[edges], other[edges]
    (height, normal), (over, beyond) = (
        heights(surfaces.quadrics[:, of], scan.points[:, vertex]) for of in (own, other)
    )
    return vertex, own, other, dot(normal, beyond), np.abs(height - over)


def _believed(scan: Scan, surfaces: Surfaces, needed: Array, is_doubtful: Array) -> Array:
    """A mask of the first surfaces, which `needed` describes. Those after them are walls."""
    _, own, other, cosines, gaps = _borders(scan, surfaces)
    count, is_crease = len(needed), (other != FREE) & (cosines < FOLDS[1])

    def shares(neighbours: Array, wall: float) -> Array:
        worth = np.pad(neighbours.astype(float), (0, len(surfaces) - count), constant_values=wall)
        totals = np.bincount(own, minlength=count).clip(1)
        return np.asarray(np.bincount(own, is_crease * worth[other], count) / totals)[:count]

    sizes = np.bincount(surfaces.of_vertex + 1, minlength=len(surfaces) + 1)[1:]
    runs_on = (other != FREE) & (cosines > FOLDS[1]) & (gaps < DEEPEST_DENT) & (sizes[other] > LARGER * sizes[own])
    kept = (np.bincount(own, runs_on, count) < DENT * np.bincount(own, minlength=count).clip(1))[:count]
    for _ in range(ROUNDS):
        kept &= (shares(kept, 0.8) >= needed) & (~is_doubtful | (shares(kept & ~is_doubtful, 0) > BACKING))
    return kept


def _blend_in(scan: Scan, surfaces: Surfaces) -> Array:
    """False for the planes that would stand out of a curve as facets."""
    vertex, own, other, _, _ = _borders(scan, surfaces)
    height = heights(surfaces.quadrics[:, own], scan.points[:, vertex])[0]
    is_fitted_plane = (surfaces.scatter > 0) & ~surfaces.quadrics[:6].any(axis=0)
    is_torn = (other == FREE) & (np.abs(height) > TEAR) & is_fitted_plane[own]
    return np.asarray(np.bincount(own, is_torn - TORN_SHARE, len(surfaces)) <= 0)


def _as_full(scan: Scan, surfaces: Surfaces, narrow: Array) -> Surfaces:
    """A narrow face moves in by as much as its new edges add, so that a bar gets no stouter."""
    members = np.flatnonzero(np.isin(surfaces.of_vertex, narrow))
    owners, areas, quadrics = surfaces.of_vertex[members], scan.areas[members], surfaces.quadrics.copy()
    height = heights(quadrics[:, owners], scan.points[:, members])[0]
    # Faces of one plane stay in one plane.
    alike = np.unique(quadrics.round(9), axis=1, return_inverse=True)[1].ravel()
    totals = np.bincount(alike[surfaces.of_vertex[~surfaces.free]], scan.areas[~surfaces.free], len(surfaces))
    quadrics[9] -= (np.bincount(alike[owners], areas * height, len(surfaces)) / totals.clip(1e-12))[alike]
    return replace(surfaces, quadrics=quadrics)


def _without_steps(scan: Scan, surfaces: Surfaces) -> Surfaces:
    """Surfaces that pass each other without meeting are parted by free vertices, which form a slope between them."""
    vertex, _, other, cosines, gaps = _borders(scan, surfaces)
    is_step = (other != FREE) & ((cosines < FOLDS[0]) | ((cosines > FOLDS[1]) & (gaps > STEP)))
    of_vertex = surfaces.of_vertex.copy()
    of_vertex[vertex[is_step]] = FREE
    return replace(surfaces, of_vertex=of_vertex)
