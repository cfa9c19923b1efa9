import subprocess
import sys
from itertools import pairwise

import numpy as np
import pytest
import torch
import trimesh
from scipy import ndimage
from scipy.spatial.transform import Rotation

import vrsketch
from first_minute import CORNERS, SKETCHES, rectangle, ring
from geometry import EXAMPLES, distance, ours, random_sketch, share_on_surface, solid
from vrsketch import Sketch, VRSketchError, engine
from vrsketch.cli.bench.stages import standard_sketches
from vrsketch.geometry.field import FineField
from vrsketch.geometry.frame import UNFINISHED_REACH, Frame
from vrsketch.geometry.isosurface import Pieces, extract_surface
from vrsketch.geometry.sketch import densify
from vrsketch.models.ddim import ddim
from vrsketch.models.default.grids import Marks, fold, splat
from vrsketch.models.default.mirrors import mirror_images
from vrsketch.models.default.prompt import PromptBatch, make_prompt
from vrsketch.models.load import load_model
from vrsketch.rules.completion import completed
from vrsketch.rules.finish.flat_faces import flatten_faces
from vrsketch.rules.finish.smooth import iron
from vrsketch.rules.repair.outlines import mend_sheets
from vrsketch.rules.repair.rods import mend_rods
from vrsketch.rules.repair.sheets import deepen_sheets
from vrsketch.rules.variations import restyled
from vrsketch.synthesis.hand import add_hand_error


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


@pytest.mark.parametrize(("seeds", "words"), [([], "1 to 100"), (range(10**15), "1 to 100"), ([1, -1], "seed")])
def test_bad_seeds(chair, seeds, words):
    with pytest.raises(VRSketchError, match=words):
        vrsketch.generate_variations(chair, seeds)


@pytest.mark.parametrize(("scale", "offset"), [(1e-3, 0), (1e3, 0), (1, 1e4)])
def test_units_and_position_do_not_matter(chair, chair_mesh, scale, offset):
    mesh = vrsketch.generate(chair.moved(chair.points * scale + offset))
    assert distance((mesh.vertices - offset) / scale, chair_mesh).max() < 0.004


def test_sampling_density_does_not_matter(chair, chair_mesh):
    dense = [np.concatenate([np.linspace(a, b, 7) for a, b in pairwise(s)]) for s in chair.strokes]
    assert distance(vrsketch.generate(dense).vertices, chair_mesh).max() < 0.004


def test_float32_agrees_with_the_chosen_precision(chair, chair_mesh, monkeypatch):
    monkeypatch.setattr(load_model(), "precision", torch.float32)
    assert np.quantile(distance(vrsketch.generate(chair).vertices, chair_mesh), 0.99) < 0.01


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


def test_the_encoder_sees_order(chair):
    network = load_model(device="cpu").network
    forward, backward = (
        network.encode(PromptBatch.of([make_prompt(chair.take(order))]))[0]
        for order in (np.arange(len(chair)), np.arange(len(chair))[::-1])
    )
    assert torch.allclose(forward.ink, backward.ink, atol=1e-4)
    assert not torch.allclose(forward.placed_tokens, backward.placed_tokens, atol=1e-2)


def test_a_small_box_refines_as_a_large_one(chair):
    network, prompts = load_model(device="cpu").network, PromptBatch.of([make_prompt(chair)])
    _, marks = network.encode(prompts)
    features = torch.randn(1, 32, 32, 32, network.architecture.features, generator=torch.Generator().manual_seed(0))
    large = network.refiner(features, marks, torch.tensor([[6, 6, 20]]), (10, 10, 12))
    small = network.refiner(features, marks, torch.tensor([[8, 9, 26]]), (4, 4, 4))
    torch.testing.assert_close(small, large[:, 8:23, 12:27, 24:39], atol=1e-3, rtol=1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_splatting_is_the_transpose_of_interpolation(seed):
    rng, size = np.random.default_rng(seed), (4, 6, 8)
    at, values, owner = rng.uniform(-2, 9, (200, 3)), rng.random((200, 1)), rng.integers(2, size=200)
    arguments, grids = (*map(torch.from_numpy, (at, values, owner)), 2, size), rng.random((2, *size))
    found = ndimage.map_coordinates(grids, np.c_[owner, at].T, order=1, mode="grid-constant")
    assert (splat(*arguments)[..., 0].numpy() * grids).sum() == pytest.approx(found @ values[:, 0])
    torch.testing.assert_close(splat(*arguments, block=2), fold(splat(*arguments)))


def test_ddim_follows_the_exact_flow_of_a_gaussian():
    noise = torch.linspace(-2, 2, 5)
    sigmas = np.geomspace(200, 0.01, 800).tolist()
    result = ddim(lambda x, step: x * 4 / (4 + sigmas[step] ** 2), 200 * noise, sigmas)
    torch.testing.assert_close(result, 2 * noise, rtol=0.01, atol=1e-6)


@pytest.mark.parametrize("seed", range(30))
def test_any_field_gives_a_closed_outward_surface(seed):
    field = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(14, 14, 14)), seed % 3 / 2)
    mesh = extract_surface((field / field.std()).round(seed % 4).astype(np.float32), np.zeros(3), 1)
    assert solid(mesh).is_volume and len(np.unique(mesh.vertices.astype(np.float32), axis=0)) == len(mesh.vertices)


