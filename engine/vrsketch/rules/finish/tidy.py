"""From the mesh that marching cubes gives to the one that an artist would have modelled."""

from dataclasses import replace

import numpy as np

from ...geometry.arrays import Array, unit
from ...geometry.mesh import Mesh
from ...geometry.sketch import Sketch
from ...options import Options
from .crisp.creases import creased_web, cut, settled
from .crisp.feet import on_one_floor
from .crisp.flaws import without_flaws
from .crisp.ripples import without_bumps, without_ripples
from .crisp.scan import Scan
from .crisp.search import meant_surfaces
from .crisp.web import Web
from .skin import Skin

# Leeway scales how far a part may be from flat, round, square or level and still be made so.
# This is the leeway at no, half and full smoothing.
LEEWAYS = (0.05, 1.0, 2.0)
# In the model's units: the wobble of a steady and of a shaky hand. Then their leeways.
HANDS = ((0.002, 0.0103), (0.55, 2.0))
# Wobble is measured between points this many apart, on the calmest share of the strokes. The rest has their corners.
SPAN = 8
CALM_SHARE = 0.3
NO_INK = np.zeros((0, 3))


def tidied(mesh: Mesh, dense: Sketch, options: Options) -> Mesh:
    if options.preview:
        return mesh
    return crisp(
        mesh, _leeway(dense, options.smoothing), options.mirror_axis, _calming(options.smoothing), dense.points
    )


def crisp(mesh: Mesh, leeway: float = 1.0, axis: int | None = None, calming: float = 0.0, ink: Array = NO_INK) -> Mesh:
    """With an `axis`, surfaces are sought on the whole shape, but only one half is laid on them."""
    half = Skin.of(mesh, axis)
    whole = half.whole()
    web = Web.of(whole.faces, whole.count)
    scan, floor = on_one_floor(Scan.of(without_ripples(whole, web), web, ink), leeway)
    scan, surfaces = meant_surfaces(scan, floor, leeway)
    points = without_bumps(scan, calming * surfaces.free) if calming else scan.points
    surfaces = replace(surfaces, of_vertex=surfaces.of_vertex[: half.count])
    soft, members = cut(half.moved(points[:, : half.count]), surfaces)
    web = creased_web(soft, members)
    return without_flaws(settled(soft, web, surfaces, members), soft, web, surfaces, members).mesh()


def _leeway(dense: Sketch, smoothing: float | None) -> float:
    """Unless the user says, the hand decides. A steady one meant what it drew."""
    points, whole = dense.points, dense.owners[3 * SPAN :] == dense.owners[: -3 * SPAN]
    if smoothing is not None or not whole.any():
        return float(np.interp(0.5 if smoothing is None else smoothing, (0, 0.5, 1), LEEWAYS))
    # Across the stroke, the third difference is zero on lines and on arcs.
    a, b, c, d = (points[np.flatnonzero(whole) + step * SPAN] for step in range(4))
    wobbles = np.linalg.norm(np.cross(d - a - 3 * (c - b), unit(d - a)), axis=1)
    return float(np.interp(np.quantile(wobbles, CALM_SHARE), *HANDS))


def _calming(smoothing: float | None) -> float:
    return max(2 * (smoothing or 0) - 1, 0)
