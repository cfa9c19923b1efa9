import shutil
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
import torch
import trimesh
from scipy.ndimage import map_coordinates

from geometry import distance, ours, solid
from vrsketch import Mesh, Sketch, VRSketchError, write_sketch
from vrsketch.geometry.field import FINE
from vrsketch.models.default.grids import COARSE, to_cells
from vrsketch.models.default.raster import rasterise
from vrsketch.models.tokens import Kind
from vrsketch.synthesis.surface import Surface
from vrsketch_training.data import augment, tasks
from vrsketch_training.data.dataset import DataSet, is_validation
from vrsketch_training.data.examples import FINE_UNIT, Batch, make_example
from vrsketch_training.data.mesh_field import mesh_field
from vrsketch_training.data.open import open_shapes
from vrsketch_training.data.pair import Pair
from vrsketch_training.field import BAND, THINNEST
from vrsketch_training.procedural.dice import Dice
from vrsketch_training.procedural.draughtsman import Draughtsman
from vrsketch_training.procedural.shapes import FAMILIES, build_shape
from vrsketch_training.train.stream import procedural_pairs

BOX = trimesh.creation.box((2, 1, 0.6))


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.__name__)
def test_procedural_shapes_are_solids_with_strokes_on_them(family):
    for seed in range(3):
        shape = build_shape(family(Dice(seed)), Dice(seed))
        sketch = Draughtsman(shape, np.random.default_rng(seed)).draw()
        mesh = shape.field.mesh()
        assert solid(mesh).is_volume and 1.5 < np.ptp(mesh.vertices, axis=0).max() < 2.1
        assert shape.field(sketch.points).max() < 0.02 and np.median(distance(sketch.points, mesh)) < 0.05


@pytest.mark.parametrize("seed", range(8))
def test_examples_keep_strokes_on_the_shape_under_every_change(seed):
    rng = np.random.default_rng(seed)
    shape = build_shape(next(iter(FAMILIES))(Dice(seed)), Dice(seed))
    on_surface = Sketch.join(Draughtsman(shape, rng).sections)
    examples = (make_example(Pair(shape.field, on_surface, by_hand=True), rng).view(rng, 3) for _ in range(99))
    example = next(example for example in examples if not any(example.prompt.hints[3:]))
    ink = torch.from_numpy(example.prompt.ink[:, 0])
    assert np.median(np.abs(map_coordinates(example.coarse.astype(float), to_cells(ink, COARSE).T, order=1))) < 0.2
    at = to_cells(ink, FINE).numpy() - 0.5 - 4 * example.corners[:, None]
    found = [
        map_coordinates(box / FINE_UNIT, a.T, order=1, cval=np.nan) for box, a in zip(example.fine, at, strict=True)
    ]
    assert np.nanmedian(np.abs(found)) < 0.05


def test_views_outline_the_shape_and_known_cells_are_the_shape_under_every_change():
    rng, seen = np.random.default_rng(0), set()
    for pair in islice(procedural_pairs(rng, 5), 70):
        batch = Batch.of([make_example(pair, rng).view(rng, 1)])
        coarse, guides, hints = batch.coarse.float(), rasterise(batch.prompts).guides, batch.prompts.hints[0]
        if hints[-3:].any() and (coarse < 0).any():
            block = guides[..., 11]
            assert (block[coarse < 0] > 0.3).float().mean() > 0.6
            seen.add(f"{int(hints[-3:].sum())} views")
        if (is_known := guides[..., 0] > 0).any():
            torch.testing.assert_close(guides[..., 1][is_known], 1 - coarse[is_known], atol=2e-3, rtol=0)
            assert not is_known.all()
            seen.add("known")
    assert {"1 views", "2 views", "known"} <= seen


def test_a_steady_finished_sketch_keeps_a_line_on_each_leg():
    rng = np.random.default_rng(0)
    rungs = [[(-1, y, 1), (1, y, 1)] for y in np.linspace(-1, 1, 12)]
    sketch = Sketch.from_strokes([*rungs, *([(x, y, 1), (x, y, -1)] for x in (-1, 1) for y in (-1, 1))]).resample(0.03)
    pair = Pair(build_shape(next(iter(FAMILIES))(Dice(0)), Dice(0)).field, sketch, by_hand=True)
    for task in (tasks.random_task(pair, 0, rng, False) for _ in range(60)):
        if task.finished and not (task.drawing.views or task.is_free) and len(task.drawing.strokes) > 5:
            points = task.warp.backward(task.frame.to_user(task.drawing.strokes.points))
            assert len(np.unique(np.sign(points[points[:, 2] < 0.5, :2]), axis=0)) == 4


