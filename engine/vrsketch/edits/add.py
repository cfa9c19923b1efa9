"""Add: a new part, grown from the surface."""

import numpy as np
from manifold3d import CrossSection, Manifold, OpType

from ..geometry.arrays import Array, unit
from ..geometry.booleans import to_mesh, to_solid
from ..geometry.fillet import fillet
from ..geometry.sketch import Sketch
from ..roles.inflate import inflated
from ..roles.outline import along, calmed, size_of, travel
from ..roles.plane import Plane
from ..roles.solids import solids_of
from .body import Body
from .carve import Tools
from .contact import Contact
from .figures import is_flat, loose_ends
from .gestures import Gesture
from .job import Job
from .limbs import ROOTED, limbs
from .loft import loft
from .remake import Remade, drawn_volume

# A line from the surface and back that turns by this much at one place is the outline of an ear, a fin or a horn.
POINTED = np.radians(100)
# In lengths of a line: the stretch on each side of a place over which its turn is measured.
TURN_REACH = 0.07
# A fillet's width, in half thicknesses of its part, and at most in sizes of it.
FILLET = 1.3
WIDEST_FILLET = 0.12
# In half thicknesses of a part: how deep it is set into the surface if it did not reach it.
SET_IN = 0.3
# In sizes of a part: the end of it that is drawn out to the surface if it did not reach it.
NECK = 0.06
# In half thicknesses of a part: the room that is left under the far side of a wall that it would come through.
UNDER_WALL = 0.04


def add(job: Job, gesture: Gesture) -> Tools:
    contact = Contact.of(job.body, gesture.sketch.points)
    ink = gesture.sketch.resample(gesture.size / 32).points if gesture.size else gesture.sketch.points
    if gesture.kind == "exact":
        solids = [solid.shape for solid in solids_of(gesture.sketch, job.options)]
    elif not contact or not contact.is_near(ink):
        return Tools()
    elif gesture.kind == "figure":
        solids = [_volume(job, gesture.sketch, contact)]
    elif gesture.kind == "rings":
        solids = [loft(gesture.sketch, job.calming)]
    elif gesture.kind == "loop":
        solids = [_cushion(gesture.sketch.points, job.calming)]
    elif len(gesture.sketch) == 1 and _is_outline(gesture.sketch.points, contact):
        solids = [_cushion(_rooted_outline(gesture.sketch.points, contact), job.calming)]
    else:
        solids = list(limbs(job, gesture.sketch, contact))
    parts = Manifold.batch_boolean(solids, OpType.Add).decompose() if solids else []
    return sum((_attached(job.body, part, ink) for part in parts if part.volume() > 0), Tools())


def _volume(job: Job, sketch: Sketch, contact: Contact) -> Manifold:
    """Lines that run into the body continue it. A view, or a sketch that closes by itself, is a thing of its own."""
    ends = loose_ends(sketch)
    if is_flat(sketch) or not (contact.gaps(ends) < ROOTED * size_of(sketch.points)).any():
        return drawn_volume(job, sketch)
    return Remade.of(job, sketch, sketch.points, keeps_solid=True).part()


def _cushion(outline: Array, calming: float) -> Manifold:
    plane = Plane.of(outline, outline.mean(axis=0))
    region = CrossSection.non_zero(plane.flat(calmed(outline, True, calming)))
    return Manifold() if region.is_empty() else plane.place(inflated(region, 0))


def _is_outline(line: Array, contact: Contact) -> bool:
    length = travel(line)[-1]
    places = np.linspace(TURN_REACH, 1 - TURN_REACH, 64) * length
    before, at, after = (along(line, places + side * TURN_REACH * length) for side in (-1, 0, 1))
    is_pointed = (unit(at - before) * unit(after - at)).sum(axis=1) < np.cos(POINTED)
    gaps = contact.gaps(np.vstack([line[[0, -1]], at[is_pointed]])) / size_of(line)
    return bool(gaps[:2].max() < ROOTED < gaps[2:].max(initial=0))


def _rooted_outline(line: Array, contact: Contact) -> Array:
    """Closed by a bow within the body, so that it has its full thickness where it leaves the surface."""
    start, end = np.where(contact.gaps(line[[0, -1]])[:, None] > 0, contact.feet(line[[0, -1]]), line[[0, -1]])
    middle, half = (start + end) / 2, (end - start) / 2
    inward = middle - line.mean(axis=0)
    inward = unit(inward - (inward @ unit(half)) * unit(half)) * np.linalg.norm(half)
    angles = np.linspace(0, np.pi, 13)[:, None]
    return np.vstack([start, line, middle + np.cos(angles) * half + np.sin(angles) * inward])


def _attached(body: Body, part: Manifold, ink: Array) -> Tools:
    """The part and its fillet, or nothing if it is too far from the body."""
    vertices, half = to_mesh(part).vertices, 2 * part.volume() / part.surface_area()
    size = size_of(vertices)
    near = body.around(part, size / 2)
    solid = near.solid()
    if (part ^ solid).is_empty():
        if (neck := _neck(near, part, half)) is None:
            return Tools()
        part += neck
    part = _on_this_side(part, solid, ink, UNDER_WALL * half)
    width = min(FILLET * half, WIDEST_FILLET * size)
    rounding = fillet(near.mesh, to_mesh(part), width)
    return Tools([part, *([to_solid(rounding)] if rounding else [])], crumb=width**3)


def _neck(body: Body, part: Manifold, half: float) -> Manifold | None:
    size = size_of(np.reshape(part.bounding_box(), (2, 3)))
    points = to_mesh(part.refine_to_length(size / 16)).vertices
    contact = Contact.of(body, points)
    if not contact or not contact.is_near(points):
        return None
    gaps = contact.gaps(points)
    nearest = points[[gaps.argmin()]]
    way = (contact.feet(nearest) - nearest)[0]
    direction = unit(way)
    depth = min(NECK * size, half)
    ends = part.trim_by_plane(direction, float((points @ direction).max()) - depth).decompose()
    way += (depth + SET_IN * half) * direction
    return Manifold.batch_boolean([Manifold.batch_hull([end, end.translate(way)]) for end in ends], OpType.Add)


def _on_this_side(part: Manifold, body: Manifold, ink: Array, room: float) -> Manifold:
    """Without what comes out of the far side of a thin wall, where nothing was drawn."""
    pieces = sorted((part - body).decompose(), key=Manifold.volume)[:-1]
    if not pieces:
        return part
    ink = ink[np.array(body.winding_number(ink)) <= 0]
    for piece in pieces:
        low, high = np.reshape(piece.bounding_box(), (2, 3))
        if piece.volume() > 0 and not ((ink > low - room) & (ink < high + room)).all(axis=1).any():
            corners = to_mesh(piece.hull()).vertices[:, None] + room * np.vstack([np.eye(3), -np.eye(3)])
            part -= Manifold.hull_points(corners.reshape(-1, 3))
    return part
