"""Moving a light mesh's vertices so that its faces, and not only their corners, lie close to the dense one."""

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.sparse.linalg import cg

from .columns import corners_of, dot, length, normalised
from .skin import Skin
from .target import Target, without_folds

# Each face is measured at these mixes of its corners, with which a quadratic error is summed exactly.
MIXES = np.full((3, 3), 1 / 6) + np.eye(3) / 2
ROUNDS = 2
# As a share of its faces' weight: holds a vertex in the directions in which the surface does not.
STIFFNESS = 0.02
# In the model's units: a face that misses by less than this lies on a flat face, and weighs this many times more.
EXACT = 1e-6
EXACT_WEIGHT = 30
SOLVER_STEPS = 30


def refitted(light: Skin, dense: Skin) -> Skin:
    target, skin, count = Target(dense), light, light.faces.size
    columns = np.tile(light.faces, len(MIXES)) + light.count * np.arange(3)[:, None, None]
    rows, mixes = np.broadcast_to(np.arange(count), columns.shape), MIXES.T.repeat(light.faces.shape[1], axis=1)
    for _ in range(ROUNDS):
        samples = np.hstack([*np.tensordot(MIXES, corners_of(skin.points, skin.faces), 1)])
        own = np.tile(normalised(skin.area_normals), len(MIXES))
        heights, normals = target.heights(samples, own)
        weights = np.tile(length(skin.area_normals), len(MIXES)) * dot(own, normals).clip(0)
        hold = STIFFNESS * np.bincount(columns[0].ravel(), (mixes * weights).ravel()) + 1e-12
        weights = weights * np.where(np.abs(heights) < EXACT, EXACT_WEIGHT, 1)
        effects = csr_array(((normals[:, None] * mixes).ravel(), (rows.ravel(), columns.ravel())))
        system = effects.T @ diags_array(weights) @ effects + diags_array(np.tile(hold, 3))
        wanted = effects.T @ (-weights * heights)
        moves = cg(system, wanted, maxiter=SOLVER_STEPS, M=diags_array(1 / system.diagonal()))[0]
        skin = skin.moved(skin.points + moves.reshape(3, -1))
    return without_folds(skin, light)
