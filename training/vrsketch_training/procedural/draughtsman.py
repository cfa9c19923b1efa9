"""Sketches of a procedural shape, in the many ways that people draw."""

import numpy as np
from scipy.spatial import KDTree
from skimage.measure import find_contours

from vrsketch.geometry.arrays import Array, unit
from vrsketch.geometry.sketch import Sketch
from vrsketch.synthesis.selection import select_curves, split_at_corners

from ..field import CELL, Field
from .flat_drawing import part_outlines, thinnest_side
from .parts import Role
from .shapes import CURVE_SPACING, Shape

SECTIONS_PER_AXIS = 6
# A place that is further than this from every stroke has not been drawn.
UNDRAWN = 0.3
# People draw a wall of up to this thickness as if it had none.
SHEET = 0.038
# From this thickness on they draw on its faces.
NO_SHEET = 0.046


class Draughtsman:
    """Finds the curves across a shape once, and then draws it any number of times."""

    def __init__(self, shape: Shape, rng: np.random.Generator) -> None:
        self.shape, self.rng = shape, rng
        surface = shape.field.surface_points()
        self.area = len(surface) * (2 * CELL) ** 2
        self.sections = [_sections(shape.field, surface, axis, rng) for axis in range(3)]
        self.scribbles = _scribbles(shape.field, surface, rng)

    def draw(self) -> Sketch:
        """A clean sketch with the main lines first."""
        shape, rng = self.shape, self.rng
        if shape.is_rounded and rng.random() < 0.2:
            return part_outlines(shape, thinnest_side(shape), rng)
        as_line = shape.girths < rng.choice([0, 0.03, 0.045, 0.07], p=[0.33, 0.22, 0.2, 0.25])
        outlines = self._curves(np.where(as_line, shape.roles == Role.SPINE, shape.roles == Role.OUTLINE))
        fillers = [self._curves(~as_line & (shape.roles == Role.GUIDE)), *self.sections, self.scribbles]
        # A simple shape is often given no more than its outlines.
        is_bare = rng.random() < (0.45 if len(outlines) < 14 else 0.14)
        wanted = (rng.random(5) < (0.55, 0.6, 0.6, 0.65, 0.22)) & (not is_bare)
        filler = Sketch.join([curves for curves, take in zip(fillers, wanted, strict=True) if take])
        if len(filler) and rng.random() < 0.45:
            # People often leave the underside bare.
            filler = filler.keep(shape.field(filler.points - (0, 0, 2 * CELL)) < 1.3 * CELL)
        if len(filler) and shape.is_winged and rng.random() < 0.5:
            is_rib = (rng.random(len(filler)) < 0.12)[filler.owners]
            filler = filler.keep(is_rib | (_walls(filler, shape.field)[2][:, 0] > NO_SHEET + CELL))
        if rng.random() < 0.6:
            outlines = split_at_corners(outlines)
        if rng.random() < 0.3:
            filler = split_at_corners(filler, 50)
        curves = Sketch.join([outlines, filler])
        if not len(curves) or curves.lengths.max() < 0.5:
            curves = Sketch.join(self.sections)
        is_outline = np.arange(len(curves)) < len(outlines)
        priority = curves.lengths.clip(0, 1.5) * rng.lognormal(0, 0.5, len(curves))
        style = rng.random()
        if style < 0.6:
            priority += 100 * is_outline
            budget = outlines.lengths.sum() * 0.8 + self.area**0.5 * rng.uniform(0, 1) ** 1.5 * 16
        else:
            priority *= np.where(is_outline, rng.uniform(0.7, 4) if style < 0.93 else 0.2, 1)
            budget = self.area**0.5 * rng.uniform(8, 26)
        order = np.argsort(-priority)
        order = order[curves.lengths[order] > rng.uniform(0.04, 0.16)]
        gap = np.exp(rng.uniform(np.log(0.018), np.log(0.095)))
        drawn = select_curves(curves.take(order), gap, max(budget, 4), rng.uniform(0.25, 0.6))
        if rng.random() < 0.85:
            drawn = with_far_strokes(drawn, self._curves(shape.roles == Role.SPINE))
        return _inside_sheets(drawn, shape.field) if rng.random() < 0.7 else drawn

    def _curves(self, mask: Array) -> Sketch:
        return self.shape.curves.take(np.flatnonzero(mask))


