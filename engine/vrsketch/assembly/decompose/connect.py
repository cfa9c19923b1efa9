"""Making loose boxes into one thing that stands."""

import numpy as np
from scipy.spatial.transform import Rotation

from ...geometry.arrays import Array, unit
from ..boxes import FACE_CENTRES, Boxes
from ..contacts import TOUCH, clusters, crossings, nearest_points, touching
from ..extract.checks import is_balanced

# In a shape of diagonal 2, a gap this small is an error of the fit, and is always closed.
SMALL_GAP = 0.04
# A gap up to this is closed if a body would else fall apart or tip over.
LARGE_GAP = 0.25
# The width of a bar that is added where no box can be lengthened across a gap.
BAR = 0.025


def joined(boxes: Boxes) -> Boxes:
    boxes = _reaching(boxes, ~np.eye(len(boxes), dtype=bool), SMALL_GAP)
    for index in np.argsort(-boxes.sizes.max(axis=1), kind="stable"):
        boxes = _with_ends_held(boxes, index)
    while (labels := clusters(touching(boxes, TOUCH / 2))).any():
        boxes = _reaching(boxes, labels[:, None] != labels, LARGE_GAP, nearest_only=True)
        if (clusters(touching(boxes, TOUCH / 2)) == labels).all():
            boxes = Boxes.join([boxes, _bars(boxes, labels[:, None] != labels)])
    return _standing(boxes)


def _reaching(boxes: Boxes, allowed: Array, most: float, nearest_only: bool = False) -> Boxes:
    """Move each face out to the box straight in front of it, if that is near and `allowed` has that pair."""
    normals = np.einsum("fk,bkj->bfj", 2 * FACE_CENTRES - 1, boxes.frames)
    enter, leave = crossings(boxes, boxes.points(FACE_CENTRES).reshape(-1, 3), normals.reshape(-1, 3))
    hits = (enter <= leave) & (leave > 0) & allowed.repeat(6, axis=1)
    gaps = np.where(hits, enter, np.inf).min(axis=0).reshape(-1, 6)
    # A bar may get longer, but hardly thicker.
    gaps[(gaps <= 0) | (gaps > np.minimum(most, boxes.sizes.repeat(2, axis=1) * 0.6))] = np.inf
    chosen = np.isfinite(gaps) & (gaps < gaps.min() + 1e-6 if nearest_only else True)
    for index, face in np.argwhere(chosen):
        boxes = _with(boxes, index, boxes[index].extended(face, gaps[index, face]))
    return boxes


def _with_ends_held(boxes: Boxes, index: int) -> Boxes:
    """Aim each loose end of a bar at a box that it just misses."""
    axis = int(boxes.sizes[index].argmax())
    is_bar = boxes.sizes[index, axis] > 3 * np.median(boxes.sizes[index])
    for face in (2 * axis, 2 * axis + 1) if is_bar and len(boxes) > 1 else ():
        end = boxes[index].points(FACE_CENTRES[face, None])[0]
        gaps = np.where(np.arange(len(boxes)) == index, np.inf, boxes.distances(end)[:, 0])
        nearest = boxes[gaps.argmin()]
        if (
            gaps.min() < min(2 * SMALL_GAP, boxes.sizes[index, axis] / 2)
            and not touching(Boxes.join([boxes[index], nearest]), TOUCH / 2).all()
        ):
            shift = (nearest.points(nearest.local(end).clip(0, 1))[0] - end)[0]
            edge = boxes.poses[index, axis + 1] + shift * (1 - 2 * (face % 2))
            poses = boxes[index].poses.copy()
            poses[0, 1:] = Rotation.align_vectors(edge, poses[0, axis + 1])[0].apply(poses[0, 1:])
            poses[0, 0], poses[0, axis + 1] = poses[0, 0] + shift / 2, edge
            boxes = _with(boxes, index, Boxes(poses))
    return boxes


def _bars(boxes: Boxes, allowed: Array) -> Boxes:
    """A bar over the shortest gap that is allowed, and over its mirror images."""
    gaps, points = nearest_points(boxes)
    bars = []
    labels = clusters(~allowed)
    for first, second in np.argwhere(allowed & (gaps < gaps[allowed].min() + 1e-6)):
        if labels[first] != labels[second]:
            labels[labels == labels[first]] = labels[second]
            start, other = points[first, second], boxes[second]
            span = other.points(other.local(start[None]).clip(0, 1))[0, 0] - start
            along = unit(span) if span.any() else np.eye(3)[1]
            across = unit(np.cross(along, np.eye(3)[np.abs(along).argmin()]))
            frame, size = (
                np.stack([along, across, np.cross(along, across)]),
                np.array([np.linalg.norm(span), 0, 0]) + BAR,
            )
            bars.append(Boxes.of((start + span / 2)[None], frame[None], size[None]).upright())
    return Boxes.join(bars)


def _standing(boxes: Boxes) -> Boxes:
    """Lengthen feet that nearly reach the floor, and further ones if the shape needs them and they make it stand."""
    floor, results = boxes.bounds[0, 1], []
    for most in (SMALL_GAP, LARGE_GAP / 2, LARGE_GAP):
        result = boxes
        for index in range(len(boxes)):
            box = boxes[index].upright()
            gap = box.bounds[0, 1] - floor
            if gap < most and box.frames[0, 1, 1] > 0.7 and (gap < box.sizes[0, 1] or gap < SMALL_GAP / 2):
                result = _with(result, index, box.extended(3, gap / box.frames[0, 1, 1]))
        results.append(result)
    return next(filter(is_balanced, [*results, _with_feet(results[0])]), results[0])


def _with_feet(boxes: Boxes) -> Boxes:
    """A foot under the outer end of each low bar, such as the spoke of a base that has lost its caster."""
    floor, feet = boxes.bounds[0, 1], []
    for index in range(len(boxes)):
        box = boxes[index]
        if SMALL_GAP / 2 < box.bounds[0, 1] - floor < LARGE_GAP / 2:
            ends = box.points(FACE_CENTRES)[0]
            x, y, z = ends[np.linalg.norm(ends[:, ::2], axis=1).argmax()]
            feet.append(
                Boxes.between(np.array([x - BAR / 2, floor, z - BAR / 2]), np.array([x + BAR / 2, y, z + BAR / 2]))
            )
    return Boxes.join([boxes, *feet])


def _with(boxes: Boxes, index: int, box: Boxes) -> Boxes:
    return Boxes.join([boxes[:index], box, boxes[index + 1 :]])
