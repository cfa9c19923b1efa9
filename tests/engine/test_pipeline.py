"""The stages around the model, with one that stands in for it."""

import subprocess
import sys

import numpy as np
import pytest
import torch
from scipy.spatial.transform import Rotation

import vrsketch
from first_minute import SKETCHES
from geometry import EXAMPLES, distance, solid
from vrsketch import Options, Sketch, VRSketchError, engine
from vrsketch.geometry.field import FINE_CELL, FineField, balls
from vrsketch.geometry.frame import Frame
from vrsketch.models.base import Model
from vrsketch.models.load import load_model
from vrsketch.pipeline import make_mesh, make_meshes


@pytest.fixture(scope="module")
def chair():
    return vrsketch.read_sketch(EXAMPLES / "chair.curves")


class Tubes(Model):
    """Makes tubes around all that is drawn, thicker for each seed, and keeps what it was shown."""

    reads_views = True

    def __init__(self, room=1):
        super().__init__(torch.device("cpu"))
        self.room, self.shown = room, []

    def room_for(self, unfinished, options):
        return Frame(np.array([0, 0, 1.0 - self.room]), self.room)

    def fields(self, drawing, options, seeds, progress):
        self.shown.append(drawing)
        empty = FineField(np.ones((127,) * 3, dtype=np.float32), np.full(3, -63 * FINE_CELL), FINE_CELL)
        points = drawing.joined().resample(0.02).points
        return [
            FineField(balls(empty, points, 0.05 + 0.02 * seed).clip(-1, 1), empty.origin, FINE_CELL) for seed in seeds
        ]


TABLE = Sketch.from_strokes(SKETCHES["table"])
CROSSED = Sketch.from_strokes(SKETCHES["two outlines"])


@pytest.mark.parametrize("sketch", [TABLE, CROSSED], ids=["strokes", "views"])
def test_the_model_sees_the_same_in_any_units_place_and_heading(sketch):
    model, turn = Tubes(), Rotation.from_euler("z", 25, degrees=True).as_matrix()
    plain = make_mesh(model, sketch, Options())
    moved = make_mesh(model, sketch.moved(sketch.points @ turn * 1e3 + 5e4), Options())
    np.testing.assert_allclose(*(drawing.joined().points for drawing in model.shown), atol=0.01)
    assert np.quantile(distance((moved.vertices - 5e4) / 1e3 @ turn.T, plain), 0.99) < 0.015


def test_views_reach_a_model_that_reads_them_unless_the_user_says_3d():
    model, old = Tubes(), Tubes()
    old.reads_views = False
    for reader, read in ((model, "auto"), (model, "3d"), (old, "views")):
        make_mesh(reader, CROSSED, Options(read=read))
    assert [(len(seen.strokes), sorted(seen.views)) for seen in model.shown + old.shown] == [
        (0, [0, 1]),
        (2, []),
        (2, []),
    ]


def test_an_unfinished_sketch_is_shown_in_the_room_that_the_model_asks_for():
    model = Tubes(room=1.5)
    mesh = make_mesh(model, TABLE, Options(finished=False))
    np.testing.assert_allclose(model.shown[0].box(), [(-2 / 3, -0.4, 0), (2 / 3, 0.4, 2 / 3)], atol=1e-5)
    assert distance(TABLE.points, mesh).max() < 0.1


def test_each_seed_gets_its_own_field():
    volumes = [solid(mesh).volume for mesh in make_meshes(Tubes(), TABLE, Options(), [2, 0, 1])]
    assert volumes[1] < volumes[2] < volumes[0]


@pytest.mark.parametrize(("seeds", "words"), [([], "1 to 100"), (range(10**15), "1 to 100"), ([1, -1], "seed")])
def test_bad_seeds(chair, seeds, words):
    with pytest.raises(VRSketchError, match=words):
        vrsketch.generate_variations(chair, seeds)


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


def test_fine_detail_has_four_times_the_faces_on_the_same_shape():
    full, fine = (make_mesh(Tubes(), TABLE, Options(fine=fine, symmetry="x")) for fine in (False, True))
    assert 3.3 < len(fine.faces) / len(full.faces) < 4.5 and solid(fine).is_volume
    assert np.quantile(distance(fine.vertices, full), 0.95) < 0.005 * np.ptp(full.vertices, axis=0).max()


def test_a_slender_sketch_gets_more_cells_across_and_keeps_its_size():
    blade = [[(-0.1, 0, -1), (-0.1, 0, 1), (0.1, 0, 1), (0.1, 0, -1)], [(0, -0.02, -1), (0, 0.02, 1)]]
    mesh = make_mesh(model := Tubes(), Sketch.from_strokes(blade), Options(read="3d"))
    np.testing.assert_allclose(np.ptp(model.shown[0].box(), axis=0), (0.2, 0.1, 2), atol=1e-5)
    np.testing.assert_allclose(np.ptp(mesh.vertices, axis=0), (0.3, 0.08, 2.1), rtol=0.03)


@pytest.mark.parametrize(("guard", "views"), [([[(-0.25, 0, -0.6), (0.25, 0, -0.6)]], 0), ([], 1)])
def test_a_flat_outline_with_a_guard_is_a_blade_and_no_view(guard, views):
    outline = [(-0.07, 0, -1), (-0.07, 0, 0.8), (0, 0, 1), (0.07, 0, 0.8), (0.07, 0, -1), (-0.07, 0, -1)]
    make_mesh(model := Tubes(), Sketch.from_strokes([outline, *guard]), Options())
    assert len(model.shown[0].views) == views
