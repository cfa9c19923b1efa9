"""Judgements of the shipped weights. Only tests with this marker may fail when those are replaced."""

from itertools import pairwise

import numpy as np
import pytest
import torch
import trimesh
from scipy.spatial.transform import Rotation

import vrsketch
from first_minute import CORNERS, SKETCHES, front, rectangle, ring
from geometry import EXAMPLES, distance, ours, random_sketch, share_on_surface, solid
from vrsketch import Sketch
from vrsketch.cli.bench.stages import standard_sketches
from vrsketch.models.default.sampler import DefaultModel
from vrsketch.models.load import load_network
from vrsketch.pipeline import make_mesh
from vrsketch.synthesis.hand import add_hand_error

pytestmark = pytest.mark.weights


@pytest.fixture(scope="module")
def chair():
    return vrsketch.read_sketch(EXAMPLES / "chair.curves")


@pytest.fixture(scope="module")
def chair_mesh(chair):
    return vrsketch.generate(chair)


@pytest.mark.parametrize("name", [*SKETCHES, *sorted(path.name for path in EXAMPLES.glob("*.curves"))])
def test_simple_sketches_give_one_solid_on_their_strokes(name):
    sketch = Sketch.from_strokes(SKETCHES[name]) if name in SKETCHES else vrsketch.read_sketch(EXAMPLES / name)
    mesh = vrsketch.generate(sketch)
    assert solid(mesh).is_volume and solid(mesh).body_count == 1
    assert share_on_surface(sketch.resample(0.02), mesh) > 0.9


def test_a_wireframe_box_is_filled_and_a_table_is_not():
    assert solid(vrsketch.generate(SKETCHES["box"])).volume == pytest.approx(2.4, rel=0.1)
    table = solid(vrsketch.generate(SKETCHES["table"]))
    assert table.volume < 0.4 and table.euler_number == 2
    assert distance(np.array([(0.0, 0, 1)]), ours(table)) < 0.06


def test_the_office_chair(shared):
    sketch = vrsketch.read_sketch(shared / "sketches/vrsketch2shape/office_chair.curves")
    mesh = vrsketch.generate(sketch)
    model = solid(mesh)
    assert model.is_volume and model.body_count <= 3 and share_on_surface(sketch, mesh) >= 0.85
    holes = model.body_count - model.euler_number // 2
    assert holes <= 10, "a cage of tubes has hundreds"


def test_the_seed_fixes_the_mesh(chair, chair_mesh):
    torch.manual_seed(123)
    np.testing.assert_array_equal(vrsketch.generate(chair).vertices, chair_mesh.vertices)
    assert not np.array_equal(vrsketch.generate(chair, seed=1).vertices, chair_mesh.vertices)


def test_variations_made_together_are_those_made_one_by_one():
    strokes, seeds = SKETCHES["outline"], [5, 0, 1, 2, 3, 4, 1]
    together = vrsketch.generate_variations(strokes, seeds)
    for at in (0, 1, 3, 6):
        assert distance(together[at].vertices, vrsketch.generate(strokes, seeds[at])).max() < 0.004
    assert distance(together[2].vertices, together[3]).max() > 0.02


@pytest.mark.parametrize(("scale", "offset"), [(1e-3, 0), (1e3, 0), (1, 1e4)])
def test_units_and_position_do_not_matter(chair, chair_mesh, scale, offset):
    mesh = vrsketch.generate(chair.moved(chair.points * scale + offset))
    assert distance((mesh.vertices - offset) / scale, chair_mesh).max() < 0.004


def test_sampling_density_does_not_matter(chair, chair_mesh):
    dense = [np.concatenate([np.linspace(a, b, 7) for a, b in pairwise(s)]) for s in chair.strokes]
    assert distance(vrsketch.generate(dense).vertices, chair_mesh).max() < 0.004


def test_float32_agrees_with_the_chosen_precision(chair, chair_mesh):
    model = DefaultModel(load_network(None), torch.device("cpu"))
    model.precision = torch.float32
    assert np.quantile(distance(make_mesh(model, chair, vrsketch.Options()).vertices, chair_mesh), 0.99) < 0.01


def test_symmetry(chair):
    mesh = vrsketch.generate(chair, symmetry="x")
    middle = (chair.points[:, 0].min() + chair.points[:, 0].max()) / 2
    assert distance(mesh.vertices * (-1, 1, 1) + (2 * middle, 0, 0), mesh).max() < 0.005


def test_parts_drawn_apart_stay_apart():
    box = [np.array(stroke) for stroke in SKETCHES["box"]]
    assert solid(vrsketch.generate(box + [stroke + (3.5, 0, 0) for stroke in box])).body_count == 2


@pytest.mark.parametrize("seed", range(4))
def test_scribbles_give_closed_meshes(seed):
    assert solid(vrsketch.generate(random_sketch(seed), preview=seed % 2, finished=seed < 2)).is_volume


