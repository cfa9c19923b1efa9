"""A flat region as fine triangles, which heights raise into a solid on both of its sides."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from manifold3d import CrossSection, Manifold
from scipy import ndimage
from scipy.spatial import Delaunay, KDTree

from ..geometry.arrays import Array, ranks, unit
from ..geometry.booleans import to_solid
from ..geometry.mesh import Mesh
from ..rules.finish.columns import opposite_sides, sides_of
from ..rules.finish.skin import split_edges

# Points of the rim are at most this share of the region's size apart.
SPACING = 1 / 70
# And at most this share of its mean width, so that a slim region is as round as a stout one.
SLIM_SPACING = 1 / 4
# However slim or winding, the rim gets about this many points at most.
MOST_RIM_POINTS = 1200
# The least and the greatest angle between the points of a rib, on the round that it will be raised to.
RIB_STEPS = np.radians([9, 22])


@dataclass(frozen=True)
class Membrane:
    """`points` is (n, 2), and `depths` their distances from the rim. `radius` is the greatest."""

    points: Array
    faces: Array
    depths: Array
    radius: float

    @classmethod
    def of(cls, region: CrossSection, ribs: bool = False) -> Membrane:
        """It has points along the region's ridges, and with `ribs` on lines from the rim to the ridges."""
        loops = _loops(region)
        length = sum(np.linalg.norm(np.diff(loop, axis=0), axis=1).sum() for loop in loops)
        spacing = min(SPACING * np.ptp(np.vstack(loops), axis=0).max(), SLIM_SPACING * 2 * region.area() / length)
        spacing = max(spacing, length / MOST_RIM_POINTS)
        rims = [_divided(loop, spacing) for loop in loops]
        rim = np.vstack(rims)
        edge = KDTree(np.vstack([_divided(loop, spacing / 8) for loop in loops]))
        ridges = _inside(region, _circle_centres(rim[Delaunay(rim, qhull_options="QJ").simplices]))
        radius = float(edge.query(ridges)[0].max(initial=0))
        points = np.vstack([rim, _inside(region, _ribs(rims, spacing))]) if ribs else rim
        points = np.vstack([points, _apart(ridges, points, spacing / 2 if ribs else spacing / 8)])

        faces = Delaunay(points).simplices.astype(np.intp)
        faces = faces[areas(points, faces) > 1e-9 * spacing**2]
        faces = faces[np.array(region.winding_number(points[faces].mean(axis=1)), bool)]
        start, end = sides_of(faces.T)
        is_edge = opposite_sides(faces.T) == np.arange(len(start))
        on_rim = np.bincount(start[is_edge], minlength=len(points)) > 0
        # The two sides would touch along an edge that runs from rim to rim, unless it gets a point between.
        across = on_rim[start] & on_rim[end] & ~is_edge & (start < end)
        faces = split_edges(faces.T, start[across], end[across], len(points)).T
        points = np.vstack([points, (points[start[across]] + points[end[across]]) / 2])
        depths = edge.query(points)[0].clip(1e-3 * spacing)
        depths[np.flatnonzero(on_rim)] = 0
        used = np.unique(faces)
        return cls(points[used], np.searchsorted(used, faces), depths[used], radius)

    def raised(self, heights: Array) -> Manifold:
        """The solid from -heights to heights. Those of the rim are all zero, or all above it."""
        count, start, end = len(self.points), *sides_of(self.faces.T)
        under = np.where(heights > 0, count, 0) + np.arange(count)
        is_wall = (opposite_sides(self.faces.T) == np.arange(len(start))) & (heights[start] > 0)
        a, b = start[is_wall], end[is_wall]
        faces = [self.faces, under[self.faces[:, ::-1]], np.c_[b, a, under[a]], np.c_[b, under[a], under[b]]]
        return to_solid(Mesh(np.vstack([np.c_[self.points, heights], np.c_[self.points, -heights]]), np.vstack(faces)))


def areas(points: Array, faces: Array) -> Array:
    a, b = points[faces[:, 1]] - points[faces[:, 0]], points[faces[:, 2]] - points[faces[:, 0]]
    return np.asarray((a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]) / 2)


def _loops(region: CrossSection) -> list[Array]:
    return [np.vstack([polygon, polygon[:1]]) for polygon in region.to_polygons()]


def _divided(loop: Array, spacing: float) -> Array:
    """The loop's own points, and more along its long sides."""
    steps = np.diff(loop, axis=0)
    counts = np.ceil(np.linalg.norm(steps, axis=1) / spacing).astype(int).clip(1)
    return np.asarray(
        loop[:-1].repeat(counts, 0) + (steps / counts[:, None]).repeat(counts, 0) * ranks(counts)[:, None]
    )


def _ribs(rims: list[Array], spacing: float) -> Array:
    """Points that are evenly spaced once raised. They line up with the rim's, as the steep side would else ripple."""
    rim, ribs = np.vstack(rims), []
    for loop in rims:
        sides = unit(np.roll(loop, -1, axis=0) - loop)
        inward = unit(sides + np.roll(sides, 1, axis=0))[:, ::-1] * (-1, 1)
        chords = rim - loop[:, None]
        squares, rises = (chords**2).sum(axis=2), (chords * inward[:, None]).sum(axis=2)
        # The largest circle that touches the rim at each point. Its nearest neighbours say more of kinks than of width.
        radii = np.where((rises > 0) & (squares > (1.5 * spacing) ** 2), squares / (2 * rises.clip(1e-300)), np.inf)
        radii = ndimage.gaussian_filter1d(radii.min(axis=1).clip(max=np.ptp(loop, axis=0).min() / 2), 3, mode="wrap")
        angles = np.arange(1, np.pi / 2 / RIB_STEPS[0])[:, None] * (spacing / radii).clip(*RIB_STEPS)
        flat = loop + inward * (radii * (1 - np.cos(angles)))[..., None]
        ribs.append(np.dstack([flat, radii * np.sin(angles)])[angles < np.pi / 2 - RIB_STEPS[0] / 2])
    return _apart(np.vstack(ribs), np.c_[rim, np.zeros(len(rim))], 0.4 * spacing)[:, :2]


def _circle_centres(triangles: Array) -> Array:
    """Of the rim's Delaunay triangles, these lie along the middle of the region."""
    sides = triangles[:, 1:] - triangles[:, :1]
    squares = (sides**2).sum(axis=2, keepdims=True)
    kept = np.abs(np.linalg.det(sides)) > 1e-6 * squares.max(axis=(1, 2))
    return np.asarray(triangles[kept, 0] + np.linalg.solve(sides[kept], squares[kept] / 2)[..., 0])


def _inside(region: CrossSection, points: Array) -> Array:
    return points[np.array(region.winding_number(points), bool)]


def _apart(points: Array, others: Array, gap: float) -> Array:
    """Those of the points that keep this gap from each other, and from the others."""
    points = points[KDTree(others).query(points)[0] > gap]
    kept = np.ones(len(points), bool)
    for index, near in enumerate(KDTree(points).query_ball_point(points, gap)):
        if kept[index]:
            kept[near], kept[index] = False, True
    return points[kept]
