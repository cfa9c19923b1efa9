"""Which strokes each polygon belongs to.

The nearest stroke would not do: a leg's would show through the table's top. So strokes spread over the surface,
and stop in its hollow creases, where one part meets another.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from ...geometry.arrays import Array
from ...geometry.sketch import Sketch
from .columns import dot, length
from .facets import Facets

# Lengths are in halves of the shape's longest side.
SPACING = 0.02
MOST_SAMPLES = 20_000
# A stroke's ends often reach into the next part, so this length of each is passed over, or this share of it.
END = 0.08
END_SHARE = 0.3
# Going through a hollow costs this length for each radian.
HOLLOW_COST = 1.5


def territories(facets: Facets, strokes: Sketch, kinds: Array) -> Array:
    """For each polygon one of the `kinds`, of which each stroke has one. The strokes are in the facets' frame."""
    if len(np.unique(kinds)) == 1:
        return np.full(len(facets), kinds[0])
    dense, centres = strokes.resample(max(SPACING, strokes.travel[-1] / MOST_SAMPLES)), facets.corners.mean(axis=0)
    along, lengths = dense.travel - dense.travel[dense.starts][dense.owners], dense.lengths[dense.owners]
    inner = np.minimum(along, lengths - along) >= np.minimum(END, END_SHARE * lengths - SPACING / 2)
    inner |= (np.bincount(dense.owners, inner) == 0)[dense.owners]
    points, kinds = dense.points[inner], kinds[dense.owners[inner]]

    samples, sampled = _samples(facets, centres)
    under = sampled[KDTree(samples.T, balanced_tree=False).query(points, eps=0.1)[1]]
    claims, votes = np.unique([under, kinds], axis=1, return_counts=True)
    owners, order = np.full(len(facets), -1), np.argsort(votes, kind="stable")
    owners[claims[0, order]] = claims[1, order]

    sources = dijkstra(_costs(facets, centres), indices=np.unique(under), min_only=True, return_predecessors=True)[2]
    owners, unreached = owners[sources.clip(0)], sources < 0
    owners[unreached] = kinds[KDTree(points).query(centres[:, unreached].T)[1]]
    return owners


def _samples(facets: Facets, centres: Array) -> tuple[Array, Array]:
    """Points all over the surface, however large its polygons, and the polygon of each."""
    counts = facets.areas / max(SPACING**2, facets.areas.sum() / MOST_SAMPLES)
    large = np.repeat(np.arange(len(facets)), counts.astype(int))
    weights = np.random.default_rng(0).dirichlet(np.ones(len(facets.corners)), len(large)).T
    inside = (facets.corners[..., large] * weights[:, None]).sum(axis=0)
    return np.hstack([centres, inside]), np.concatenate([np.arange(len(facets)), large])


def _costs(facets: Facets, centres: Array) -> csr_array:
    sides = len(facets.neighbours)
    steps = centres[:, facets.neighbours] - centres[:, None]
    is_hollow = dot(steps, facets.normals[:, None]) > 0
    costs = length(steps) + HOLLOW_COST * is_hollow * np.arccos(facets.cosines.clip(-1, 1)) + 1e-9
    rows = np.arange(len(facets) + 1) * sides
    return csr_array((costs.T.ravel().astype(float), facets.neighbours.T.ravel(), rows), shape=(len(facets),) * 2)