def test_a_sphere_has_no_terraces_and_loses_its_cavity_and_crumb():
    points = np.moveaxis(np.indices((60, 60, 60)), 0, -1) * 0.04 - 1.2
    radius = np.linalg.norm(points, axis=-1)
    field = np.minimum(np.abs(radius - 0.6) - 0.2, np.linalg.norm(points - 1, axis=-1) - 0.1) / 0.04
    mesh = Pieces.of(extract_surface(field, np.full(3, -1.2), 0.04)).without_debris(
        Sketch.from_strokes(SKETCHES["line"])
    )
    np.testing.assert_allclose(np.linalg.norm(mesh.vertices, axis=1), 0.8, atol=0.001)


@pytest.mark.parametrize(("value", "words"), [(1, "draw some more"), (np.nan, "not finite")])
def test_a_field_without_a_surface_is_an_error(value, words):
    with pytest.raises(VRSketchError, match=words):
        extract_surface(np.full((4, 4, 4), value), np.zeros(3), 1)


@pytest.mark.parametrize(
    "options", [{"steps": 0}, {"seed": -1}, {"smoothing": 2}, {"symmetry": "w"}, {"device": "tpu"}]
)
def test_bad_options(chair, options):
    with pytest.raises(VRSketchError, match=next(iter(options))):
        vrsketch.generate(chair, **options)


def test_a_failing_gpu_falls_back_to_the_cpu(chair, monkeypatch):
    def load(model, device):
        if device != "cpu":
            raise torch.OutOfMemoryError("CUDA out of memory")
        return load_model(model, device)

    monkeypatch.setattr(engine, "choose_device", lambda name="auto": torch.device("cuda"))
    monkeypatch.setattr(engine, "load_model", load)
    with pytest.warns(UserWarning, match="CPU is used: CUDA out of memory"):
        assert solid(vrsketch.generate(chair)).is_volume
    with pytest.raises(torch.OutOfMemoryError):
        vrsketch.generate(chair, device="cuda")


def test_reading_sketches_needs_no_torch():
    script = "import sys, vrsketch; vrsketch.read_sketch, vrsketch.assembly.execute; "
    script += "assert not {'torch', 'scipy', 'trimesh'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)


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


def test_a_whole_sketch_gets_no_more_strokes(chair):
    for sketch in (chair, *map(Sketch.from_strokes, SKETCHES.values())):
        centred = sketch.moved(Frame.around(sketch.points, UNFINISHED_REACH).to_model(sketch.points))
        assert len(completed(centred)) == len(sketch)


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

    for name in ("rings", "box"):
        full, vessel = volumes(name, 3)
        assert vessel.volume < 0.6 * full.volume and vessel.body_count == 1
    slender, stout = volumes("table", 2)
    assert stout.volume > 1.4 * slender.volume
    pillow, slab = (
        mesh.area_faces[np.abs(mesh.face_normals).max(axis=1) > 0.9999].sum() / mesh.area
        for mesh in volumes("outline", 4)
    )
    assert slab > 0.4 > 2 * pillow


def test_no_seed_opens_a_top_that_is_drawn_on():
    points = np.moveaxis(np.indices((60, 60, 60)), 0, -1) * 0.018 - 0.53
    cube = FineField(((np.abs(points).max(axis=-1) - 0.45) / 0.04).clip(-1, 1), np.full(3, -0.53), 0.018)
    rim, across = rectangle(0.45, 0.45, 0.45), [(-0.45, 0, 0.45), (0.45, 0, 0.45)]
    opened, closed = (restyled(cube, 3, densify(Sketch.from_strokes(top)).points) for top in ([rim], [rim, across]))
    assert opened(np.zeros((1, 3))) > 0 > closed(np.zeros((1, 3)))


def test_the_heading_does_not_matter(chair, chair_mesh):
    turn = Rotation.from_euler("z", 33, degrees=True).as_matrix()
    mesh = vrsketch.generate(chair.moved(chair.points @ turn.T))
    assert np.quantile(distance(mesh.vertices @ turn, chair_mesh), 0.95) < 0.01


def test_a_wavering_face_becomes_flat_and_a_ball_stays_round():
    points = np.moveaxis(np.indices((70, 70, 70)), 0, -1) * 0.02 - 0.7
    waves = 0.005 * np.sin(20 * points[..., 0]) * np.sin(15 * points[..., 1])
    cube, ball = np.abs(points).max(axis=-1) - 0.59 + waves, np.linalg.norm(points, axis=-1) - 0.6
    cube, ball = (extract_surface(field / 0.04, np.full(3, -0.7), 0.02) for field in (cube, ball))
    top = (np.abs(cube.vertices[:, :2]).max(axis=1) < 0.5) & (cube.vertices[:, 2] > 0)
    assert flatten_faces(cube, 0.015).vertices[top, 2].std() < 0.1 * cube.vertices[top, 2].std()
    np.testing.assert_array_equal(flatten_faces(ball, 0.03).vertices, ball.vertices)


