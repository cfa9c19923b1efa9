"""Lines as round parts: a limb with a free end, a handle with none, or a ridge along the surface."""

from collections.abc import Iterator

import numpy as np
from manifold3d import Manifold

from ..geometry.arrays import Array
from ..geometry.sketch import Sketch
from ..roles.outline import calmed, evenly, size_of, travel
from ..roles.tube import tube
from .contact import Contact
from .job import Job

# In lengths of a line: the radius at the root of a limb, of a handle and of a ridge.
LIMB_RADIUS = 0.085
HANDLE_RADIUS = 0.05
RIDGE_RADIUS = 0.03
# In sizes of the mesh: however long a line is, it is no thicker than this.
MOST_RADIUS = 0.045
# The radius at a free end, as a share of that at the root.
TAPER = 0.3
# A wobble shows more in a limb than in an outline, so its line is calmed this many times as much.
LIMB_CALMING = 3
# In lengths of a line: an end this near to the surface was meant to be on it.
ROOTED = 0.12
# Rings of vertices along a line's size.
RINGS = 24


def limbs(job: Job, lines: Sketch, contact: Contact) -> Iterator[Manifold]:
    """Lines that touch the body come first, and those that branch from them are no thicker than they are there."""
    paths = [evenly(calmed(line, False, LIMB_CALMING * job.calming), size_of(line) / RINGS) for line in lines.strokes]
    made = np.zeros((0, 4))
    for index in np.argsort([contact.gaps(path).min() for path in paths], kind="stable"):
        path, radii = _limb(paths[index], contact, made, MOST_RADIUS * job.body.size)
        radii = job.asked_radii(lines.take(np.array([index])), path, radii)
        made = np.vstack([made, np.c_[path, radii]])
        yield tube(path, radii)


def _limb(path: Array, contact: Contact, others: Array, most: float) -> tuple[Array, Array]:
    """A path that reaches the surface or one of the `others`, which are points with radii, and its own radii."""
    length, gaps = travel(path)[-1], contact.gaps(path)
    if np.median(np.abs(gaps)) < RIDGE_RADIUS * length and np.abs(gaps).max() < 2 * RIDGE_RADIUS * length:
        return contact.feet(path), np.full(len(path), min(RIDGE_RADIUS * length, most))

    ends, end_gaps = path[[0, -1]], gaps[[0, -1]]
    # If the line touches nowhere, the end that is nearest counts as its root.
    is_rooted, feet = end_gaps < min(max(ROOTED * length, 1.5 * gaps.min()), contact.reach), contact.feet(ends)
    if len(others):
        apart = np.linalg.norm(ends[:, None] - others[:, :3], axis=2)
        nearest, apart = others[apart.argmin(axis=1)], apart.min(axis=1)
        if (is_branch := (apart < end_gaps) & (apart < 2 * ROOTED * length)).any():
            is_rooted, most = is_branch | (end_gaps < ROOTED * length), nearest[is_branch, 3].min()
            feet[is_branch], end_gaps[is_branch] = nearest[is_branch, :3], apart[is_branch]

    is_held = gaps <= 0 if gaps.min() <= 0 or is_rooted.any() else gaps == gaps.min()
    is_held[[0, -1]] |= is_rooted
    shown = length * max(np.mean(gaps > 0), 0.25)
    radius = min((HANDLE_RADIUS if is_rooted.all() else LIMB_RADIUS) * shown, most)
    # A gap that the round end does not span is bridged.
    is_short = is_rooted & (end_gaps > radius / 4)
    path = np.vstack([feet[:1][is_short[:1]], path, feet[1:][is_short[1:]]])
    drawn = travel(path)
    first, last = drawn[np.pad(is_held, [tuple(is_short.astype(int))], "edge")][[0, -1]]
    freedom = np.maximum((first - drawn) / (first or 1), (drawn - last) / (drawn[-1] - last or 1)).clip(0)
    return path, radius * (1 - (1 - TAPER) * freedom**1.5)
