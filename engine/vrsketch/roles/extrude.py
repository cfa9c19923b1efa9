"""An outline pushed straight out on both sides of its plane."""

import numpy as np
from manifold3d import CrossSection, Manifold

from ..geometry.arrays import Array, unit
from .membrane import Membrane

# A sharper corner of a sheet is cut off, where its outside would reach more than twice the sheet's thickness.
LEAST_MITRE = 0.25
# In the depth: how far the faces of a chamfer may move when they are merged.
CHAMFER_ERROR = 0.004


def prism(region: CrossSection, depth: float) -> Manifold:
    return region.extrude(depth).translate((0, 0, -depth / 2))


def extruded(region: CrossSection, depth: float, bevel: float) -> Manifold:
    """`bevel` is the share of the depth, and of the outline's width, that is chamfered. At 1 the rim is an edge."""
    if not bevel:
        return prism(region, depth)
    membrane = Membrane.of(region)
    roof = membrane.raised(depth / 2 * (1 - bevel + membrane.depths / membrane.radius))
    if bevel < 1:
        roof = roof.trim_by_plane((0, 0, 1), -depth / 2).trim_by_plane((0, 0, -1), -depth / 2)
    return roof.simplify(CHAMFER_ERROR * min(depth, membrane.radius))


def ribbon(line: Array, width: float) -> CrossSection:
    """The region along an open (n, 2) line."""
    normals = unit(np.diff(line, axis=0))[:, ::-1] * (1, -1)
    mitres = (np.vstack([normals[:1], normals]) + np.vstack([normals, normals[-1:]])) / 2
    sideways = width / 2 * mitres / (mitres**2).sum(axis=1, keepdims=True).clip(LEAST_MITRE)
    return CrossSection.non_zero(np.vstack([line + sideways, (line - sideways)[::-1]]))
