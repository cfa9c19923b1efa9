import shutil
import subprocess
import sys
import zipfile

import numpy as np
import trimesh

import build
import vrsketch
from geometry import EXAMPLES

TABLE = EXAMPLES / "table.curves"


def test_command_and_python_agree(command, tmp_path):
    command("generate", TABLE, "-o", tmp_path / "new/table.PLY", "--seed", 3)
    written = trimesh.load_mesh(tmp_path / "new/table.PLY", process=False)
    np.testing.assert_allclose(written.vertices, vrsketch.generate(vrsketch.read_sketch(TABLE), 3).vertices, atol=1e-6)


def test_a_batch_goes_on_after_bad_files(command, tmp_path):
    (tmp_path / "bad.curves").write_text("v 1\n1 2\n")
    (tmp_path / "dot.curves").write_text("v 1\n1 2 3\n")
    bad = [tmp_path / f"{name}.curves" for name in ("bad", "dot", "missing")]
    result = command("generate", *bad, TABLE, "-o", tmp_path / "out", "--format", "glb", status=1)
    errors = [line for line in result.stderr.splitlines() if line.startswith("Error")]
    assert [str(path) in line for path, line in zip(bad, errors, strict=True)] == [True] * 3
    assert [path.name for path in (tmp_path / "out").glob("[!.]*")] == ["table.glb"]


def test_no_input_or_result_is_overwritten(command, tmp_path):
    sketch = tmp_path / "table.obj"
    vrsketch.write_sketch(vrsketch.read_sketch(TABLE), sketch)
    before = sketch.read_bytes()
    assert "overwrite the input" in command("generate", sketch, "-o", sketch, status=1).stderr
    assert sketch.read_bytes() == before
    assert "rename one" in command("generate", sketch, TABLE, "-o", tmp_path / "out", status=1).stderr
    assert "give a folder" in command("generate", sketch, TABLE, "-o", tmp_path / "one.ply", status=1).stderr


def test_variations_are_named_by_seed_and_overwrite_no_input(command, tmp_path):
    sketch = tmp_path / "table-4.obj"
    vrsketch.write_sketch(vrsketch.read_sketch(TABLE), sketch)
    before, choices = sketch.read_bytes(), ("--seed", 3, "--variations", 2, "--preview")
    result = command("generate", TABLE, sketch, "-o", tmp_path, "--format", "obj", *choices, status=1)
    assert "overwrite the input" in result.stderr and sketch.read_bytes() == before
    assert sorted(path.stem for path in tmp_path.glob("[!.]*")) == ["table-4", "table-4-3", "table-4-4"]
    assert (tmp_path / "table-4-3.obj").read_bytes() != (tmp_path / "table-4-4.obj").read_bytes()
    assert "1 to 100" in command("generate", TABLE, "-o", tmp_path, "--variations", 0, status=1).stderr


def test_a_wrong_model_is_named(command, tmp_path):
    shutil.copy(TABLE, tmp_path / "model.safetensors")
    assert "not a VRSketch model" in command("generate", TABLE, "-o", tmp_path, "--model", tmp_path, status=1).stderr


def test_sketch_and_bench(command, tmp_path):
    trimesh.creation.box((1, 2, 3)).export(tmp_path / "box.stl")
    command("sketch", tmp_path / "box.stl", "-o", tmp_path)
    np.testing.assert_allclose(
        np.ptp(vrsketch.read_sketch(tmp_path / "box.curves").points, axis=0), (1, 2, 3), atol=0.01
    )
    assert "table, preview: reading" in command("bench", TABLE, "--repeats", 1, "--quick").output


def test_bench_shows_each_row(command, monkeypatch):
    small = vrsketch.read_sketch(TABLE)
    monkeypatch.setattr("vrsketch.cli.bench.report.standard_sketches", lambda: {"ball": small})
    monkeypatch.setattr("vrsketch.cli.bench.report.QUALITIES", {"default": vrsketch.Options(preview=True)})
    monkeypatch.setattr("vrsketch.cli.bench.processes.FURTHER_MESHES", 1)
    monkeypatch.setattr("vrsketch.cli.bench.slider.DRAGGED_PARTS", 1)
    # With no AVX2 to try, there is one process fewer to start.
    monkeypatch.setattr("platform.machine", lambda: "arm64")
    output = command("bench", "--repeats", 1, "--no-paper", "--device", "cpu").output
    assert all(row in output for row in ("without oneDNN", "cold", "slider", "dataset"))


def test_the_wheel_works_outside_the_checkout(tmp_path):
    zipfile.ZipFile(build.engine_wheel(tmp_path)).extractall(tmp_path)
    script = f"import vrsketch.cli.main as c; assert c.__file__.startswith({str(tmp_path)!r}); c.main()"
    subprocess.run([sys.executable, "-c", script, "generate", TABLE, "-o", "a.stl"], cwd=tmp_path, check=True)
    assert trimesh.load_mesh(tmp_path / "a.stl").is_volume
