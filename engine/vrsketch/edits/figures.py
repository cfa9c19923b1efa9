"""Finding the gestures that outline one volume together, which shows only in how they lie to the body."""

import numpy as np
from scipy.spatial import KDTree

from ..geometry.arrays import Array, bounds, unit
from ..geometry.graphs import components
from ..geometry.sketch import MAX_INK, Sketch
from ..reading.views import IN_3D, view_axes
from ..roles.outline import is_closed, size_of
from .body import Body
from .contact import Contact
from .gestures import Gesture
from .limbs import ROOTED

# In sizes of the larger: gestures whose boxes come this near may be of one volume.
NEAR = 0.45
# It takes this many lines to enclose a volume. So many rooted ends make ribs, where a handle has two and an antler one.
RIBS = 3
# In lengths of a line: one that rises no higher is a ridge.
RISE = 0.06
# The cosine of the most that the edges of one leg diverge.
PARALLEL = 0.93
# The cosine of the least angle, and of the most, at which two neighbours of an edge lie as seen from it.
CORNER = 0.7
# In sizes of a figure: an end this near to another stroke was meant to meet it.
MEETING = 0.05


def joined_for_adding(gestures: list[Gesture], sketch: Sketch, body: Body) -> list[Gesture]:
    """Limbs stay apart, however near they are, unless they run side by side as the edges of a leg do."""
    if len(sketch) == 1:
        return gestures
    is_near, roots = _are_near(gestures), np.array([_roots(gesture, body) for gesture in gestures])
    is_figure = np.array([gesture.kind == "figure" for gesture in gestures]) | (roots >= RIBS)
    # What does not reach the body itself can only be part of something that does.
    is_joining = is_figure | (roots < 0)
    links = is_near & (is_joining[:, None] | ((roots[:, None] > 1) & (roots > 1)) | _are_edges(gestures, is_near))
    return [
        _figure(gestures, members, sketch) if len(members) > 1 or is_figure[members[0]] else gestures[members[0]]
        for members in _groups(links)
    ]


def joined_for_reshaping(gestures: list[Gesture], sketch: Sketch) -> list[Gesture]:
    """A few lines, or any on one plane, pull the surface together. More outline a new volume."""
    joined = []
    for members in _groups(_are_near(gestures)):
        lines, figure = Sketch.join([gestures[member].sketch for member in members]), _figure(gestures, members, sketch)
        is_volume = gestures[members[0]].kind == "rings" or (len(lines) >= RIBS and not is_flat(lines))
        joined.append(figure if is_volume or figure.kind == "exact" else Gesture("lines", lines, figure.numbers))
    return joined


def is_flat(sketch: Sketch) -> bool:
    axes = view_axes(sketch, "auto")
    return bool(axes[0] != IN_3D and (axes == axes[0]).all())


def loose_ends(sketch: Sketch) -> Array:
    """The ends of open strokes that meet no other stroke."""
    reach = MEETING * size_of(sketch.points)
    dense = sketch.resample(max(reach / 2, sketch.travel[-1] / MAX_INK))
    ends = np.c_[dense.starts, dense.ends][[not is_closed(points) for points in sketch.strokes]].ravel()
    gaps, near = KDTree(dense.points).query(dense.points[ends], 12, distance_upper_bound=reach)
    is_met = np.isfinite(gaps) & (dense.owners[near.clip(max=len(dense.points) - 1)] != dense.owners[ends, None])
    return np.asarray(dense.points[ends[~is_met.any(axis=1)]])


def _figure(gestures: list[Gesture], members: Array, sketch: Sketch) -> Gesture:
    numbers = np.sort(np.concatenate([gestures[member].numbers for member in members]))
    return (
        gestures[members[0]]
        if gestures[members[0]].kind == "exact"
        else Gesture("figure", sketch.take(numbers), numbers)
    )


def _groups(links: Array) -> list[Array]:
    start, end = np.nonzero(links)
    groups = components(start, end, len(links))
    return [np.flatnonzero(groups == group) for group in range(groups.max() + 1)]


def _are_near(gestures: list[Gesture]) -> Array:
    """Strokes with roles mean what they say, whatever is near them."""
    boxes, sizes = np.array([bounds(own.sketch.points) for own in gestures]), np.array([own.size for own in gestures])
    gaps, is_free = (boxes[:, None, 0] - boxes[:, 1]).max(axis=2), np.array([own.kind != "exact" for own in gestures])
    return np.asarray((np.maximum(gaps, gaps.T) < NEAR * np.maximum.outer(sizes, sizes)) & is_free & is_free[:, None])


def _are_edges(gestures: list[Gesture], is_near: Array) -> Array:
    """Three lines that are all beside each other, and not in a row as spikes or fingers are."""
    ends = np.array([own.sketch.points[[0, -1]] for own in gestures])
    ways = unit(ends[:, 1] - ends[:, 0]) * [[own.kind == "lines" and len(own.sketch) == 1] for own in gestures]
    apart = ends.mean(axis=1)[:, None] - ends.mean(axis=1)
    apart -= np.einsum("abx,ax->ab", apart, ways)[..., None] * ways[:, None]
    lengths = np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1)
    is_beside = is_near & (np.abs(ways @ ways.T) > PARALLEL) & (np.linalg.norm(apart, axis=2) < NEAR * lengths)
    np.fill_diagonal(is_beside, False)
    is_corner = np.abs(np.einsum("abx,acx->abc", unit(apart), unit(apart))) < CORNER
    return np.asarray(is_beside & (is_corner & is_beside[:, None]).any(axis=2))


def _roots(gesture: Gesture, body: Body) -> int:
    """How many ends of its lines are on the surface, leaving out lines that lie along it. -1 if it is far from it."""
    if gesture.kind in ("exact", "figure"):
        return 0
    lines, contact = gesture.sketch, Contact.of(body, gesture.sketch.points)
    dense = lines.resample(gesture.size / 16)
    if not contact or not contact.is_near(dense.points):
        return -1
    gaps = contact.gaps(dense.points)
    rises = (np.maximum.reduceat(gaps, dense.starts) > RISE * lines.lengths) & (gesture.kind == "lines")
    return int(np.count_nonzero(rises & (gaps[[dense.starts, dense.ends]] < ROOTED * lines.lengths / 2)))
