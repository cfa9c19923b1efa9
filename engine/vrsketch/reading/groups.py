"""Sorting strokes into groups by the gaps between them."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import permutations

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.spatial import KDTree

from ..geometry.arrays import Array, bounds
from ..geometry.graphs import components
from ..geometry.sketch import Sketch
from .clump import TOUCH, Clump, widest_gap

# Samples across a typical stroke. That, unlike the drawing's box, is the same with a stray mark and without.
SAMPLES_ACROSS = 20
# These bound the work: the samples of a drawing, or of each stroke if that allows more.
MOST_SAMPLES = 5_000
SAMPLES_A_STROKE = 12
# Cells along a side of the drawing's box, so that a cell's three numbers fit in one integer.
MOST_CELLS = 2**20
# Samples touch within this many cells.
TOUCHING_CELLS = 1.2
# Clumps are weighed in pairs, which is slow, so more than this are first joined by nearness alone.
MOST_CLUMPS = 2000
# Length drawn, over size. With less, a few loose lines may be only the wing of a sparse aeroplane.
THING_INK = 4.0
# Plots settle in three or four rounds of growing. This bounds the work.
MOST_ROUNDS = 10


@dataclass(frozen=True)
class Group:
    """Indices of strokes, in drawing order, and their summary."""

    strokes: Array
    clump: Clump


def stroke_boxes(sketch: Sketch) -> tuple[Array, Array]:
    return np.minimum.reduceat(sketch.points, sketch.starts), np.maximum.reduceat(sketch.points, sketch.starts)


def find_groups(sketch: Sketch) -> list[Group]:
    """Strokes that touch form clumps, and clumps join, nearest first, across the gaps that `widest_gap` allows."""
    low, high = stroke_boxes(sketch)
    cell = max(
        float(np.median((high - low).max(axis=1))) / SAMPLES_ACROSS,
        sketch.travel[-1] / max(MOST_SAMPLES, SAMPLES_A_STROKE * len(sketch)),
        float((high.max(axis=0) - low.min(axis=0)).max()) / MOST_CELLS,
    )
    samples = sketch.resample(cell or 1.0)
    clump_of_stroke, kept = _touching(samples, cell or 1.0)
    clumps = _summaries(clump_of_stroke, low, high, sketch.lengths, samples)
    plot_of_clump = _plots(clumps)
    places = np.zeros(len(clumps), dtype=int)
    if plot_of_clump.any():
        plots = _summaries(plot_of_clump[clump_of_stroke], low, high, sketch.lengths, samples)
        places = np.where(_stand_apart(plots)[plot_of_clump], plot_of_clump + 1, 0)
    group_of_clump, clumps = _joined(clumps, places, samples.points[kept], clump_of_stroke[samples.owners[kept]])
    return list(map(Group, members(group_of_clump[clump_of_stroke]), clumps))


def members(labels: Array) -> list[Array]:
    """The indices that have each label, from 0 up."""
    return np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])


def _boxes(labels: Array, low: Array, high: Array) -> tuple[Array, Array]:
    """For each label, the box around its boxes."""
    order = np.argsort(labels, kind="stable")
    firsts = np.flatnonzero(np.diff(labels[order], prepend=-1))
    return np.minimum.reduceat(low[order], firsts), np.maximum.reduceat(high[order], firsts)


def _summaries(labels: Array, low: Array, high: Array, lengths: Array, samples: Sketch) -> list[Clump]:
    """A clump for each label of the strokes."""
    boxes = _boxes(labels, low, high)
    owners = labels[samples.owners]
    counts = np.bincount(owners)
    means = np.stack([np.bincount(owners, column) for column in samples.points.T], axis=1) / counts[:, None]
    offsets = (samples.points - means[owners]).T.copy()
    scatters = np.array([[np.bincount(owners, one * other) for one in offsets] for other in offsets]).T
    return list(map(Clump, *boxes, np.bincount(labels, lengths).tolist(), counts.tolist(), means, scatters))


def _touching(samples: Sketch, cell: float) -> tuple[Array, Array]:
    """The clump of each stroke, and the index of one sample in each cell."""
    corner = bounds(samples.points)[0]
    while True:
        x, y, z = ((samples.points - corner) / cell).astype(np.int64).T
        _, kept, cell_of_sample = np.unique((x << 42) + (y << 21) + z, return_index=True, return_inverse=True)
        near = KDTree(samples.points[kept], balanced_tree=False).query_pairs(
            TOUCHING_CELLS * cell, output_type="ndarray"
        )
        first_owner = samples.owners[kept]
        links = np.concatenate([first_owner[near], np.c_[samples.owners, first_owner[cell_of_sample]]])
        labels = components(links[:, 0], links[:, 1], len(samples))
        if labels.max() < MOST_CLUMPS:
            return labels, kept
        cell *= 2


def _plots(clumps: list[Clump]) -> Array:
    """A label for each clump. Clumps share one if, seen from above, their boxes overlap or all but touch."""
    labels = np.arange(len(clumps))
    low, high = np.array([(clump.low, clump.high) for clump in clumps]).transpose(1, 0, 2)
    for _ in range(MOST_ROUNDS):
        sizes = (high - low).max(axis=1)
        ahead = np.maximum(*(low[:, None, axis] - high[:, axis] for axis in (0, 1)))
        ones, others = np.nonzero(np.maximum(ahead, ahead.T) <= TOUCH * np.minimum.outer(sizes, sizes))
        merged = components(ones, others, len(low))
        if merged.max() + 1 == len(low):
            return labels
        labels, (low, high) = merged[labels], _boxes(merged, low, high)
    return np.zeros_like(labels)


def _stand_apart(plots: list[Clump]) -> Array:
    """Whether each plot holds a body that stands on the floor. However loosely drawn, no two of those are one."""
    bodies = [plot for plot in plots if plot.length > THING_INK * plot.size and plot.is_body]
    floor = min((body.low[2] for body in bodies), default=0)
    return np.array([plot in bodies and plot.is_on(floor) for plot in plots])


def _joined(clumps: list[Clump], places: Array, points: Array, clump_of_point: Array) -> tuple[Array, list[Clump]]:
    """The group of each clump, and each group's summary. A group that has grown may reach further, hence the rounds.

    Clumps in different `places` never join. Those with 0 are in none.
    """
    labels = np.arange(len(clumps))
    while len(clumps) > 1:
        sets = DisjointSet(range(len(clumps)))
        for gap, *pair in _neighbours(points, labels[clump_of_point], len(clumps)):
            one, other = (sets[index] for index in pair)
            if one == other or 0 != places[one] != places[other] != 0:
                continue
            if gap <= widest_gap(clumps[one], clumps[other]):
                sets.merge(one, other)
                places[sets[one]] = places[one] or places[other]
                clumps[sets[one]] = clumps[one].joined(clumps[other], gap)
        if sets.n_subsets == len(clumps):
            break
        roots, renamed = np.unique([sets[index] for index in range(len(clumps))], return_inverse=True)
        labels, places, clumps = renamed[labels], places[roots], [clumps[root] for root in roots]
    return labels, clumps


def _neighbours(points: Array, labels: Array, count: int) -> list[tuple[float, int, int]]:
    """Gaps between near clumps, least first, with each clump's nearest neighbour among them.

    The largest clump has most of the points, and is searched once. Any two other labels differ in some bit, so
    searching across each bit finds the rest without trying every pair.
    """
    is_other = labels != np.bincount(labels).argmax()
    searches = [(np.flatnonzero(is_other), np.flatnonzero(~is_other))]
    for bit in range((count - 1).bit_length()):
        halves = [np.flatnonzero(is_other & ((labels >> bit) & 1 == value)) for value in (0, 1)]
        searches += permutations(halves, 2) if all(map(len, halves)) else []
    found = []
    for askers, asked in searches:
        gaps, nearest = KDTree(points[asked], balanced_tree=False, compact_nodes=False).query(points[askers])
        found.append((gaps, labels[askers], labels[asked[nearest]]))
    gaps, ones, others = map(np.concatenate, zip(*found, strict=True))
    order = np.argsort(gaps, kind="stable")
    pairs = np.minimum(ones, others) * count + np.maximum(ones, others)
    least = order[np.sort(np.unique(pairs[order], return_index=True)[1])]
    return list(zip(gaps[least].tolist(), ones[least].tolist(), others[least].tolist(), strict=True))
