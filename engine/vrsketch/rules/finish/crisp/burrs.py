"""Taking off the burrs that wavering strokes leave along the edges between flat faces."""

from dataclasses import replace

import numpy as np
from scipy.sparse import eye_array
from scipy.sparse.linalg import spsolve

from ..columns import dot, length, normalised
from .creases import FOLDS
from .growth import grown
from .scan import Scan
from .surfaces import Surfaces

# In the model's units, at a leeway of one: anything larger or higher is a part.
MOST_AREA = 0.12
MOST_HEIGHT = 0.065
# A burr goes with this many rings around it, which are its slopes.
SLOPES = 2


def without_burrs(scan: Scan, flat: Surfaces, leeway: float) -> Scan:
    owners = grown(scan, flat).of_vertex
    islands = scan.web.regions(np.where(scan.web.widened(owners < 0, SLOPES), 0, -1))
    small = np.flatnonzero(np.bincount(islands + 1, scan.areas)[1:] < MOST_AREA * leeway**2)
    points, normals = scan.points.copy(), scan.normals.copy()
    for island in small:
        vertices = np.flatnonzero(islands == island)
        around = scan.web.averaging[vertices]
        faces = 2 * flat.quadrics[6:9, np.setdiff1d(owners[around.indices], -1)]
        # One face alone has a knob, and two opposite ones have a rim between them.
        if not FOLDS[0] < dot(faces[:, :, None], faces[:, None]).min(initial=1) < FOLDS[1]:
            continue
        known = np.vstack([scan.points[:, around.indices], scan.normals[:, around.indices]])
        pulls = np.add.reduceat(known * around.data * (islands[around.indices] != island), around.indptr[:-1], axis=1)
        membrane = spsolve((eye_array(len(vertices)) - around[:, vertices]).tocsc(), pulls.T).T
        if length(membrane[:3] - points[:, vertices]).max() < MOST_HEIGHT * leeway:
            points[:, vertices], normals[:, vertices] = membrane[:3], normalised(membrane[3:])
    return replace(scan, points=points, normals=normals)
