"""The paper's model without the oracle: loading, placing, the authors' data layout, and training."""

import json
from dataclasses import replace

import h5py
import numpy as np
import pytest
import torch

import vrsketch
from geometry import share_on_surface
from vrsketch import Options, Sketch, VRSketchError
from vrsketch.models.load import load_network
from vrsketch.models.paper import release
from vrsketch.models.paper.network import PaperNetwork
from vrsketch.models.paper.sampler import PaperModel, field_of_volume, simplified_to_fit, to_tokens
from vrsketch.models.tokens import Kind
from vrsketch.pipeline import make_mesh
from vrsketch_training.data.open import open_shapes
from vrsketch_training.procedural.dice import Dice
from vrsketch_training.procedural.draughtsman import Draughtsman
from vrsketch_training.procedural.kit import box
from vrsketch_training.procedural.shapes import build_shape
from vrsketch_training.train.paper_method import NARROW, PaperMethod, volume_of
from vrsketch_training.train.run import Recipe

pytestmark = pytest.mark.paper


@pytest.fixture(scope="module")
def bracket():
    """A shape with no symmetry, which shows any mix-up of axes, and its edges."""
    parts = [box((0, 2), (0, 1.2), (0, 0.3)), box((0, 0.4), (0, 1.2), (0, 1.5)), box((1.5, 2), (0, 0.4), (0, 0.8))]
    shape = build_shape(parts, Dice(0))
    return shape.field, Sketch.join(Draughtsman(shape, np.random.default_rng(0)).sections)


@pytest.fixture(scope="module")
def authors_data(bracket, tmp_path_factory):
    root, (field, sketch) = tmp_path_factory.mktemp("authors"), bracket
    for category, split, name in (("03001627", "test", "a"), ("04379243", "test", "b"), ("03001627", "train", "c")):
        (root / "sdf" / category / name).mkdir(parents=True)
        with h5py.File(root / "sdf" / category / name / "ori_sample_grid.h5", "w") as file:
            file.create_dataset("pc_sdf_sample", data=volume_of(field).reshape(-1, 1), compression="gzip")
        path = root / "sketch" / category / split / name / "Detail_1/Strokes.curves"
        vrsketch.write_sketch(sketch.moved(sketch.points * 25 + 3), path)
    path.write_text(json.dumps([(stroke @ release.AXES).tolist() for stroke in sketch.strokes]))
    (root / "sketch/03001627/test/no-sdf").mkdir()
    return root


class Exploit:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


def test_wrong_checkpoints_are_refused_and_run_no_code(tmp_path):
    empty = {"vqvae": {}, "cond_model": {}, "df": {}}
    for content, words in (({"df": Exploit(tmp_path / "ran")}, "damaged"), ([1], "damaged"), (empty, "lacks vqvae")):
        torch.save(content, tmp_path / "a.pth")
        with pytest.raises(VRSketchError, match=words):
            load_network(tmp_path / "a.pth")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(("scale", "finished"), [(1e-3, True), (1e3, True), (1, False)])
def test_the_shape_lands_on_the_sketch(bracket, scale, finished, monkeypatch):
    """With a decoder that is always right, which leaves only the placing to go wrong."""
    field, sketch = bracket
    generator = PaperModel(PaperNetwork(NARROW).eval(), torch.device("cpu"))
    monkeypatch.setattr(generator, "decode", lambda _: field_of_volume(volume_of(field), release.GENERATED_LEVEL))
    sketch = sketch.moved((sketch.points + 7) * scale)
    given = sketch if finished else sketch.keep(sketch.points[:, 2] < 7.3)
    assert share_on_surface(sketch, make_mesh(generator, given, Options(steps=1, finished=finished))) > 0.9


def test_completion_appends_masked_strokes(bracket):
    simple = simplified_to_fit(bracket[1])
    whole, partial = (to_tokens(simple, Options(finished=finished)).kind for finished in (True, False))
    drawn = np.flatnonzero(whole == Kind.EOS)[0]
    assert (partial[:drawn] == whole[:drawn]).all()
    assert set(partial[drawn:]) == {Kind.MASK, Kind.SEP, Kind.EOS, Kind.PAD}


def test_a_long_sketch_is_not_cut():
    strokes = np.cumsum(np.random.default_rng(0).normal(size=(1000, 100, 3)), axis=1)
    assert Kind.EOS in to_tokens(simplified_to_fit(Sketch.from_strokes(strokes)), Options()).kind


def test_the_authors_layout(authors_data, bracket, command, tmp_path):
    data = open_shapes(authors_data)
    assert data.names("validation") == ["chair/test/a", "table/test/b"] and data.names("train") == ["chair/train/c"]
    for name in data.names():
        entry = data.load(name)
        assert entry.by_hand == ("test" in name) and np.abs(entry.field(entry.sketches[0].points)).mean() < 0.015
    assert data.load("chair/test/a").units == pytest.approx(25, rel=0.05)
    command("train", authors_data, "-o", tmp_path / "run", "--init", "default", "--steps", 1, "--batch-size", 1)
    command("evaluate", authors_data, "--model", tmp_path / "run", "-o", tmp_path)
    assert json.loads((tmp_path / "scores.json").read_text())[0]["scores"]["normals"] > 85


def test_both_stages_learn(authors_data, command, tmp_path):
    options = [authors_data, "--batch-size", 1, "--rate", 0.002, "--steps", 60]
    command("train", "-o", tmp_path / "first", "--preset", "paper-vqvae", "--size", "tiny", *options)
    command("train", "-o", tmp_path / "second", "--preset", "paper", "--init", tmp_path / "first", *options)
    for run, key in (("first", "validation/field"), ("second", "validation/noise")):
        rows = map(json.loads, (tmp_path / run / "stats.jsonl").read_text().splitlines())
        losses = [row[key] for row in rows if key in row]
        assert losses[-1] < 0.7 * losses[0]
    first, second = (load_network(tmp_path / run / "model.safetensors").state_dict() for run in ("first", "second"))
    changed = {name.split(".")[0] for name in first if not torch.equal(first[name], second[name])}
    assert changed == {"cond_model", "df"}
    table = command("evaluate", authors_data, "--model", tmp_path / "second", "--steps", 1, "--steps", 2).stdout
    assert len(table.splitlines()) == 1 + 2 * 3


def test_the_rate_follows_pytorchs_plateau_schedule():
    recipe = replace(Recipe(), preset="paper", rate=1e-4)
    optimiser = torch.optim.AdamW([torch.zeros(1, requires_grad=True)], 1e-4)
    schedule = torch.optim.lr_scheduler.ReduceLROnPlateau(optimiser, factor=0.5, patience=10, min_lr=1e-6)
    losses = np.random.default_rng(0).random(150).tolist()
    for epoch, loss in enumerate(losses, 1):
        schedule.step(loss)
        assert 1e-4 * PaperMethod(recipe).rate_factor(0, 1, losses[:epoch]) == pytest.approx(
            optimiser.param_groups[0]["lr"]
        )
