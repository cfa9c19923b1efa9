"""The solid that rounds off the hollow edge where two others meet."""

import numpy as np
from scipy import ndimage

from .arrays import Array, bounds
from .distances import Distances
from .isosurface import extract_surface
from .mesh import Mesh

# Cells across the fillet's width, unless that takes more nodes than this.
CELLS_ACROSS = 5
MOST_NODES = 1_500_000
# Cells along the longest side of the grid that finds where the solids meet.
SEARCH_CELLS = 64
# In cells: how far the fillet lies under both surfaces where it ends, and beyond. They must cross cleanly.
SINK_AT_RIM = 0.08
SINK_BEYOND = 0.7
# In widths: from where to where it sinks.
FADING = (0.7, 1.4)
# Between these cosines of the angle between the two surfaces, the fillet fades out. Flush surfaces need none.
HOLLOW = 0.45
FLUSH = 0.85
# Between these cosines, two places on the body go from being on opposite sides of a wall to being on the same.
OPPOSITE = (-0.8, -0.2)
# In cells: the fading is evened out over this far.
BLUR = 2.0


def fillet(body: Mesh, part: Mesh, width: float) -> Mesh | None:
    """To be joined with both meshes, on which it reaches about `width` from the edge. None if they do not meet."""
    low, high = bounds(part.vertices)
    cell = max(float((high - low).max()) / SEARCH_CELLS, width / 2)
    rough = Distances.of(body, low - width - cell, high + width + cell, cell)
    own = Distances.of(part, low - cell, high + cell, cell / 2).points
    meeting = own[np.abs(rough(own, 2 * width)) < width + cell / 2]
    if not len(meeting):
        return None
    low, high = bounds(meeting) + np.array([[-2], [2]]) * width
    cell = max(width / CELLS_ACROSS, float(np.prod(high - low) / MOST_NODES) ** (1 / 3))
    solids = [Distances.of(mesh, low, high, cell) for mesh in (body, part)]
    nodes = np.nonzero(np.logical_and(*(solid.band(FADING[1] * width) & ~_deep(solid) for solid in solids)))
    values = np.ones(solids[0].inside.shape, np.float32)
    values[nodes] = _rounded(solids[0], solids[1], nodes, width).clip(-1, 1)
    return extract_surface(values, low, cell) if values.min() < 0 else None


def _deep(solid: Distances) -> Array:
    return solid.inside & ~solid.band(3 * solid.cell)


def _rounded(body: Distances, part: Distances, nodes: tuple[Array, ...], width: float) -> Array:
    """In cells: the smooth union of both solids, as far as it adds to them."""
    cell, points = body.cell, np.transpose(nodes) * body.cell + body.origin
    first, second = (solid(points, FADING[1] * width + 2 * cell) for solid in (body, part))
    nearer, farther = np.minimum(first, second), np.maximum(first, second)
    # Normals jump from face to face, and the fillet must not. Only the nodes near its own surface have a say.
    counts = (nearer > -cell) & (farther < 1.2 * width)
    grids = np.zeros((2, *body.inside.shape), np.float32)
    counted = tuple(axis[counts] for axis in nodes)
    hollowness, is_same_side = _hollowness(body, part, points[counts], width)
    grids[0][counted], grids[1][counted] = hollowness, 1
    total, count = (ndimage.gaussian_filter(grid, BLUR, truncate=2.5)[nodes] for grid in grids)
    strength = total / count.clip(1e-6)
    strength[counts] *= is_same_side

    bulge = strength * (width - (farther - nearer)).clip(0) ** 2 / (4 * width)
    # Squared, as a kink in the field would leave the rim ragged.
    fading = np.maximum(np.interp(farther / width, FADING, (0, 1)), (1 - 4 * strength).clip(0)) ** 2
    outer = (nearer - bulge) / cell + SINK_AT_RIM + SINK_BEYOND * fading
    return np.asarray(np.maximum.reduce([outer, (farther - FADING[1] * width) / cell, -nearer / cell - 2]))


def _hollowness(body: Distances, part: Distances, points: Array, width: float) -> tuple[Array, Array]:
    """From 0 to 1: how hollow the edge near each point is, and whether the point is on the part's side of a thin wall.

    Only surface that shows counts. The end of a stump that the part covers makes no edge.
    """
    shown = [own.only(other(own.points, own.cell) > own.cell / 4) for own, other in ((body, part), (part, body))]
    if not all(len(solid.points) for solid in shown):
        return np.zeros(len(points)), np.zeros(len(points))
    feet, roots = (solid.measure(points, 2 * width)[1] for solid in shown)
    cosines = np.einsum("ij,ij->i", shown[0].normals[feet], shown[1].normals[roots])
    used, root = np.unique(roots, return_inverse=True)
    under = shown[0].normals[shown[0].measure(shown[1].points[used])[1][root]]
    sides = np.einsum("ij,ij->i", shown[0].normals[feet], under)
    return np.interp(cosines, (HOLLOW, FLUSH), (1, 0)) * (np.minimum(feet, roots) >= 0), np.interp(
        sides, OPPOSITE, (0, 1)
    )
