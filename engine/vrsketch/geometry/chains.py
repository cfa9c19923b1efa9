"""Joining loose edges into strokes."""

from collections import defaultdict, deque

import numpy as np

from .arrays import Array
from .sketch import Sketch


def chain_edges(vertices: Array, edges: Array) -> Sketch:
    """Follow (m, 2) edges through every vertex where exactly two meet.

    Strokes take the order and direction of their first edge, so edges made one after another keep their drawing order.
    """
    pairs = edges.tolist()
    meeting = defaultdict(list)
    for index, (start, end) in enumerate(pairs):
        meeting[start].append((index, end))
        meeting[end].append((index, start))
    used = [False] * len(pairs)
    order: list[int] = []
    counts = []
    for first, pair in enumerate(pairs):
        if used[first]:
            continue
        used[first] = True
        chain = deque(pair)
        for tip, extend in ((pair[1], chain.append), (pair[0], chain.appendleft)):
            while len(meeting[tip]) == 2 and (onward := [link for link in meeting[tip] if not used[link[0]]]):
                index, tip = onward[0]
                used[index] = True
                extend(tip)
        order += chain
        counts.append(len(chain))
    return Sketch(np.asarray(vertices, dtype=np.float64)[order].reshape(-1, 3), np.array(counts, dtype=np.int64))
