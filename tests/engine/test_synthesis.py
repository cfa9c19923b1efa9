import numpy as np
import pytest
import trimesh
from scipy.spatial import KDTree

from geometry import distance, ours, random_sketch
from vrsketch import Mesh, Sketch, VRSketchError, read_mesh, sketch_mesh
from vrsketch.synthesis.order import depth_first
from vrsketch.synthesis.splines import cull_straight_points, merge_ends


def coverage(sketch, mesh):
    size = np.ptp(mesh.vertices, axis=0).max()
    surface = trimesh.sample.sample_surface(trimesh.Trimesh(mesh.vertices, mesh.faces), 500, seed=0)[0]
    return np.mean(KDTree(sketch.resample(size / 100).points).query(surface)[0] < 0.15 * size)


def straying(sketch, mesh):
    size = np.ptp(mesh.vertices, axis=0).max()
    return distance(sketch.resample(size / 100).points, mesh).max() / size


def soup(model):
    """Every face on its own, half of them flipped, and some twice."""
    faces = np.arange(model.faces.size).reshape(-1, 3)
    faces[::2] = faces[::2, ::-1]
    return Mesh(model.triangles.reshape(-1, 3), np.concatenate([faces, faces[::3]]))


SHAPES = {
    "box": ours(trimesh.creation.box((1, 2, 3))),
    "sphere": ours(trimesh.creation.icosphere(4)),
    "torus": ours(trimesh.creation.torus(1, 0.3)),
    "soup": soup(trimesh.creation.cylinder(1, 3)),
    "triangle": Mesh(np.eye(3) * 1000, np.array([[0, 1, 2]])),
    "fins": Mesh(
        np.array([(0, 0, 0), (0, 0, 1), (1, 0, 0), (0, 1, 0), (-1, -1, 0.0)]), np.array([[0, 1, i] for i in (2, 3, 4)])
    ),
}


@pytest.mark.parametrize("name", SHAPES)
@pytest.mark.parametrize("seed", range(3))
def test_strokes_lie_on_the_surface_and_cover_it(name, seed):
    sketch = sketch_mesh(SHAPES[name], seed, hatching=seed)
    assert straying(sketch, SHAPES[name]) < 0.01 and coverage(sketch, SHAPES[name]) > 0.95


def test_reference_meshes(shared):
    meshes = [read_mesh(path, "y") for path in sorted(shared.glob("meshes/*/*"))]
    pairs = [(sketch_mesh(mesh), mesh) for mesh in meshes]
    assert len(pairs) > 150 and max(straying(*pair) for pair in pairs) < 0.015
    assert np.mean([coverage(*pair) for pair in pairs]) >= 0.9


@pytest.mark.parametrize("seed", range(6))
def test_hidden_faces_are_not_drawn(seed):
    turn = trimesh.transformations.random_rotation_matrix(np.random.default_rng(seed).random(3))
    outer = trimesh.creation.box((2, 2, 2), turn)
    assert straying(sketch_mesh(ours(outer + trimesh.creation.box((1.5, 1.5, 1.5), turn))), ours(outer)) < 0.01


def test_a_thin_part_is_one_line():
    assert sketch_mesh(ours(trimesh.creation.cylinder(0.008, 2))).travel[-1] < 2.3


def test_outline_comes_before_detail():
    sketch = sketch_mesh(SHAPES["box"], hatching=2)
    on_edge = (np.abs(sketch.points) > np.array([0.5, 1, 1.5]) - 0.01).sum(axis=1) >= 2
    is_edge = (np.bincount(sketch.owners, on_edge) == sketch.counts).tolist()
    assert is_edge[0] and not is_edge[-1] and is_edge == sorted(is_edge, reverse=True)


def test_style():
    sphere = SHAPES["sphere"]
    plain = sketch_mesh(sphere)
    np.testing.assert_array_equal(sketch_mesh(sphere).points, plain.points)
    assert sketch_mesh(sphere, detail=0).travel[-1] < plain.travel[-1] < sketch_mesh(sphere, detail=1).travel[-1]
    assert len(sketch_mesh(sphere, hatching=3)) >= len(plain) + 12
    assert 0.003 < distance(sketch_mesh(sphere, hand_error=1).points, sphere).mean() / 2 < 0.03


def test_merging_and_culling():
    pieces = Sketch.from_strokes([[(0, 0, 0), (1, 0, 0)], [(2, 0, 0), (1.02, 0, 0)], [(2.1, 0, 0), (3, 0, 0)]])
    assert merge_ends(pieces, 0.04, 90).counts.tolist() == [4, 2]
    corner = cull_straight_points(Sketch.from_strokes([[(0, 0, 0), (0.1, 0, 0), (0.1, 0.1, 0)]]).resample(0.005))
    assert len(corner.points) <= 5 and corner.travel[-1] == pytest.approx(0.2)


def test_ordering_follows_neighbours_and_skips_a_tenth():
    rng = np.random.default_rng(0)
    for seed in range(10):
        assert sorted(depth_first(random_sketch(seed), rng).counts) == sorted(random_sketch(seed).counts)
    dashes = Sketch.from_strokes([(x, 0, 0), (x + 0.99, 0, 0)] for x in rng.permutation(400))
    ordered = depth_first(dashes, rng)
    jumps = np.abs(ordered.points[ordered.starts[1:], 0] - ordered.points[ordered.ends[:-1], 0])
    assert 0.05 < np.mean(jumps > 0.02) < 0.3


@pytest.mark.parametrize(
    ("vertices", "faces", "words"),
    [(np.eye(3), [], "no faces"), (np.eye(3), [[0, 1, 3]], "does not exist"), (np.eye(3), [[0, 1, 1]], "no face with")],
)
def test_broken_meshes(vertices, faces, words):
    with pytest.raises(VRSketchError, match=words):
        sketch_mesh(Mesh(vertices, np.array(faces, dtype=int)))
