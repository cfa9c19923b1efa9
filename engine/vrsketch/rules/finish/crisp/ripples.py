"""Taking the grid's ripples out of a mesh, and leaving its edges and rods as they are."""

from collections.abc import Sequence

import numpy as np

from ....geometry.arrays import Array
from ..columns import length
from ..skin import Skin
from .scan import Scan
from .web import Web

# How many rings of neighbours a normal is averaged over,
# and the lengths of that mean from which a vertex starts to move, and moves fully.
RIPPLES = (2, (0.92, 0.98))
BUMPS = (16, (0.3, 0.6))
# How often vertices move towards their neighbours, and how far each time.
PASSES = 6
CALMING_PASSES = 40
STRENGTH = 0.8
# A step in and a step out (Taubin, 1995) takes the jags off rims and rods without thinning them.
IN_AND_OUT = (0.6, -0.62) * 3


def without_ripples(skin: Skin, web: Web) -> Skin:
    on_faces = _on_faces(web, skin.vertex_normals, *RIPPLES)
    points = _relaxed(web, skin.points, IN_AND_OUT)
    # Round parts shrink as they relax, so the broad part of that move is given back.
    move = _relaxed(web, points, [STRENGTH * on_faces] * PASSES) - points
    return skin.moved((points + move - web.blurred(move, 2 * PASSES)).astype(np.float64))


def without_bumps(scan: Scan, strength: Array) -> Array:
    """The points without the broader bumps that a shaky hand leaves. `strength` is up to 1 for each."""
    pulls, share = [STRENGTH] * CALMING_PASSES, strength * _on_faces(scan.web, scan.normals, *BUMPS)
    move = _relaxed(scan.web, scan.points, pulls) - scan.points
    return np.asarray(scan.points + scan.web.blurred(share[None], 4) * (move - _relaxed(scan.web, move, pulls)))


def _relaxed(web: Web, values: Array, pulls: Sequence[Array | float]) -> Array:
    values = values.astype(np.float32)
    for pull in pulls:
        values += pull * (web.blurred(values) - values)
    return values


def _on_faces(web: Web, normals: Array, rings: int, lengths: tuple[float, float]) -> Array:
    return np.asarray(np.interp(length(web.blurred(normals, rings)), lengths, (0, 1)), np.float32)
