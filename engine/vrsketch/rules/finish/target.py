"""The dense surface as the target that a coarse mesh is laid on."""

import numpy as np
from scipy.spatial import KDTree

from ...geometry.arrays import Array
from .columns import corners_of, cross, dot, normalised
from .crossings import crossing_pairs
from .skin import Skin

# In the model's units: how much further a face counts as being for a normal that differs by 60°.
# It keeps a vertex from the other side of a thin board.
FACING = 0.04
# A flawed face's vertices go half of the way back this often, and then all of it.
RETREATS = 3


class Target:
    def __init__(self, dense: Skin) -> None:
        self.normals, self.centres = normalised(dense.area_normals), np.mean(corners_of(dense.points, dense.faces), 0)
        self.tree = KDTree(np.vstack([self.centres, FACING * self.normals]).T, balanced_tree=False, compact_nodes=False)

    def heights(self, points: Array, normals: Array) -> tuple[Array, Array]:
        """How far each point is above the nearest face that looks its way, and that face's normal."""
        face = self.tree.query(np.vstack([points, FACING * normals]).T, eps=0.2)[1]
        return dot(points - self.centres[:, face], self.normals[:, face]), self.normals[:, face]


def without_folds(skin: Skin, sound: Skin) -> Skin:
    """Where faces have folded or crossed, their vertices go back towards where they were in the `sound` skin."""
    share, triangles, result = np.ones(skin.count), skin.triangles(), skin
    while True:
        corners = corners_of(result.points, result.faces)
        turns = [cross(corners[at - 1] - corners[at - 2], corners[at] - corners[at - 1]) for at in range(len(corners))]
        folded = np.any([dot(turn, sound.area_normals) <= 0 for turn in turns], axis=0)
        crossed = triangles[:, crossing_pairs(result.points, triangles)]
        flawed = np.union1d(result.faces[:, folded], crossed)
        if not share[flawed].any():
            return result
        share[flawed] = np.where(share[flawed] > 0.5**RETREATS, share[flawed] / 2, 0)
        result = skin.moved(sound.points + share * (skin.points - sound.points))
