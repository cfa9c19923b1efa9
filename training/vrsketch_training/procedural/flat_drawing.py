"""A shape as people draw it when they look along an axis. The strokes keep whatever depth they happen to have."""

from dataclasses import replace

import numpy as np
from scipy import ndimage
from skimage.measure import find_contours
from skimage.morphology import skeletonize

from vrsketch.geometry.arrays import Array
from vrsketch.geometry.chains import chain_edges
from vrsketch.geometry.sketch import Sketch
from vrsketch.synthesis.selection import select_curves, split_at_corners

from ..field import BAND, CELL, THINNEST
from .parts import Role
from .shapes import CURVE_SPACING, Shape

# A shape of more parts than this is not drawn part by part.
MOST_PARTS = 24
# Depths at which jumps are looked for.
DEPTH_LEVELS = 10


def thinnest_side(shape: Shape) -> int:
    """X or Y, whichever shows more of the shape."""
    return int(np.argmin(shape.field.values.shape[:2]))


def flat_drawing(shape: Shape, axis: int, style: float, rng: np.random.Generator) -> Sketch:
    """`style` runs from 0 to 1, and is mostly the same for the views of one drawing."""
    if shape.face_axis == axis:
        curves = shape.curves.moved(np.where(np.arange(3) == axis, 0, shape.curves.points))
        return select_curves(Sketch.join([_outline(shape, axis, 0), curves]), 0.03, np.inf, 0.15)
    if style < (0.3 if shape.is_rounded else 0.07) and 0 < len(shape.parts) <= MOST_PARTS:
        drawn = part_outlines(shape, axis, rng)
        return select_curves(drawn.moved(np.where(np.arange(3) == axis, 0, drawn.points)), 0.03, np.inf, 0.3)
    outline = _outline(shape, axis, rng.uniform(1.8, 5.5) if style < (0.55 if shape.is_rounded else 0.25) else 0)
    if rng.random() < (0.5 if shape.is_rounded else 0.17):
        return outline
    depths = _depths(shape, axis, from_high=axis == 2 or rng.random() < (0.2, 0.5)[axis == 0])
    inner = _creases(shape, axis, depths, rng) if style > 0.78 else _jumps(shape, axis, np.abs(depths), rng)
    inner = inner.moved(np.where(np.arange(3) == axis, 0, inner.points))
    order = np.argsort(-inner.lengths * rng.lognormal(0, 0.3, len(inner)))
    both = Sketch.join([outline, inner.take(order[inner.lengths[order] > rng.uniform(0.06, 0.2)])])
    return select_curves(both, rng.uniform(0.02, 0.05), outline.lengths.sum() + rng.uniform(4, 40), 0.3)


def main_outline(shape: Shape, axis: int, rng: np.random.Generator) -> Sketch | None:
    """The large parts alone. People who have drawn wheels or a handle in one view leave them out of the next."""
    if not (shape.frame and 1 < len(shape.parts) <= MOST_PARTS):
        return None
    boxes = [np.ptp(part.hull(), axis=0).prod() * (not part.cut) for part in shape.parts]
    large = [part for part, box in zip(shape.parts, boxes, strict=True) if box > 0.25 * max(boxes)]
    return part_outlines(replace(shape, parts=large), axis, rng)


def part_outlines(shape: Shape, axis: int, rng: np.random.Generator) -> Sketch:
    """Each part's own outline, in the plane through its middle. Slender parts are single lines."""
    assert shape.frame
    frame, slender, strokes = shape.frame, rng.choice([0.035, 0.05, 0.08]) * shape.frame.scale, []
    for part in (part for part in shape.parts if not part.cut):
        if part.girth() < slender:
            strokes.append(part.spine())
            continue
        hull, cell = part.hull(), 1.5 * CELL * frame.scale
        low, high = hull.min(axis=0) - 2.5 * cell, hull.max(axis=0) + 3 * cell
        axes = [np.arange(start, stop, cell, dtype=np.float32) for start, stop in zip(low, high, strict=True)]
        distances = part.distance(axes, THINNEST * frame.scale, BAND * frame.scale)
        for contour in find_contours(np.broadcast_to(distances, [len(nodes) for nodes in axes]).min(axis), 0):
            strokes.append(np.insert(contour, axis, (high - low)[axis] / 2 / cell - 0.25, axis=1) * cell + low)
    drawn = Sketch.from_strokes(strokes)
    return drawn.moved(frame.to_model(drawn.points)).resample(CURVE_SPACING)


