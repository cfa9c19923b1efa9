"""Choosing edges that can all shrink to points at once, and leave a sound surface of the same topology.

One edge at a time would be too slow in Python. So many are tried together, and those that do harm are taken back.
"""

from collections.abc import Callable

import numpy as np

from ...geometry.arrays import Array
from . import quadrics
from .clusters import AREA, NORMAL, QUADRIC, Clusters, has_area
from .columns import corners_of, cross, dot, length, sides_of
from .crossings import crossing_pairs

# The cosine of the most that a face may turn in one step.
MOST_TURN = 0.3
# A face whose height is less than this share of its length is a sliver, and may not get thinner.
SLIVER = 0.004
# Each pass matches about half of the vertices that are still free.
MATCHING_PASSES = 3
# A step goes on offering edges until this share of them has collapsed.
ENOUGH = 1 / 8

# Gives the next, smaller mesh, or None at the end. The mask says which vertices must be watched for crossing faces.
Step = Callable[[Clusters, Array], Clusters | None]


class Collapses:
    """The collapses of one step. They are numbered in the order of their offers, so the best come first."""

    def __init__(self, clusters: Clusters, watched: Array) -> None:
        self.clusters, self.skin, self.watched = clusters, clusters.skin, watched
        self.edges, self.places = np.zeros((2, 0), np.intp), np.zeros((3, 0))
        self.number = np.full(self.skin.count, -1)
        self.target, self.points, self.seam = np.arange(self.skin.count), self.skin.points.copy(), self.skin.seam.copy()

    def __len__(self) -> int:
        return int(np.count_nonzero(self.number >= 0)) // 2

    def offer(self, edges: Array, places: Array, most: int) -> Array:
        """Take up to `most` of these, which come best first. Returns a mask of those that are worth another offer."""
        chosen = self._matching(edges)[:most]
        left = np.ones(edges.shape[1], bool)
        left[chosen] = False
        new, places = edges.take(chosen, axis=1), places.take(chosen, axis=1)
        self.number[new] = self.edges.shape[1] + np.arange(len(chosen))
        self.edges, self.places = np.hstack([self.edges, new]), np.hstack([self.places, places])
        self.target[new[1]], self.points[:, new[0]], self.seam[new[0]] = new[0], places, self.seam[new].any(axis=0)
        self._mend(new, self._misshapen)
        if self.watched[new].any():
            self._mend(new, lambda near: np.concatenate([self._misshapen(near), self._crossing(near)]))
        return np.asarray(left & (self.number[edges] < 0).all(axis=0))

    def result(self) -> Clusters:
        taken = np.unique(self.number[self.number >= 0])
        return self.clusters.collapsed(self.edges.take(taken, axis=1), self.places.take(taken, axis=1))

    def _matching(self, edges: Array) -> Array:
        """Edges that share no vertex, each the first offer that was left for both of its ends."""
        busy, chosen, left = self.number >= 0, [], np.arange(edges.shape[1])
        for _ in range(MATCHING_PASSES):
            left = left[~(busy[edges[0, left]] | busy[edges[1, left]])]
            start, end = edges.take(left, axis=1)
            first = np.full(len(busy), edges.shape[1])
            np.minimum.at(first, start, left)
            np.minimum.at(first, end, left)
            wins = (first[start] == left) & (first[end] == left)
            busy[start[wins]] = busy[end[wins]] = True
            chosen.append(left[wins])
        return np.sort(np.concatenate(chosen))

    def _mend(self, changed: Array, culprits_among: Callable[[Array], Array]) -> None:
        """Take collapses back until the faces around the changed vertices are sound."""
        while changed.size:
            is_changed = np.zeros(self.skin.count, bool)
            is_changed[changed] = True
            culprits = culprits_among(np.flatnonzero(is_changed[self.skin.faces].any(axis=0)))
            changed = self.edges.take(culprits[culprits >= 0], axis=1)
            self.number[changed], self.target[changed], self.seam[changed] = -1, changed, self.skin.seam[changed]
            self.points[:, changed[0]] = self.skin.points[:, changed[0]]

    def _misshapen(self, near: Array) -> Array:
        """The last collapse at each of these faces that turns over, becomes a sliver or doubles an edge."""
        faces = self.target[self.skin.faces.take(near, axis=1)]
        alive = has_area(faces)
        near, faces = near[alive], faces.compress(alive, axis=1)
        a, b, c = corners_of(self.points, faces)
        ab, ac, before = b - a, c - a, self.skin.area_normals.take(near, axis=1)
        after = cross(ab, ac) / 2
        area, area_before = length(after), length(before)
        bad = dot(after, before) < MOST_TURN * area * area_before
        bad |= (area < SLIVER / 2 * np.maximum(dot(ab, ab), dot(ac, ac))) & (area < area_before)
        # Small turns add up, so faces are also held against the dense surface.
        bad |= dot(after, sum(corners_of(self.clusters.sums[NORMAL], faces))) < 0  # type: ignore[arg-type]

        start, end = sides_of(faces)
        if self.skin.axis is not None:
            # The mirror image adds each side on the seam once more, the other way round.
            turned = self.seam[start] & self.seam[end] & (start > end)
            start, end = np.where(turned, end, start), np.where(turned, start, end)
        keys = np.sort(start << 32 | end)
        doubled = keys[1:][keys[1:] == keys[:-1]]
        ends = np.array([doubled >> 32, doubled & 0xFFFFFFFF])
        return np.concatenate([self.number[faces[:, bad]].max(axis=0), self.number[ends].max(axis=0)])

    def _crossing(self, near: Array) -> Array:
        faces = self.target[self.skin.faces]
        suspects = np.zeros(faces.shape[1], bool)
        suspects[near] = self.watched[self.skin.faces[:, near]].any(axis=0)
        alive = has_area(faces)
        faces = faces[:, alive]
        return np.asarray(self.number[faces].max(axis=0)[crossing_pairs(self.points, faces, suspects[alive])].max(0))