@pytest.mark.parametrize("seed", range(5))
def test_a_shallow_sheet_is_closed_and_a_faint_one_and_a_ball_are_left(seed):
    points = np.moveaxis(np.indices((50, 50, 50)), 0, -1) * 0.018 - np.random.default_rng(seed).uniform(0.43, 0.45, 3)
    ball = ((np.linalg.norm(points, axis=-1) - 0.3) / 0.04).astype(np.float32)

    def deepened(values):
        return deepen_sheets(FineField(values.clip(-1, 1), np.zeros(3), 0.018)).values

    shallow = np.hypot(ball, 0.3) - 0.35
    assert solid(extract_surface(shallow, np.zeros(3), 1)).euler_number < 0
    assert solid(extract_surface(deepened(shallow), np.zeros(3), 1)).euler_number == 4
    assert deepened(shallow + 0.6).min() > 0
    np.testing.assert_allclose(deepened(ball)[np.abs(ball) < 0.3], ball[np.abs(ball) < 0.3], atol=0.03)


@pytest.mark.parametrize("seed", range(5))
def test_an_outline_keeps_only_the_holes_that_are_drawn_or_large(seed):
    turn, origin = Rotation.random(random_state=seed).as_matrix(), np.full(3, -0.72)
    x, y, z = np.moveaxis((np.moveaxis(np.indices((80, 80, 80)), 0, -1) * 0.018 + origin) @ turn.T, -1, 0)

    def holes(half_depth, *strokes):
        hole = np.maximum(np.abs(x) - 0.1, np.abs(y)) - half_depth
        plate = np.max([np.abs(x) - 0.5, np.abs(y) - 0.4, np.abs(z) - 0.02, -hole], axis=0)
        dense = densify(Sketch.from_strokes([stroke @ turn for stroke in strokes]))
        field = mend_sheets(FineField((plate / 0.04).clip(-1, 1), origin, 0.018), dense)
        return 1 - solid(field.pieces().mesh).euler_number // 2

    outline = rectangle(0.49, 0.39, 0)
    assert holes(0.15, outline) == holes(0.15, outline[:-1]) == 0
    assert holes(0.15, outline, rectangle(0.26, 0.16, 0)) == holes(0.335, outline) == 1


def test_the_example_airplane_has_whole_wings():
    assert solid(vrsketch.generate(vrsketch.read_sketch(EXAMPLES / "airplane.curves"))).euler_number == 2


def test_ironing_takes_out_ripples_and_keeps_edges_and_rods():
    points = np.moveaxis(np.indices((70, 70, 70)), 0, -1) * 0.018 - 0.62
    ball = np.linalg.norm(points, axis=-1) - 0.5 + 0.003 * np.sin(90 * points[..., 0])
    cube = np.abs(points).max(axis=-1) - 0.5
    rod = np.maximum(np.linalg.norm(points[..., :2], axis=-1) - 0.022, cube)
    ball, cube, rod = (extract_surface(field / 0.04, np.full(3, -0.62), 0.018) for field in (ball, cube, rod))
    before, after = (np.linalg.norm(mesh.vertices, axis=1) for mesh in (ball, iron(ball)))
    assert after.std() < 0.4 * before.std() and after.mean() == pytest.approx(0.5, abs=0.003)
    assert distance(cube.vertices, iron(cube)).max() < 0.006
    assert solid(iron(rod)).volume > 0.9 * solid(rod).volume


def test_a_rod_is_mended_along_its_line_and_a_stray_line_gets_none():
    points = np.moveaxis(np.indices((40, 40, 60)), 0, -1) * 0.018
    rod = np.linalg.norm(points[..., :2] - 0.2, axis=-1) - np.where(np.abs(points[..., 2] - 0.5) < 0.06, -0.02, 0.022)
    field = FineField((rod / 0.04).astype(np.float32), np.zeros(3), 0.018)
    lines = Sketch.from_strokes([[(at, at, 0.1), (at, at, 0.9)] for at in (0.2, 0.5)])
    assert len(field.pieces().volume) == 2 and len(mend_rods(field, densify(lines)).pieces().volume) == 1


@pytest.mark.parametrize("plane", [-0.1, 0.0, 0.23])
def test_the_mirror_plane_is_found(chair, plane):
    points = Frame.around(chair.points).to_model(chair.points) + (plane, 0, 0)
    marks = Marks.of(PromptBatch.of([make_prompt(chair.moved(points))]))
    images = mirror_images(marks, 1)[1]
    across_x, across_y = images.length.chunk(2)
    assert float(marks.at[0, 0] + images.at[0, 0]) / 2 == pytest.approx(plane, abs=0.01)
    assert across_x.sum() > 0.9 * marks.length.sum() > 2 * across_y.sum()
