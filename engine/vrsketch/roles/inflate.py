"""An outline blown up like a cushion: fat where it is wide, and slim where it is narrow."""

import numpy as np
from manifold3d import CrossSection, Manifold
from scipy.sparse import coo_array
from scipy.sparse.linalg import spsolve

from ..geometry.arrays import Array
from .membrane import Membrane, areas


def inflated(region: CrossSection, thickness: float) -> Manifold:
    """With a thickness of 0, it is as thick as the widest circle that fits in the outline."""
    membrane = Membrane.of(region, ribs=True)
    heights = np.sqrt(_bulge(membrane))
    return membrane.raised(heights / heights.max() * (thickness / 2 or membrane.radius))


def _bulge(membrane: Membrane) -> Array:
    """The membrane's height under even pressure, from Poisson's equation. Over a disc, its root is a hemisphere."""
    faces, count, free = membrane.faces, len(membrane.points), membrane.depths > 0
    corners, area = membrane.points[faces] / membrane.radius, areas(membrane.points, faces) / membrane.radius**2
    sides = np.roll(corners, 1, axis=1) - np.roll(corners, -1, axis=1)
    weights = np.einsum("fik,fjk->fij", sides, sides) / (4 * area[:, None, None])
    stiffness = coo_array((weights.ravel(), (faces.repeat(3), np.tile(faces, 3).ravel())), (count, count)).tocsr()
    # Each corner bears the part of its triangle that is nearest to it. Thirds would leave uneven triangles bumpy.
    shares = -weights[:, [1, 2, 0], [2, 0, 1]] * (sides**2).sum(axis=2)
    loads = np.bincount(faces.ravel(), (shares.sum(axis=1, keepdims=True) - shares).ravel(), count)
    bulge = np.zeros(count)
    bulge[free] = spsolve(stiffness[free][:, free].tocsc(), loads[free]).clip(1e-8)
    return bulge