def with_far_strokes(drawn: Sketch, others: Sketch) -> Sketch:
    """The sketch, and those of the other strokes that reach far from it, lest a whole part go undrawn."""
    if not len(others):
        return drawn
    gaps = KDTree(drawn.points[::3], balanced_tree=False).query(others.points[::3], distance_upper_bound=UNDRAWN)[0]
    return Sketch.join([drawn, others.take(np.unique(others.owners[::3][np.isinf(gaps)]))])


def _walls(sketch: Sketch, field: Field) -> tuple[Array, Array, Array]:
    """At each point: the distance, the normal, and the wall's thickness, which is too low for more than a sheet."""
    distance, normal = field.with_normals(sketch.points)
    surface = sketch.points - normal * distance
    return distance, normal, NO_SHEET - field(surface - normal * NO_SHEET)[:, None]


def _inside_sheets(sketch: Sketch, field: Field) -> Sketch:
    """People take a sheet to have no thickness, so strokes on either of its faces go to its middle."""
    distance, normal, thickness = _walls(sketch, field)
    share = ((NO_SHEET - thickness) / (NO_SHEET - SHEET)).clip(0, 1) * (distance > -CELL / 2)
    moves = normal * (distance + thickness / 2) * share
    # On a rim the normal jumps about, so moves are evened out along each stroke.
    beside = np.arange(len(moves)) + np.arange(-2, 3)[:, None]
    beside = beside.clip(sketch.starts[sketch.owners], sketch.ends[sketch.owners])
    return sketch.moved(sketch.points - moves[beside].mean(axis=0))


def _sections(field: Field, surface: Array, axis: int, rng: np.random.Generator) -> Sketch:
    low, high = (np.array([surface[:, axis].min(), surface[:, axis].max()]) - field.origin[axis]) / CELL
    count = SECTIONS_PER_AXIS + rng.integers(-2, 4) if high - low > 40 else 3
    places = (np.arange(count) + 0.5 + rng.uniform(-0.4, 0.4, count) * rng.integers(2)) / count
    strokes = [
        np.insert(contour, axis, index, axis=1)
        for index in (low + places * (high - low)).round().astype(int)
        for contour in find_contours(field.values.take(index, axis), 0)
    ]
    sections = Sketch.from_strokes(strokes)
    return sections.moved(sections.points * CELL + field.origin).resample(CURVE_SPACING)


def _scribbles(field: Field, surface: Array, rng: np.random.Generator, count: int = 24, steps: int = 14) -> Sketch:
    """Hatching and decoration: strokes that wander over the surface."""
    point = surface[rng.integers(len(surface), size=count)]
    heading = unit(rng.normal(size=3) + rng.normal(size=(count, 3)) * rng.choice([0.1, 2]))
    turn, stride = (
        rng.normal(0, 0.2, (count, 1)) * rng.integers(2),
        rng.uniform(0.3, 1, (count, 1)) * rng.choice([0.07, 0.14]),
    )
    path = []
    for _ in range(steps):
        distance, normal = field.with_normals(point)
        point = point - normal * distance
        path.append(point)
        heading = unit(heading - normal * (heading * normal).sum(1, keepdims=True) + turn * np.cross(normal, heading))
        point = point + heading * stride
    scribbles = Sketch(np.stack(path, axis=1).reshape(-1, 3), np.full(count, steps)).resample(CURVE_SPACING)
    return scribbles.keep(np.abs(field(scribbles.points)) < 0.015)
