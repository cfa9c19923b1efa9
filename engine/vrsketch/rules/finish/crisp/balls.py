"""Finding the parts that were meant to be balls."""

import numpy as np

from ....geometry.arrays import Array
from ..columns import dot, length, normalised
from .scan import Scan
from .surfaces import FREE, Surfaces

# A ball ends where the surface, averaged over this many rings, rises by this much in the model's units.
RINGS = 3
HOLLOW = 0.002
# In the model's units.
LEAST_AREA = 0.05
# The mean normal of a whole ball is 0 long, and of a dome 0.5.
OPENNESS = 0.6
# The least mean square of the normals along any direction. On a ball it is a third.
LEAST_VARIETY = 0.2
# How far a ball may stray, as a share of its radius. An egg strays by 8%.
RADIUS_SHARE = 0.035
# The mean cosine between its normals and the ball's. A flat frame is near to a huge ball too.
FACING = 0.97


def balls(scan: Scan, among: Array, leeway: float) -> Surfaces:
    rise = dot(scan.web.blurred(scan.points, RINGS) - scan.points, scan.normals)
    regions = scan.web.regions(np.where(among & (rise < HOLLOW), 0, -1)) + 1
    found = Surfaces.none(scan.web.count)
    for region in np.flatnonzero(np.bincount(regions, scan.areas)[1:] > LEAST_AREA) + 1:
        points, normals, weights = scan.probes(np.flatnonzero(regions == region))
        terms = np.vstack([2 * points, np.ones(len(weights))])
        centre = np.linalg.lstsq((terms * weights) @ terms.T, terms @ (weights * dot(points, points)), rcond=None)[0][
            :3
        ]
        offsets = points - centre[:, None]
        radius = length(offsets) @ weights
        scatter = np.sqrt((length(offsets) - radius) ** 2 @ weights)
        # A low ring is as near to a ball as to a cylinder, so the normals must vary every way.
        is_whole = (
            length(normals @ weights) < OPENNESS
            and np.linalg.eigvalsh((normals * weights) @ normals.T)[0] > LEAST_VARIETY
        )
        if (
            is_whole
            and dot(normalised(offsets), normals) @ weights > FACING
            and scatter < min(leeway, 1) * RADIUS_SHARE * radius
        ):
            quadric = np.array([1, 1, 1, 0, 0, 0, *-centre, centre @ centre - radius**2])
            found += Surfaces(quadric[:, None], np.array([scatter]), np.where(regions == region, 0, FREE))
    return found
