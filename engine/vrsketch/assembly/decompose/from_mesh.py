"""From a mesh to a fitted program."""

import numpy as np

from ...geometry.heading import squaring_turn
from ...geometry.mesh import Mesh
from ..boxes import Boxes
from ..extract.builder import extract
from ..extract.tree import Group, tidied
from ..parts import Parts, placement_around, to_program
from .connect import joined
from .greedy import carve
from .voxels import CELL, Voxels

# Enough for a point in every voxel of the surface of any solid shape.
MOST_SAMPLES = 1_000_000


def find_parts(mesh: Mesh, seed: int = 0) -> Parts:
    rng = np.random.default_rng(seed)
    used = mesh.checked().vertices[np.bincount(mesh.faces.ravel(), minlength=len(mesh.vertices)) > 0]
    spacing = float(np.linalg.norm(np.ptp(used, axis=0))) / 2 * CELL / 2
    points, normals = mesh.sample(spacing, MOST_SAMPLES, rng)
    placement = placement_around(points, squaring_turn(points, normals))
    voxels = Voxels.of(to_program(points, placement))
    boxes = tidied(Group.flat(carve(voxels, rng))).leaves
    bodies = voxels.bodies_of(boxes)
    boxes = Boxes.join(joined(boxes[bodies == body]) for body in np.unique(bodies))
    # The floor and the top need not be where the mesh's were. The mirror planes are, so X and Z stay.
    lift = np.array([0, boxes.bounds[:, 1].mean(), 0])
    placement[:3, 3] += placement[:3, :3] @ lift
    return Parts.of(extract(Group.flat(boxes.moved(-lift).upright())), placement)
