"""A dense mesh as a graph of vertices."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from ....geometry.arrays import Array
from ....geometry.graphs import components
from ..columns import sides_of


@dataclass(frozen=True, eq=False)
class Web:
    """Each edge runs both ways, from `start` to `end`, except on the rim of an open mesh."""

    start: Array
    end: Array
    count: int

    @classmethod
    def of(cls, faces: Array, count: int) -> Web:
        return cls(*sides_of(faces), count)

    @cached_property
    def edges(self) -> Array:
        """(2, k), each edge once."""
        return np.array([self.start, self.end]).compress(self.start < self.end, axis=1)

    @cached_property
    def averaging(self) -> csr_array:
        shares = (1 / np.bincount(self.start).clip(1)).astype(np.float32)[self.start]
        return csr_array((shares, (self.start, self.end)), shape=(self.count,) * 2)

    def blurred(self, values: Array, rings: int = 1) -> Array:
        """Columns of values, each averaged over its neighbours this often."""
        rows = list(values.astype(np.float32, copy=False))
        for _ in range(rings):
            rows = [self.averaging @ row for row in rows]
        return np.array(rows)

    def spread(self, moves: Array, is_set: Array, rings: int) -> Array:
        """The moves of some vertices, and those of the others fading out over this many rings around them."""
        near = np.flatnonzero(self.widened(is_set, rings) & ~is_set)
        around, rows = self.averaging[near], np.ascontiguousarray((moves * is_set).T, np.float32)
        for _ in range(rings**2 // 2):
            rows[near] = around @ rows
        return np.where(is_set, moves, rows.T)

    def widened(self, mask: Array, rings: int, within: Array | bool = True) -> Array:
        for _ in range(rings):
            mask = mask | ((self.averaging @ mask.astype(np.float32) > 0) & within)
        return mask

    def within(self, mask: Array) -> Web:
        """Of these vertices alone, numbered in their order."""
        number, edges = np.cumsum(mask) - 1, self.edges.compress(mask[self.edges[0]] & mask[self.edges[1]], axis=1)
        return Web(number[edges].ravel(), number[edges[::-1]].ravel(), int(mask.sum()))

    def regions(self, kinds: Array) -> Array:
        """Numbers the connected regions of one kind. Vertices of a negative kind get -1."""
        members = np.flatnonzero(kinds >= 0)
        number = np.full(self.count, -1)
        number[members] = np.arange(len(members))
        first, second = kinds[self.edges]
        links = number[self.edges.compress((first == second) & (first >= 0), axis=1)]
        number[members] = components(links[0], links[1], len(members))
        return number
