"""The paper's measures of one shape, and its rules for which extracted programs to keep."""

import numpy as np
from scipy.spatial import ConvexHull, KDTree

from ...geometry.arrays import Array
from ..boxes import Boxes
from ..contacts import clusters, nearest_points
from ..language.interpreter import run
from ..language.program import Program
from .tree import MAX_DECLARED

# The paper's number of points for an F-score.
F_SAMPLES = 10_000
# The paper keeps an extracted program from this score up.
LEAST_F = 75
# The fewest parts that a program may declare, by the paper's rules.
LEAST_LEAVES = 3
# The most parts that it may declare.
MOST_LEAVES = 12
# In the shape's diagonal, parts this near to each other are linked, as in the paper.
LINK = 0.02
# In the shape's diagonal, corners this near to the lowest one carry weight.
FOOTING = 0.01
# A shape stands if it can be tipped by this slope, about 2°, without falling.
TIPPING = 0.035


def f_score(boxes: Boxes, target: Array) -> float:
    """The threshold is the 90th percentile of the target's own spacing, so a perfect fit scores about 90."""
    points, tree = boxes.sample(F_SAMPLES, np.random.default_rng(1)), KDTree(target, balanced_tree=False)
    threshold = np.percentile(tree.query(target, [2])[0], 90)
    precision, recall = (
        np.isfinite(among.query(asked, distance_upper_bound=threshold)[0]).mean()
        for among, asked in ((tree, points), (KDTree(points, balanced_tree=False), target))
    )
    return float(200 * precision * recall / (precision + recall + 1e-9))


def chamfer_distance(one: Array, other: Array) -> float:
    return float(sum(KDTree(among).query(asked)[0].mean() for among, asked in ((one, other), (other, one))))


def bodies(boxes: Boxes) -> list[Boxes]:
    """The sets of linked boxes."""
    gaps = nearest_points(boxes)[0]
    labels = clusters(np.minimum(gaps, gaps.T) < LINK * _diagonal(boxes))
    return [boxes[labels == label] for label in np.unique(labels)]


def is_rooted(boxes: Boxes) -> bool:
    """Whether every part reaches the ground, through others."""
    return all(body.bounds[0, 1] - boxes.bounds[0, 1] < LINK * _diagonal(boxes) for body in bodies(boxes))


def is_stable(boxes: Boxes) -> bool:
    return is_rooted(boxes) and all(map(is_balanced, bodies(boxes)))


def is_balanced(body: Boxes) -> bool:
    """Whether the centre of its surface is well within its feet. The paper shakes it in a simulation instead."""
    centre = np.average(body.centres, axis=0, weights=body.face_areas().sum(axis=1))
    corners, floor = body.corners.reshape(-1, 3), body.bounds[0, 1]
    feet = corners[corners[:, 1] < floor + FOOTING * _diagonal(body)][:, ::2]
    # Each foot is a tiny triangle, so that even one has a hull.
    sides = ConvexHull((feet[:, None] + np.eye(3, 2) * 1e-5).reshape(-1, 2)).equations
    return bool((sides @ np.append(centre[::2], 1)).max() < -TIPPING * (centre[1] - floor))


def fault_of(program: Program, source: Boxes | None = None) -> str | None:
    """Why the paper would not train on a program that was extracted from these boxes, if it would not."""
    declared = [[s.names[0] for s in block[1:] if s.command == "Cuboid"] for block in program.blocks.values()]
    if not LEAST_LEAVES <= sum(name not in program.blocks for names in declared for name in names) <= MOST_LEAVES:
        return f"it declares fewer than {LEAST_LEAVES} parts or more than {MOST_LEAVES}"
    if max(map(len, declared)) > MAX_DECLARED:
        return f"a block declares more than {MAX_DECLARED} cuboids"
    boxes = Boxes.of_cuboids(run(program))
    if (np.abs(boxes.bounds) > 1.05 * np.array(program.size) / 2).any():
        return "a part is out of bounds"
    if not is_rooted(boxes):
        return "a part floats"
    if source is not None and f_score(boxes, source.sample(F_SAMPLES, np.random.default_rng(0))) < LEAST_F:
        return f"its F-score is under {LEAST_F}"
    return None


def _diagonal(boxes: Boxes) -> float:
    return float(np.linalg.norm(np.ptp(boxes.bounds, axis=0)))