def _outline(shape: Shape, axis: int, line_radius: float) -> Sketch:
    """The silhouette. What is thinner than a disc of `line_radius` cells is drawn as a line along its middle."""
    distances = shape.field.values.min(axis)
    lines = Sketch.join([])
    if line_radius:
        solid = distances < 0
        from_core = ndimage.distance_transform_edt(
            np.pad(ndimage.distance_transform_edt(solid) <= line_radius, 1, "edge")
        )
        from_core = from_core[1:-1, 1:-1] if from_core.min() == 0 else np.full(solid.shape, np.inf)
        # Only what sticks out far is a limb. The rest of what the disc misses is the body's corners.
        limbs = ndimage.label(solid & (from_core > line_radius))[0]
        is_limb = (limbs > 0) & np.isin(limbs, limbs[from_core > 2 * line_radius + 1])
        lines = _centre_lines(skeletonize(solid) & ndimage.binary_dilation(is_limb), axis)
        distances = np.where(is_limb, CELL / 2, distances)
    return _placed(Sketch.join([_contours(distances, 0, axis), lines]), shape, axis)


def _centre_lines(skeleton: Array, axis: int) -> Sketch:
    pixels, number = np.argwhere(skeleton), np.full(np.add(skeleton.shape, 2), -1)
    u, v = pixels.T
    number[u, v] = np.arange(len(pixels))
    edges = []
    for du, dv in ((1, 0), (0, 1), (1, 1), (1, -1)):
        # A diagonal link beside two straight ones would make a fork.
        is_link = (number[u + du, v + dv] >= 0) & ((du * dv == 0) | (number[u + du, v] + number[u, v + dv] == -2))
        edges.append(np.c_[number[u, v], number[u + du, v + dv]][is_link])
    return chain_edges(np.insert(pixels, axis, 0, axis=1), np.concatenate(edges))


def _contours(image: Array, level: float, axis: int) -> Sketch:
    return Sketch.from_strokes(
        np.insert(line, axis, 0, axis=1) for line in find_contours(image, level) if len(line) > 8
    )


def _placed(in_cells: Sketch, shape: Shape, axis: int) -> Sketch:
    origin = np.where(np.arange(3) == axis, 0, shape.field.origin)
    return in_cells.moved(in_cells.points * CELL + origin).resample(CURVE_SPACING)


def _depths(shape: Shape, axis: int, from_high: bool) -> Array:
    """The cells from the viewer's side of the grid to the solid. They are negative when counted from the high side."""
    solid = np.flip(shape.field.values < 0, axis) if from_high else shape.field.values < 0
    first = solid.argmax(axis)
    return np.where(first > 0, first, solid.shape[axis]) * (-1 if from_high else 1)


def _jumps(shape: Shape, axis: int, depths: Array, rng: np.random.Generator) -> Sketch:
    """Lines where a near part hides a far one."""
    is_solid, least = depths < depths.max(), np.exp(rng.uniform(np.log(3), np.log(10)))
    nearest, furthest = ndimage.minimum_filter(depths, 3), ndimage.maximum_filter(depths, 3)
    is_jump = (furthest - nearest > least) & (furthest < depths.max())
    if not is_jump.any():
        return Sketch.join([])
    levels = np.unique(
        np.quantile((nearest + np.minimum(furthest - nearest, least))[is_jump], np.linspace(0, 1, DEPTH_LEVELS)).round()
    )
    lines = Sketch.join([_contours((depths < level) & is_solid, 0.5, axis) for level in levels])
    pixels = np.delete(lines.points, axis, 1).round().astype(np.int64)
    return _placed(lines.keep(is_jump[tuple(pixels.T)]), shape, axis)


def _creases(shape: Shape, axis: int, depths: Array, rng: np.random.Generator) -> Sketch:
    """The shape's main lines: those that show, or at times all."""
    lines, size = shape.curves.take(np.flatnonzero(shape.roles == Role.OUTLINE)), np.array(shape.field.values.shape)
    if rng.random() < 0.85:
        nodes = ((lines.points - shape.field.origin) / CELL).round().astype(np.int64).clip(0, size - 1)
        own = size[axis] - 1 - nodes[:, axis] if depths.min() < 0 else nodes[:, axis]
        lines = lines.keep(own <= np.abs(depths)[tuple(np.delete(nodes, axis, 1).T)] + 3)
    return split_at_corners(lines.moved(np.where(np.arange(3) == axis, 0, lines.points)).resample(CURVE_SPACING), 50)
