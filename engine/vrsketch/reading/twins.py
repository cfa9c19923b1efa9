"""Objects that are each other's mirror images. With a symmetry, such a pair mirrors as a pair, like two shoes."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from ..geometry.arrays import bounds, mirrored
from ..geometry.sketch import Sketch

# Mirror images match within this share of their size, at this many points.
IMAGE_ERROR = 0.03
IMAGE_PROBES = 200


@dataclass(frozen=True)
class Twin:
    """The other object's index, and the plane between the two."""

    index: int
    axis: int
    plane: float


def mirror_twins(sketches: list[Sketch], axis: int) -> dict[int, Twin]:
    """The twin of each object that is another's mirror image about the middle of them all."""
    boxes = np.array([bounds(sketch.points) for sketch in sketches])
    middle = (boxes[..., axis].min() + boxes[..., axis].max()) / 2
    images = np.sort(mirrored(boxes, axis, middle), axis=1)
    twins: dict[int, Twin] = {}
    for one, sketch in enumerate(sketches):
        error = IMAGE_ERROR * np.ptp(boxes[one], axis=0).max()
        for other in np.flatnonzero(np.abs(images[:one] - boxes[one]).max(axis=(1, 2), initial=0) < error).tolist():
            pair = sketch, sketches[other].image(axis, middle)
            if other not in twins and _lies_on(*pair, error) and _lies_on(*pair[::-1], error):
                twins |= {one: Twin(other, axis, middle), other: Twin(one, axis, middle)}
                break
    return twins


def _lies_on(sketch: Sketch, other: Sketch, error: float) -> bool:
    probes = sketch.points[:: 1 + len(sketch.points) // IMAGE_PROBES]
    ink = other.resample(max(error, other.travel[-1] / IMAGE_PROBES**2))
    return bool(KDTree(ink.points).query(probes)[0].max() < 2 * error)
