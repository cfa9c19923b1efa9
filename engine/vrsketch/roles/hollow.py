"""The room inside a hollow object."""

import numpy as np
from manifold3d import Manifold
from scipy import ndimage
from scipy.spatial import KDTree

from ..geometry.booleans import to_mesh, to_solid
from ..geometry.isosurface import extract_surface
from .solids import Solid, girth

# Where no wall is given, it is this share of the middle one of the largest body's three sides.
WALL = 0.055
# But no more than this share of its girth, which leaves a room in slim bodies too.
SLIM_WALL = 0.25
# The room in a free-form body is found on a grid with this many cells along its longest side, more for a thin wall.
CELL_RANGE = (48, 128)
# In cells: a thinner wall would break where the grid's room strays.
THINNEST_WALL = 0.5
# In walls: how far under a room's top it is looked at. The first finds an exact rim, and the others an uneven one.
DEPTHS = (0.02, 1.0, 2.0)
# A top is level if its cross-section is this share of that at three times the depth. A dome's is a third.
LEVEL = 0.7


def rooms(solids: list[Solid], wall: float) -> list[Manifold]:
    """What to take out of an object. Tubes stay solid, as handles do, unless there is nothing else."""
    bodies = [solid for solid in solids if solid.role != "tube"] or solids
    largest = max(bodies, key=lambda body: body.shape.volume())
    wall = wall or min(WALL * np.median(np.ptp(largest.box, axis=0)), SLIM_WALL * girth(largest.shape))
    if largest.role == "tube":
        return [body.inside(wall) for body in bodies if body.inside]
    found = [(body, body.inside(wall) if body.inside else _room(body, wall)) for body in bodies]
    found = [(body, room) for body, room in found if not room.is_empty()]
    top = max((body.box[1, 2] for body, _ in found), default=0)
    mouths = [_mouth(room, wall, top) for body, room in found if body.box[1, 2] > top - wall]
    return [room for _, room in found] + mouths


def _room(body: Solid, wall: float) -> Manifold:
    sides = np.ptp(body.box, axis=0)
    cell = float(np.clip(wall, sides.max() / CELL_RANGE[1], sides.max() / CELL_RANGE[0]))
    wall, counts = max(wall, THINNEST_WALL * cell), np.ceil(sides / cell).astype(int) + 1
    origin = body.box.mean(axis=0) - (counts - 1) / 2 * cell
    nodes = origin + np.indices(counts).reshape(3, -1).T * cell
    is_inside = np.array(body.shape.winding_number(nodes), bool)
    skin = KDTree(to_mesh(body.shape.refine_to_length(cell)).vertices, balanced_tree=False)
    depths = np.full(len(nodes), -cell / 2)
    depths[is_inside] = skin.query(nodes[is_inside], distance_upper_bound=wall + 3 * cell)[0].clip(max=wall + 3 * cell)
    field = ndimage.gaussian_filter((wall - depths.reshape(counts)) / cell, 0.6)
    return to_solid(extract_surface(field, origin, cell)) if field.min() < -0.5 else Manifold()


def _mouth(room: Manifold, wall: float, top: float) -> Manifold:
    """The shaft that opens a room with a level top, up to `top`."""
    ceiling = room.bounding_box()[5]
    for depth in np.multiply(DEPTHS, wall):
        section = room.slice(ceiling - depth)
        if section.area() > max(np.pi * wall**2, LEVEL * room.slice(ceiling - 3 * depth).area()):
            return section.extrude(top - ceiling + depth + wall).translate((0, 0, ceiling - depth))
    return Manifold()
