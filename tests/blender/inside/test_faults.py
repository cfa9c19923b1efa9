"""Each fault must give the right mesh or a message that says what to do."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import bpy
import numpy as np
import pytest
from scenes import PACKAGE, TABLE, assert_solid_on, generate, module, pencil, preferences, results, select

from first_minute import SKETCHES

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def assert_refused(words):
    with pytest.raises(RuntimeError, match=words) as caught:
        bpy.ops.vrsketch.generate_shape()
    assert "Traceback" not in str(caught.value)


def test_nothing_selected():
    pencil()
    select()
    assert_refused("Select a Grease Pencil object")


@pytest.mark.parametrize(
    ("strokes", "words"),
    [([], "no visible strokes"), ([[(1, 2, 3)]], "one place"), ([[(0, 0, 0), (np.nan, 1, 1)]], "not a finite number")],
)
def test_unusable_sketch(strokes, words):
    pencil(strokes)
    assert_refused(words)
    assert not results()


@pytest.mark.parametrize("strokes", [SKETCHES["line"], TABLE[:1]])
def test_one_line_or_a_flat_sketch(strokes):
    pencil(strokes)
    assert len(generate().data.polygons) > 500


def test_sketch_deleted_before_its_result_is_regenerated():
    sketch = pencil()
    select(generate())
    bpy.data.objects.remove(sketch)
    assert_refused("has been deleted")


def test_killed_worker_restarts(monkeypatch):
    backend = module("backend")
    pencil()
    generate()
    submit = backend.submit
    with monkeypatch.context() as patch:
        patch.setattr(backend, "submit", lambda job: (submit(job), backend.worker.process.kill())[0])
        assert_refused("The engine stopped")
    assert_solid_on(generate(), TABLE)
    backend.worker.process.kill()
    backend.worker.process.wait()
    assert_solid_on(generate(), TABLE)


@linux_only
def test_hung_worker_is_replaced(monkeypatch):
    pencil()
    generate()
    hung = module("backend").worker.process
    hung.send_signal(signal.SIGSTOP)
    with monkeypatch.context() as patch:
        patch.setattr(module("client"), "JOB_SECONDS", 0.5)
        assert_refused("stopped answering")
    assert hung.poll() is not None
    assert_solid_on(generate(), TABLE)


def test_other_and_corrupt_weights(tmp_path):
    import vrsketch

    pencil()
    weights = (Path(vrsketch.__file__).parent / "weights/default.safetensors").read_bytes()
    path = tmp_path / "mój model.safetensors"
    preferences().model = str(path)
    assert_refused("no such model file")
    path.write_bytes(weights[:100_000])
    assert_refused("damaged")
    path.write_bytes(weights)
    assert_solid_on(generate(), TABLE)


@pytest.mark.parametrize(
    ("python", "words"),
    [
        ("//python", "full path"),
        ("python3", "full path"),
        ("/no/python", "Cannot run"),
        (sys.executable, "lacks .*torch"),
    ],
)
def test_wrong_python(python, words):
    pencil()
    preferences().python = python
    assert_refused(words)


def test_engine_of_another_version(monkeypatch):
    pencil()
    monkeypatch.setattr(sys.modules["vrsketch"], "__version__", "0.0.1")
    assert_refused("Restart Blender")


def test_stale_packages_are_ignored(tmp_path, monkeypatch):
    shared_packages = Path(sys.modules["vrsketch"].__file__).parents[1]
    for folder in (tmp_path, shared_packages):
        (folder / "torch.py").write_text("raise ImportError('stale')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    module("backend").stop()
    pencil()
    assert_solid_on(generate(), TABLE)
    (shared_packages / "torch.py").unlink()
    assert "torch" not in sys.modules


def test_compiled_modules_go_elsewhere_only_if_the_install_folder_is_read_only(tmp_path, monkeypatch):
    backend = module("backend")
    preferences().python = ""
    for name, is_read_only in (("open", False), ("closed", True)):
        bundled = pretend_zip(tmp_path / name, "py{}{}".format(*sys.version_info), monkeypatch)
        if is_read_only:
            # Permissions do not stop root, but a folder in the file's place does.
            (bundled / ".writable").mkdir()
        assert any("pycache_prefix" in word for word in backend._command()) == is_read_only


def test_a_zip_for_another_blender_is_named(tmp_path, monkeypatch):
    pencil()
    preferences().python = ""
    pretend_zip(tmp_path / "zip", "py39", monkeypatch)
    assert_refused(r"This zip is for Python 3\.9, but this Blender has Python 3\.1")


def pretend_zip(folder, packages, monkeypatch):
    backend = module("backend")
    (folder / packages).mkdir(parents=True)
    for name in ("blender_manifest.toml", "worker_main.py"):
        shutil.copy(backend.FOLDER / name, folder)
    monkeypatch.setattr(backend, "FOLDER", folder)
    return folder / packages


@pytest.mark.parametrize(
    ("python", "words"), [(None, "Self-test on cpu: passed"), ("/no/python", "Cannot run"), (sys.executable, "lacks")]
)
def test_diagnostics_are_copied_whether_the_engine_works_or_not(python, words, capsys):
    preferences().python = python or preferences().python
    assert bpy.ops.vrsketch.copy_diagnostics() == {"FINISHED"}
    # Without a window there is no clipboard.
    printed = capsys.readouterr().out
    assert words in printed and f"Blender: {bpy.app.version_string}" in printed


def resident_megabytes(pid):
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20


@linux_only
def test_memory_is_level_over_200_generations():
    sketch = pencil()
    readings = []
    for index in range(200):
        sketch.scale.y = 0.15 + index % 20 / 100
        generate()
        readings.append([resident_megabytes(pid) for pid in (os.getpid(), module("backend").worker.process.pid)])
    assert (np.max(readings[160:], axis=0) - np.max(readings[20:60], axis=0) < 50).all()
    assert np.max(readings, axis=0)[1] < 1000
    assert len(bpy.data.meshes) == 1


def test_idle_worker_lets_go_of_a_gpu(monkeypatch):
    backend = module("backend")
    pencil()
    generate()
    monkeypatch.setattr(backend, "GPU_IDLE_SECONDS", 0)
    for device, running in (("cpu", True), ("cuda", False)):
        backend.worker.device = device
        backend._watch()
        assert (backend.worker.process.poll() is None) == running


def test_disabling_ends_the_worker_and_enabling_works_again():
    pencil()
    generate()
    process, python = module("backend").worker.process, preferences().python
    bpy.ops.preferences.addon_disable(module=PACKAGE)
    assert process.poll() is not None and not hasattr(bpy.types.Scene, "vrsketch")
    bpy.ops.preferences.addon_enable(module=PACKAGE)
    preferences().python = python
    assert_solid_on(generate(), TABLE)
    assert len(results()) == 1


@linux_only
def test_worker_does_not_outlive_a_crashed_blender():
    script = f"""if True:
        import bpy, os, sys
        bpy.ops.preferences.addon_enable(module={PACKAGE!r})
        bpy.context.preferences.addons[{PACKAGE!r}].preferences.python = {preferences().python!r}
        assert "vrsketch.geometry.arrays" not in sys.modules, "enabling must stay quick"
        print(sys.modules[{PACKAGE!r}].backend.start().process.pid, flush=True)
        os.kill(os.getpid(), 9)"""
    crashed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert crashed.returncode == -9, crashed.stderr
    command_line, deadline = Path(f"/proc/{crashed.stdout.split()[-1]}/cmdline"), time.monotonic() + 120
    while command_line.exists() and command_line.read_bytes():
        assert time.monotonic() < deadline
        time.sleep(0.1)
