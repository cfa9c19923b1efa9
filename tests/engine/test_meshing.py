"""The quick ways to mesh a field and to search it, against the libraries' plain ones."""

import numpy as np
import pytest
import trimesh
from scipy.spatial import KDTree
from skimage.measure import marching_cubes

from geometry import solid
from vrsketch.geometry.cubes import march
from vrsketch.geometry.isosurface import Pieces, extract_surface
from vrsketch.geometry.nearby import nearest_within


def noise(seed):
    rng = np.random.default_rng(seed)
    shape = rng.integers(2, 14, 3)
    return (rng.uniform(0.02, 1, shape) * rng.choice([-1, 1], shape)).astype(np.float32)


@pytest.mark.parametrize("seed", range(10))
def test_the_triangles_are_those_of_scikit_image(seed):
    vertices, faces = march(noise(seed).T)
    theirs, their_faces, _, _ = marching_cubes(np.pad(noise(seed).T, 1, constant_values=1), 0, method="lorensen")
    gaps, same = KDTree(theirs - 1).query(vertices)
    assert gaps.max() < 1e-5 and len(vertices) == len(theirs)
    assert sorted(same[faces].tolist()) == sorted(their_faces.tolist())


@pytest.mark.parametrize("seed", range(5))
def test_pieces_have_their_volumes(seed):
    mesh = extract_surface(np.tile(noise(seed), (2, 1, 1)) + 0.7, np.ones(3), 0.1)
    volumes = [piece.volume for piece in trimesh.graph.split(solid(mesh), only_watertight=False, repair=False)]
    assert len(volumes) > 1
    np.testing.assert_allclose(np.sort(Pieces.of(mesh).volume) / 6, np.sort(volumes), atol=1e-9)


@pytest.mark.parametrize("seed", range(20))
def test_the_nearest_points_are_those_of_a_plain_tree(seed):
    rng = np.random.default_rng(seed)
    points, targets = (rng.normal(0, 10 ** rng.uniform(-1, 1, 3), (count, 3)) for count in (500, seed * 30))
    reach = 10 ** rng.uniform(-1.5, 0.5)
    gaps, nearest = KDTree(targets).query(points, distance_upper_bound=reach)
    near = np.flatnonzero(np.isfinite(gaps))
    np.testing.assert_array_equal(nearest_within(points, targets, reach), (near, nearest[near]))