def test_one_stroke_among_a_thousand_shows():
    ball, spike = standard_sketches()["ball"].strokes, np.linspace((0, 0, 1), (0, 0, 1.6), 30)
    # The encoder's sample of the strokes skips this place.
    mesh = vrsketch.generate([*ball[:5], spike, *ball[5:]])
    assert distance(spike, mesh).max() < 0.06


def test_smoothing_trades_closeness_for_roundness():
    rings = [ring(np.cos(angle), np.sin(angle)) for angle in np.linspace(-1.3, 1.3, 7)]
    ball = Sketch.from_strokes([np.roll(stroke, axes, axis=1) for stroke in rings for axes in (0, 1)])
    sketch = add_hand_error(ball.resample(0.03), 0.015, np.random.default_rng(0))
    close, smooth = (vrsketch.generate(sketch, smoothing=smoothing) for smoothing in (0, 1))
    assert distance(sketch.points, close).mean() < 0.75 * distance(sketch.points, smooth).mean()
    assert solid(smooth).face_adjacency_angles.mean() < 0.75 * solid(close).face_adjacency_angles.mean()
    assert solid(smooth).volume == pytest.approx(solid(close).volume, rel=0.05)


def feet(mesh):
    """Where a cut just above the floor meets the shape."""
    low = solid(mesh)
    low.update_faces(low.triangles_center[:, 2] < low.bounds[0, 2] + 0.15)
    pieces = trimesh.graph.connected_components(low.edges)
    return sorted(tuple(np.sign(low.vertices[piece, :2].mean(axis=0))) for piece in pieces)


@pytest.mark.parametrize("drawn", [(0, 1), (0, 3), (2, 3), (0, 1, 2), (1,)])
def test_an_unfinished_chair_gets_four_legs(drawn):
    back = [(-0.5, 0.5, 0), (-0.5, 0.6, 1), (0.5, 0.6, 1), (0.5, 0.5, 0)]
    legs = [[(0.46 * x, 0.46 * y, 0), (0.46 * x, 0.46 * y, -0.9)] for x, y in np.take(CORNERS, drawn, axis=0)]
    strokes = [rectangle(0.5, 0.5, 0), back, *legs]
    assert feet(vrsketch.generate(strokes, finished=False)) == sorted(CORNERS)
    finished = vrsketch.generate(strokes)
    assert len(feet(finished)) == len(drawn) and solid(finished).euler_number == 2


def test_the_heading_does_not_matter(chair, chair_mesh):
    turn = Rotation.from_euler("z", 33, degrees=True).as_matrix()
    mesh = vrsketch.generate(chair.moved(chair.points @ turn.T))
    assert np.quantile(distance(mesh.vertices @ turn, chair_mesh), 0.95) < 0.01


def test_the_example_airplane_has_whole_wings():
    assert solid(vrsketch.generate(vrsketch.read_sketch(EXAMPLES / "airplane.curves"))).euler_number == 2


@pytest.mark.parametrize("preview", [False, True])
def test_a_table_with_hasty_legs_is_whole(preview):
    top, *whole = SKETCHES["table"]
    hasty = [[(x, y, 0.7), foot] for (x, y, _), foot in whole]
    mesh = vrsketch.generate([top, *hasty], preview=preview)
    assert solid(mesh).body_count == 1
    assert distance(Sketch.from_strokes(whole).resample(0.02).points, mesh).max() < 0.06


def test_a_sun_keeps_its_rays_apart():
    circle = ring(1, 0)
    ball = [np.roll(0.45 * circle, axes, axis=1) for axes in range(3)]
    rays = [front([0.72 * way, way]) for way in circle[:48:6, :2]]
    assert solid(vrsketch.generate(ball + rays)).body_count == 9


def test_seeds_give_leaner_and_fuller_shapes_on_the_same_strokes():
    sketch = Sketch.from_strokes(SKETCHES["outline"])
    lean, likeliest, full = meshes = [vrsketch.generate(sketch, seed) for seed in (1, 0, 2)]
    assert solid(lean).volume < 0.95 * solid(likeliest).volume < 0.85 * solid(full).volume
    assert all(share_on_surface(sketch, mesh) > 0.9 for mesh in meshes)


def test_seeds_read_the_strokes_in_other_ways():
    def volumes(name, seed):
        sketch = Sketch.from_strokes(SKETCHES[name])
        meshes = vrsketch.generate_variations(sketch, [0, seed])
        assert solid(meshes[1]).is_volume and share_on_surface(sketch.resample(0.02), meshes[1]) > 0.9
        return [solid(mesh) for mesh in meshes]

    slender, stout = volumes("table", 2)
    assert stout.volume > 1.4 * slender.volume
    pillow, slab = (
        mesh.area_faces[np.abs(mesh.face_normals).max(axis=1) > 0.9999].sum() / mesh.area
        for mesh in volumes("outline", 4)
    )
    assert slab > 0.4 > 2 * pillow
