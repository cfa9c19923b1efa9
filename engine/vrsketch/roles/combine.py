"""Joining, cutting and hollowing: from the model's shapes and the exact solids to whole objects."""

from dataclasses import dataclass

import numpy as np
from manifold3d import Manifold, OpType
from scipy.spatial import KDTree

from ..errors import VRSketchError
from ..geometry.arrays import Array, mirrored
from ..geometry.booleans import to_mesh
from ..geometry.graphs import components
from ..geometry.sketch import Sketch
from ..options import Options
from .cut import cutter, slit
from .fillet import filleted_union
from .hollow import rooms
from .outline import evenly, is_closed, size_of
from .solids import Solid, Stroke, exact_strokes, girth

# A fillet's radius, in girths of the thinner solid.
FILLET = 0.45
# Inflations and the model's shapes are soft forms, which blend more widely.
SOFT_FILLET = 1.1
# Solids belong to one object if their boxes come within this share of the smaller one's size.
NEAR = 0.1
# In sizes of a solid: its vertices are this near to their mirror images if it is symmetric already.
MIRRORED = 2e-3
# That is tried on this many of them.
PROBES = 200
# In sizes of an object: Booleans leave slivers, and those thinner than this are taken out.
SLIVER = 2e-5


@dataclass(frozen=True)
class Group:
    """The solids of one object, and the strokes that cut it, each with the volume that it takes."""

    solids: list[Solid]
    cuts: list[Solid]

    @property
    def box(self) -> Array:
        return _box(self.solids)

    @property
    def strokes(self) -> Array:
        return np.unique(np.concatenate([solid.strokes for solid in self.solids + self.cuts]))


def grouped(solids: list[Solid], sketch: Sketch, options: Options) -> list[Group]:
    """Solids that touch, or that one stroke made, are one object. The model's shapes meet only through exact ones."""
    boxes, firsts = np.array([solid.box for solid in solids]), np.array([solid.strokes[0] for solid in solids])
    sizes, is_exact = np.ptp(boxes, axis=1).max(axis=1), np.array([solid.role != "shape" for solid in solids])
    gaps = (boxes[:, None, 0] - boxes[:, 1]).max(axis=2)
    linked = (np.maximum(gaps, gaps.T) < NEAR * np.minimum.outer(sizes, sizes)) & is_exact | (firsts[:, None] == firsts)
    labels = components(np.nonzero(linked)[0], np.nonzero(linked)[1], len(solids))
    groups = [Group([solids[i] for i in np.flatnonzero(labels == label)], []) for label in range(labels.max() + 1)]
    for stroke in exact_strokes(sketch, options):
        if stroke.role == "cut":
            _assign(stroke, groups, _box(solids))
    return sorted(groups, key=lambda group: group.strokes[0])


def combined(group: Group, options: Options, fillets: bool) -> tuple[Manifold, float | None]:
    """One object, and the place of its mirror plane if it is symmetric. One of a mirrored pair is not."""
    solids, cuts, axis, plane = group.solids, group.cuts, options.mirror_axis, None
    if axis is not None:
        # Limbs may have been drawn on one side only, so the body says where the middle is.
        body = max(solids, key=lambda solid: (solid.role == "shape", np.ptp(solid.box[:, axis])))
        plane = float(body.box[:, axis].mean())
        solids, cuts = (_with_images(some, axis, plane) for some in (solids, cuts))
        if body.role == "shape" and not _is_among(to_mesh(body.shape).vertices, axis, plane):
            plane = None
    whole = filleted_union([solid.shape for solid in solids], [fillets * _fillet(solid) for solid in solids])
    taken = [cut.shape for cut in cuts] + ([] if options.hollow is None else rooms(solids, options.hollow))
    whole = Manifold.batch_boolean([whole, *taken], OpType.Subtract)
    if whole.is_empty():
        raise VRSketchError("the Cut strokes leave nothing of the shape")
    return whole.simplify(min(SLIVER * size_of(group.box), min(girth(solid.shape) for solid in solids) / 50)), plane


def _box(solids: list[Solid]) -> Array:
    corners = np.vstack([solid.box for solid in solids])
    return np.array([corners.min(axis=0), corners.max(axis=0)])


def _assign(stroke: Stroke, groups: list[Group], scene: Array) -> None:
    """A Cut stroke cuts the object that is nearest to it among those in its way, and any other that it lies in."""
    reach = float(np.linalg.norm(np.ptp(np.vstack([scene, stroke.points]), axis=0))) + stroke.spread
    volume = cutter(stroke.points, reach, stroke.thickness, stroke.plane.axes[2], stroke.calming)
    if volume.is_empty():
        return
    if not is_closed(stroke.points) and not stroke.spread and _is_buried(stroke, volume, groups):
        volume = slit(stroke.points, stroke.plane, reach, stroke.thickness, stroke.calming)
    cuts = [Solid(volume.translate(shift), "cut", np.array([stroke.index])) for shift in stroke.shifts]
    own = np.array([stroke.points.min(axis=0), stroke.points.max(axis=0)])
    met = [group for group in groups if _gap(group.box, _box(cuts)) < 0]
    gaps = [max(_gap(group.box, own), 0) for group in met]
    for group, gap in zip(met, gaps, strict=True):
        if gap == min(gaps):
            group.cuts.extend(cuts)


def _gap(box: Array, other: Array) -> float:
    return float(max((box[0] - other[1]).max(), (other[0] - box[1]).max()))


def _is_buried(stroke: Stroke, groove: Manifold, groups: list[Group]) -> bool:
    """An open stroke that was drawn in a view runs through the middle of the body, where a groove would not show."""
    width = np.ptp(to_mesh(groove).vertices @ stroke.plane.axes[2])
    probes = evenly(stroke.points, size_of(stroke.points) / 16)
    shapes = [solid.shape for group in groups for solid in group.solids]
    front, back = (
        np.any([shape.winding_number(probes + side * width / 2 * stroke.plane.axes[2]) for shape in shapes], axis=0)
        for side in (-1, 1)
    )
    return bool((front & back).mean() > 0.5 * (front | back).mean() > 0)


def _with_images(solids: list[Solid], axis: int, plane: float) -> list[Solid]:
    """Each solid, and its mirror image unless that is there already."""
    matrix = np.c_[mirrored(np.eye(3), axis), mirrored(np.zeros(3), axis, plane)]
    exact = [(solid, to_mesh(solid.shape).vertices) for solid in solids if solid.role != "shape"]
    known = KDTree(np.vstack([np.zeros((0, 3)), *(vertices for _, vertices in exact)]))
    lone = [solid for solid, vertices in exact if not _is_among(vertices, axis, plane, known)]
    return solids + [solid.changed(lambda shape: shape.transform(matrix)) for solid in lone]


def _is_among(vertices: Array, axis: int, plane: float, known: KDTree | None = None) -> bool:
    """Whether the vertices' mirror images are among the known points, or else among themselves."""
    gaps = (known or KDTree(vertices)).query(mirrored(vertices[:: 1 + len(vertices) // PROBES], axis, plane))[0]
    return bool(gaps.max() < MIRRORED * size_of(vertices))


def _fillet(solid: Solid) -> float:
    return float(girth(solid.shape) * (SOFT_FILLET if solid.role in ("inflate", "shape") else FILLET))
