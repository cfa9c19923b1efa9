"""Searches in graphs that are given as (k, 2) edges. SciPy has these too, but Blender needs them without it."""

import numpy as np

from ..geometry.arrays import Array, ranks


def component_labels(edges: Array, count: int) -> Array:
    """The connected piece of each of `count` nodes. Pieces are numbered in the order of their first nodes."""
    root = np.arange(count)
    while len(edges := np.sort(root[edges][root[edges[:, 0]] != root[edges[:, 1]]])):
        np.minimum.at(root, edges[:, 1], edges[:, 0])
        while (root[root] != root).any():
            root = root[root]
    return np.unique(root, return_inverse=True)[1]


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