def collapse_cheapest(
    clusters: Clusters, watched: Array, edges: Array, share: float, evenness: float, most: int
) -> Clusters | None:
    """Collapse up to `most` of the cheapest `share` of these edges, or of the next share if none of them can go.

    An edge costs its error, to which `evenness` times its length is added.
    """
    collapses, window = Collapses(clusters, watched), int(edges.shape[1] * share) + 1

    def offer(edges: Array, places: Array, errors: Array) -> None:
        along = np.subtract(*corners_of(clusters.skin.points, edges))
        order = np.argsort(errors + evenness**2 * dot(along, along) * clusters.sums[AREA][edges].sum(axis=0))
        for best in np.split(order, range(window, len(order), window)):
            best = best[clusters.keep_their_part(edges.take(best, axis=1), places.take(best, axis=1))]
            while len(best) and len(collapses) < min(most, window * ENOUGH):
                best = best[collapses.offer(edges.take(best, axis=1), places.take(best, axis=1), most - len(collapses))]
            if collapses:
                return

    offer(edges, *clusters.merged_places(edges))
    if not collapses:
        # Where the best place turns a face over, one of the edge's ends may not.
        edges, places = np.tile(edges, 2), np.hstack(corners_of(clusters.skin.points, edges))
        offer(edges, places, quadrics.error(np.add(*corners_of(clusters.sums[QUADRIC], edges)), places))
    return collapses.result() if collapses else None


def without_crossings(start: Clusters, step: Step) -> Clusters:
    """Take steps to the end. Watching for crossings is slow, so it is done only on a second try, where they arose."""
    history, watched = [start], np.zeros(start.skin.count, bool)
    while True:
        while (smaller := step(history[-1], watched[history[-1].founders])) is not None:
            history.append(smaller)
        result, known = history[-1], np.count_nonzero(watched)
        crossed = _crossed(result)
        while crossed.size and len(history) > 1:
            points = history.pop().skin.points[:, crossed]
            near = _faces_near(history[-1], points)
            watched[history[-1].founders[history[-1].skin.faces[:, near]]] = True
            crossed = _crossed(history[-1], near)
        if np.count_nonzero(watched) == known:
            return result


def _crossed(clusters: Clusters, suspects: Array | None = None) -> Array:
    """(3, k) vertices of the faces that cross."""
    skin = clusters.skin
    return np.asarray(skin.faces[:, np.unique(crossing_pairs(skin.points, skin.faces, suspects))])


def _faces_near(clusters: Clusters, triangles: Array) -> Array:
    """A mask of the faces whose boxes touch those of these (3, 3, k) triangles."""
    corners = clusters.skin.points[:, clusters.skin.faces]
    low, high, near = corners.min(axis=1), corners.max(axis=1), np.zeros(corners.shape[2], bool)
    for least, most in zip(triangles.min(axis=1).T, triangles.max(axis=1).T, strict=True):
        near |= ((low <= most[:, None]) & (high >= least[:, None])).all(axis=0)
    return near
