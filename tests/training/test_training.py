import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import vrsketch
from first_minute import SKETCHES
from geometry import solid
from vrsketch.geometry.drawing import Drawing
from vrsketch.models.default.architecture import Architecture
from vrsketch.models.default.network import Network
from vrsketch.models.default.prompt import PromptBatch, make_prompt
from vrsketch.models.default.raster import rasterise
from vrsketch.models.load import load_network
from vrsketch_training.train import loop
from vrsketch_training.train.run import RunFolder

TINY = ["--size", "tiny", "--batch-size", "2"]


def stats(run, key):
    rows = map(json.loads, (run / "stats.jsonl").read_text().splitlines())
    return [(row["step"], row[key]) for row in rows if key in row]


def test_training_learns_pauses_resumes_and_guards_its_folder(command, tmp_path):
    options = ["train", "-o", tmp_path, *TINY, "--steps", 60]
    assert "step 10 of 60" in command(*options, "--minutes", 1e-4).output
    assert "another run, with seed 0" in command(*options, "--seed", 1, status=1).stderr
    assert "step 60 of 60" in command(*options).output
    assert [step for step, _ in stats(tmp_path, "loss/fine")] == [10, 20, 30, 40, 50, 60]
    validation = stats(tmp_path, "validation/coarse")
    assert validation[-1][1] < 0.8 * validation[0][1]
    board = EventAccumulator(str(tmp_path / "tensorboard")).Reload()
    assert "samples" in board.Tags()["images"] and board.Scalars("loss/fine")[-1].step == 60
    assert "not empty" in command("train", "-o", tmp_path / "tensorboard", *TINY, status=1).stderr


def test_a_killed_run_resumes(command, tmp_path):
    options = ["train", "-o", str(tmp_path), *TINY, "--save-seconds", "0"]
    with subprocess.Popen([sys.executable, "-m", "vrsketch", *options]) as process:
        try:
            while not (tmp_path / "checkpoint.pt").exists():
                assert process.poll() is None
                time.sleep(0.05)
            assert "another process" in command(*options, status=1).stderr
        finally:
            process.kill()
    step = RunFolder(tmp_path).load()["step"]
    command(*options, "--steps", step + 1)
    assert [at for at, _ in stats(tmp_path, "loss/fine")][-1] == step + 1


def test_two_processes(data, tmp_path):
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1", "-m"]
    training = ["vrsketch", "train", data, "-o", tmp_path, *TINY, "--procedural", "0.5", "--workers", "1"]
    for steps in ("2", "4"):
        subprocess.run([*torchrun, *training, "--steps", steps], check=True, env=os.environ | {"OMP_NUM_THREADS": "1"})
    assert [step for step, _ in stats(tmp_path, "loss/fine")] == [2, 4]


def test_a_fine_tuned_run_is_a_model_that_can_be_compared(command, data, tmp_path):
    run = tmp_path / "run"
    command("train", data, "-o", run, "--init", "draft", "--steps", 2, "--batch-size", 2, "--no-augment")
    tuned, shipped = (vrsketch.generate(SKETCHES["table"], model=model) for model in (run, "draft"))
    assert solid(tuned).is_volume and not np.array_equal(tuned.vertices, shipped.vertices)
    models = ["--model", "default", "--model", run, "--fraction", 0.3, "--fraction", 1]
    command("evaluate", data, "--split", "all", *models, "-o", tmp_path / "scores")
    rows = json.loads((tmp_path / "scores/scores.json").read_text())
    f = {(row["model"], row["fraction"], row["category"]): row["scores"]["f"] for row in rows}
    assert len(f) == 12 and f["default", 0.3, "all"] < f["default", 1, "all"] > 75
    assert Image.open(tmp_path / "scores/trial-3.png").size == (3 * 192, 3 * 192)


@pytest.mark.parametrize(
    ("form", "sees_order", "sees_strokes"), [("sequence", 1, 1), ("unordered", 0, 1), ("points", 0, 0)]
)
def test_ablations_hide_what_they_should(form, sees_order, sees_strokes):
    torch.manual_seed(0)
    network, sketch = Network(Architecture(sketch_as=form)), vrsketch.Sketch.from_strokes(SKETCHES["table"])
    orders = (
        PromptBatch.of([make_prompt(Drawing(sketch.take(order)))]) for order in (np.arange(5), np.arange(5)[::-1])
    )
    forward, backward = (network.encode(prompts, rasterise(prompts)) for prompts in orders)
    assert torch.allclose(forward.placed_tokens, backward.placed_tokens, atol=1e-4) != sees_order
    assert forward.ink[..., 8:].any() == forward.valid.all() == sees_strokes


