"""Cut: a hole, a groove, a slit or a volume, taken out of the body."""

import numpy as np
from manifold3d import Manifold
from scipy import ndimage

from ..geometry.arrays import Array
from ..geometry.booleans import to_mesh, to_solid
from ..geometry.fillet import fillet
from ..geometry.mesh import Mesh
from ..geometry.sketch import Sketch
from ..roles.cut import GROOVE, cutter, slit
from ..roles.outline import calmed, evenly, is_closed, size_of
from ..roles.plane import Plane
from ..roles.solids import exact_strokes, solids_of
from ..roles.tube import tube
from .body import Body
from .carve import Tools
from .contact import Contact
from .gestures import Gesture
from .job import Job
from .loft import loft
from .remake import drawn_volume

# In sizes of a stroke: it lies on the surface if most of it is this near.
ON_SURFACE = 0.12
# In sizes of the mesh: however long a groove is, it is no wider than this.
WIDEST_GROOVE = 0.04
# In sizes of a volume: the width of the rounding at the rim of its hollow. A skin half as thick as this goes too.
RIM = 0.08
# In sizes of a hole: solids that follow each other along it with less of a gap are one wall.
SEAM = 0.01


def cut(job: Job, gesture: Gesture) -> Tools:
    sketch = gesture.sketch
    if gesture.kind == "exact":
        return Tools(taken=[solid.shape for solid in solids_of(sketch, job.options)])
    is_holes = all(is_closed(points) and _lies_on(job.body, points) for points in sketch.strokes)
    if gesture.kind in ("figure", "rings") and not is_holes:
        return _volume(job, gesture)
    lines = (sketch.take(np.array([index])) for index in range(len(sketch)))
    taken = [_hole(job, line.points) if is_closed(line.points) else _groove(job, line) for line in lines]
    return Tools(taken=[solid for solid in taken if not solid.is_empty()])


def cut_by_role(job: Job, gesture: Gesture) -> Tools:
    """What the strokes with the Cut role take away, in any mode."""
    taken = []
    for stroke in exact_strokes(gesture.sketch, job.options):
        if stroke.role == "cut" and size_of(stroke.points):
            if not is_closed(stroke.points):
                solid = _groove(job, gesture.sketch.take(np.array([stroke.index])))
            elif stroke.thickness:
                solid = cutter(stroke.points, 0, stroke.thickness, calming=job.calming)
            else:
                solid = _hole(job, stroke.points)
            taken += [solid.translate(shift) for shift in stroke.shifts if not solid.is_empty()]
    return Tools(taken=taken)


def _lies_on(body: Body, stroke: Array) -> bool:
    size = size_of(stroke)
    contact = Contact.of(body, stroke)
    return bool(contact and np.quantile(np.abs(contact.gaps(evenly(stroke, size / 16))), 0.8) < ON_SURFACE * size)


def _reach(body: Body, stroke: Array) -> float:
    """Far enough to pass the solid behind a sheet."""
    return float(np.linalg.norm(np.ptp(np.vstack([body.box, stroke]), axis=0))) * (3 if body.has_sheets else 1)


def _hole(job: Job, loop: Array) -> Manifold:
    """Through the wall that the loop is drawn on, or through everything if it is drawn in a view."""
    size, plane = size_of(loop), Plane.of(loop, loop.mean(axis=0))
    prism = cutter(loop, _reach(job.body, loop), normal=plane.axes[2], calming=job.calming)
    if prism.is_empty() or not _lies_on(job.body, loop):
        return prism
    normal, level = plane.axes[2], float(plane.origin @ plane.axes[2])
    cores = (prism ^ job.body.around(prism, size / 100).solid()).decompose()
    heights = [to_mesh(core).vertices @ normal for core in cores if not core.is_empty()]
    spans = np.array([(own.min(), own.max()) for own in heights]).reshape(-1, 2)
    if not len(spans):
        return prism
    low, high = spans[np.maximum(spans[:, 0] - level, level - spans[:, 1]).argmin()]
    for _ in spans:
        is_wall = (spans[:, 0] < high + SEAM * size) & (spans[:, 1] > low - SEAM * size)
        low, high = spans[is_wall, 0].min(), spans[is_wall, 1].max()
    return prism.trim_by_plane(normal, low - SEAM * size / 2).trim_by_plane(-normal, -high - SEAM * size / 2)


def _groove(job: Job, line: Sketch) -> Manifold:
    """Along the surface. A line through the middle of the body, as in a view, is sawn right through."""
    size = size_of(line.points)
    path = evenly(calmed(line.points, False, job.calming), size / 32)
    radii = job.asked_radii(line, path, np.full(len(path), min(GROOVE * size, WIDEST_GROOVE * job.body.size) / 2))
    if not (contact := Contact.of(job.body, path)):
        return Manifold()
    gaps = contact.gaps(path)
    is_on = np.abs(gaps) < np.maximum(radii, ON_SURFACE * size / 2)
    if np.count_nonzero(gaps[~is_on] < 0) > np.count_nonzero(is_on):
        plane = Plane.of(line.points, job.body.box.mean(axis=0))
        return slit(line.points, plane, _reach(job.body, path), 2 * radii.mean(), job.calming)
    if not is_on.any():
        return tube(path, radii) if (gaps < radii).any() else Manifold()
    # The groove keeps its depth where the hand did not. Beyond the surface's end it runs on as it was drawn.
    moves = (contact.feet(path) - path)[is_on]
    moves = np.stack([np.interp(np.arange(len(path)), np.flatnonzero(is_on), axis) for axis in moves.T], axis=1)
    return tube(path + ndimage.gaussian_filter1d(moves, 1, axis=0, mode="nearest"), radii)


def _volume(job: Job, gesture: Gesture) -> Tools:
    sketch, contact = gesture.sketch, Contact.of(job.body, gesture.sketch.points)
    if not contact or not (contact.distances.inside.any() or len(contact.distances.points)):
        return Tools()
    solid = loft(sketch, job.calming) if gesture.kind == "rings" else drawn_volume(job, sketch)
    width = RIM * gesture.size
    # The rim is the fillet between the volume and the air.
    air = _air(job.body.around(solid, 4 * width).mesh)
    rim = fillet(air, to_mesh(solid), width)
    return Tools(taken=[solid, *([to_solid(rim)] if rim else [])], crumb=(2 * width) ** 3)


def _air(mesh: Mesh) -> Mesh:
    """All that is not the solid, within a box around it."""
    low, high = mesh.vertices.min(axis=0), mesh.vertices.max(axis=0)
    box = to_mesh(Manifold.cube(3 * (high - low), center=True).translate((low + high) / 2))
    return Mesh.join([box, Mesh(mesh.vertices, mesh.faces[:, ::-1])])