def test_a_pack_of_meshes_holds_back_whole_packs(tmp_path):
    names = [f"me/{pack}/{name}" for pack in range(30) for name in "ab"]
    counts = {"vertex_counts": [8] * 60, "face_counts": [12] * 60, "weights": np.ones(60)}
    np.savez(tmp_path / "pack.npz", names=names, vertices=[*BOX.vertices] * 60, faces=[*BOX.faces] * 60, **counts)
    pack = open_shapes(tmp_path / "pack.npz")
    train, held = ({name.split("/")[1] for name in pack.names(split)} for split in ("train", "validation"))
    assert len(train) + len(held) == 30 and not train & held
    for pair in islice(pack.pairs("train", np.random.default_rng(0), 2), 2):
        assert np.abs(pair.field(pair.sketch.points)).max() < 0.03
    np.savez(tmp_path / "other.npz", names=names)
    with pytest.raises(VRSketchError, match="not a pack of meshes"):
        open_shapes(tmp_path / "other.npz")


def test_the_papers_augmentations():
    rng = np.random.default_rng(0)
    sketch = Sketch.from_strokes([(x, 0, 0), (x, 1, 0)] for x in range(2000))
    assert augment.dropped_strokes(sketch, rng).mean() == pytest.approx(0.15, abs=0.03)
    assert np.mean(augment.swap_strokes(sketch, rng).points[:, 0] != sketch.points[:, 0]) == pytest.approx(
        0.2, abs=0.03
    )
    pair = next(procedural_pairs(rng, 1))
    for switch in (True, False):
        prompts = [make_example(pair, rng, switch).prompt for _ in range(40)]
        assert any(Kind.MASK in p.tokens.kind for p in prompts if not p.hints[0]) == switch


def flipped(model, which):
    faces = np.array(model.faces)
    faces[which] = faces[which, ::-1]
    return Mesh(np.array(model.vertices), faces)


@pytest.mark.parametrize(
    "mesh",
    [
        ours(BOX),
        flipped(BOX, slice(None)),
        flipped(BOX, slice(0, None, 2)),
        ours(BOX + trimesh.creation.box((1, 0.4, 0.3))),
    ],
    ids=["clean", "inside out", "mixed winding", "inner walls"],
)
def test_field_of_a_box(mesh):
    points = np.random.default_rng(0).uniform(-1, 1, (3000, 3)) * (1.1, 0.6, 0.4)
    beyond = np.abs(points) - (1, 0.5, 0.3)
    exact = np.linalg.norm(beyond.clip(0), axis=1) + beyond.max(axis=1).clip(max=0)
    error = np.abs(mesh_field(Surface.of(mesh))(points) - exact.clip(-BAND, BAND))
    assert error.max() < 0.03 and np.quantile(error[np.abs(exact) < 0.03], 0.95) < 0.003


def test_an_open_box_is_solid_and_a_sheet_gets_a_thickness():
    bottomless = Mesh(np.array(BOX.vertices), np.array(BOX.faces)[BOX.face_normals[:, 2] > -0.5])
    assert mesh_field(Surface.of(bottomless))(np.array([(0, 0, 0.15)])) < -0.05
    sheet = Mesh(np.array(BOX.vertices), np.array(BOX.faces)[BOX.face_normals[:, 2] > 0.5])
    model = solid(mesh_field(Surface.of(sheet)).mesh())
    assert model.euler_number == 2 and model.volume == pytest.approx(2 * 2 * THINNEST, rel=0.2)


def test_the_split_is_stable():
    assert [index for index in range(40) if is_validation(f"chair/{index}.obj")] == [6, 11, 22, 26, 29]


def test_building_resumes_skips_broken_meshes_and_takes_drawn_sketches(command, data, tmp_path):
    shutil.copytree(data.parent, tmp_path, dirs_exist_ok=True)
    meshes = tmp_path / "meshes"
    (meshes / "broken.ply").write_text("ply\n")
    (meshes / "boxes/a.json").write_text('{"category": "box"}')
    edge = Sketch.from_strokes([[(-1, 0.5, 0.15), (1, 0.5, 0.15)]])
    write_sketch(edge, meshes / "boxes/a.anna.curves")
    write_sketch(edge.moved(edge.points * 100), meshes / "round/c.curves")
    result = command("dataset", meshes, "-o", tmp_path / "data", "--sketches", 2, "--workers", 1)
    assert "1 shapes made, 1 already there, 2 skipped" in result.output
    assert "broken.ply" in result.stderr and "c.curves does not lie on" in result.stderr
    drawn, synthetic = (DataSet(tmp_path / "data").load(name) for name in ("boxes/a.stl", "boxes/b.OBJ"))
    assert drawn.by_hand and not synthetic.by_hand and len(synthetic.sketches) == 2
    np.testing.assert_allclose(drawn.sketches[0].points, edge.points, atol=1e-6)
    assert "not empty" in command("dataset", meshes, "-o", meshes, status=1).stderr


def test_a_data_set_of_format_1_opens_whole():
    data = DataSet(Path(__file__).parents[1] / "stored/dataset-1")
    for pair in islice(data.pairs("train", np.random.default_rng(0), 1), 2):
        assert np.abs(pair.field(pair.sketch.points)).max() < 0.02
    assert data.load("box.stl").surface.shape == (4096, 6)
