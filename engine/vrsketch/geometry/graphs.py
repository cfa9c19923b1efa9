"""Connected groups."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from .arrays import Array


def components(start: Array, end: Array, count: int) -> Array:
    """The group of each of `count` things that these links join. Groups are numbered in order of appearance."""
    links = coo_array((np.ones(len(start), dtype=bool), (start, end)), shape=(count, count))
    return np.asarray(connected_components(links, directed=False)[1])
