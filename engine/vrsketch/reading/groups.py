"""Sorting strokes into groups by the gaps between them."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import permutations

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from ..geometry.arrays import Array, bounds
from ..geometry.sketch import Sketch
from .clump import Clump, widest_gap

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
    group_of_clump, clumps = _joined(clumps, samples.points[kept], clump_of_stroke[samples.owners[kept]])
    return list(map(Group, members(group_of_clump[clump_of_stroke]), clumps))


def members(labels: Array) -> list[Array]:
    """The indices that have each label, from 0 up."""
    return np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])


def _summaries(labels: Array, low: Array, high: Array, lengths: Array, samples: Sketch) -> list[Clump]:
    """A clump for each label of the strokes."""
    order = np.argsort(labels, kind="stable")
    firsts = np.flatnonzero(np.diff(labels[order], prepend=-1))
    boxes = np.minimum.reduceat(low[order], firsts), np.maximum.reduceat(high[order], firsts)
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
        graph = coo_array((np.ones(len(links), dtype=bool), links.T), shape=(len(samples),) * 2)
        count, labels = connected_components(graph, directed=False)
        if count <= MOST_CLUMPS:
            return labels, kept
        cell *= 2


def _joined(clumps: list[Clump], points: Array, clump_of_point: Array) -> tuple[Array, list[Clump]]:
    """The group of each clump, and each group's summary. A group that has grown may reach further, hence the rounds."""
    labels = np.arange(len(clumps))
    while len(clumps) > 1:
        sets = DisjointSet(range(len(clumps)))
        for gap, *pair in _neighbours(points, labels[clump_of_point], len(clumps)):
            one, other = (sets[index] for index in pair)
            if one != other and gap <= widest_gap(clumps[one], clumps[other]):
                sets.merge(one, other)
                clumps[sets[one]] = clumps[one].joined(clumps[other], gap)
        if sets.n_subsets == len(clumps):
            break
        roots, renamed = np.unique([sets[index] for index in range(len(clumps))], return_inverse=True)
        labels, clumps = renamed[labels], [clumps[root] for root in roots]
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