@pytest.mark.weights
def test_the_shipped_model_meets_its_targets_and_the_benchmarks_scorer_agrees(command, shared, tmp_path):
    benchmark = shared / "benchmark"
    command("generate", *benchmark.glob("traced/*.curves"), "-o", tmp_path)
    scorer = subprocess.run(
        [sys.executable, benchmark / "score.py", tmp_path, "--json"], capture_output=True, check=True
    )
    theirs = json.loads(scorer.stdout)
    assert theirs["all"]["f"] >= 81.7 and theirs["all"]["normals"] >= 87 and theirs["all"]["watertight"] == 100

    surfaces = np.load(benchmark / "surfaces.npz")
    np.savez(tmp_path / "few.npz", **{name: surfaces[name] for name in surfaces if name.startswith("airplane")})
    command("evaluate", benchmark / "traced", "--surfaces", tmp_path / "few.npz", "-o", tmp_path)
    scores = json.loads((tmp_path / "scores.json").read_text())[0]["scores"]
    for name in ("f", "cd", "normals", "watertight", "one_piece"):
        assert scores[name] == pytest.approx(theirs["airplane"][name], abs=0.05)


def test_a_model_of_the_first_architecture_trains_on_and_its_run_outlives_it(command, tmp_path):
    start = shutil.copy(Path(__file__).parents[1] / "stored/model-1.safetensors", tmp_path)
    options = ["train", "-o", tmp_path / "run", "--init", start, "--batch-size", 1]
    command(*options, "--steps", 1)
    Path(start).unlink()
    assert "step 2 of 2" in command(*options, "--steps", 2).output
    assert not load_network(tmp_path / "run").architecture.wires_only


def test_a_run_of_version_1_goes_on_from_its_weights(command, tmp_path):
    run = shutil.copytree(Path(__file__).parents[1] / "stored/run-1", tmp_path / "run")
    before = load_network(run).denoiser.stem.weight
    for steps in (3, 4):
        assert f"step {steps} of {steps}" in command("train", "-o", run, *TINY, "--steps", steps).output
    assert [step for step, _ in stats(run, "loss/fine")] == [3, 4]
    assert 0 < (load_network(run).denoiser.stem.weight - before).norm() < 0.1 * before.norm()


@pytest.mark.parametrize("kept", [None, 0, 1000])
def test_a_run_without_a_whole_checkpoint_is_refused_and_keeps_its_model(command, tmp_path, kept):
    run = shutil.copytree(Path(__file__).parents[1] / "stored/run-1", tmp_path / "run")
    model, checkpoint = (run / "model.safetensors").read_bytes(), run / "checkpoint.pt"
    checkpoint.unlink() if kept is None else checkpoint.write_bytes(checkpoint.read_bytes()[:kept])
    assert "checkpoint.pt is missing or damaged" in command("train", "-o", run, *TINY, status=1).stderr
    assert (run / "model.safetensors").read_bytes() == model


def test_the_pace_is_not_thrown_by_a_pause(monkeypatch):
    clock, pace = iter([0, 100, 101, 102, 103, 201]), loop.Pace()
    monkeypatch.setattr(loop.time, "monotonic", lambda: next(clock))
    assert [pace.step_at(200, step) for step in range(0, 60, 10)][-2:] == [40 + 970, 50]


@pytest.mark.weights
def test_the_shipped_model_makes_objects_of_views(command, shared, tmp_path):
    benchmark = shared / "benchmark"
    with np.load(benchmark / "surfaces.npz") as surfaces:
        np.savez(tmp_path / "views.npz", **{path.stem: surfaces[path.stem] for path in benchmark.glob("views/*")})
    command("evaluate", benchmark / "views", "--surfaces", tmp_path / "views.npz", "-o", tmp_path)
    scores = json.loads((tmp_path / "scores.json").read_text())[0]["scores"]
    assert scores["f"] >= 65 and scores["normals"] >= 81.5 and scores["watertight"] == 100
