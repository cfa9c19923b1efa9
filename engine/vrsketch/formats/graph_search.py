"""Shortest ways in a graph that is given as (k, 2) edges. SciPy has this too, but Blender needs it without SciPy."""

import numpy as np

from ..geometry.arrays import Array, ranks


def path_lengths(edges: Array, lengths: Array, count: int, sources: Array) -> Array:
    """For each of `count` nodes, the shortest way along the edges from any of the sources."""
    order = np.argsort(edges.ravel(), kind="stable")
    neighbours, costs = edges[:, ::-1].ravel()[order], lengths[order // 2]
    degrees = np.bincount(edges.ravel(), minlength=count)
    firsts = np.cumsum(degrees) - degrees
    distances, front = np.full(count, np.inf), sources
    distances[sources] = 0
    while len(front):
        links = np.repeat(firsts[front], degrees[front]) + ranks(degrees[front])
        reached, offered = neighbours[links], np.repeat(distances[front], degrees[front]) + costs[links]
        front = np.unique(reached[offered < distances[reached]])
        np.minimum.at(distances, reached, offered)
    return distances
