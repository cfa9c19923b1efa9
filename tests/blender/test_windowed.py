"""Runs the scripts of `windowed` in a real Blender window. They leave their screenshots in out/."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from vrsketch_training.dataset import DataSet
from vrsketch_training.preparation import build_dataset

HERE = Path(__file__).parent
RIG = HERE / "blender-gui"


@pytest.fixture(scope="module")
def run_script(light_zip):
    setup = subprocess.run([RIG, "--setup"], capture_output=True, text=True)
    if setup.returncode:
        pytest.skip(f"the windowed Blender cannot be set up: {setup.stderr[-300:]}")

    def run(name, folder, *options):
        environment = os.environ | {
            "BLENDER_GUI_SHARE": ":".join(map(str, (sys.prefix, sys.base_prefix, light_zip.parent, folder))),
            "BLENDER_GUI_TIMEOUT": "1200",
            "BLENDER_TEST_ZIP": str(light_zip),
            "BLENDER_TEST_PYTHON": sys.executable,
            "BLENDER_TEST_FOLDER": str(folder),
        }
        paths = [str(path) for path in (HERE / "windowed", HERE / "inside", HERE.parent)]
        command = [RIG, *options, "--factory-startup", "--python-exit-code", "1"]
        command += ["--python-expr", f"import sys; sys.path[:0] = {paths!r}; import {name}"]
        result = subprocess.run(command, cwd=HERE.parents[1], env=environment, capture_output=True, text=True)
        output = result.stdout + result.stderr
        print(output)
        assert result.returncode == 0 and "ALL STEPS DONE" in output and "Traceback" not in output

    return run


@pytest.mark.window
def test_with_the_mouse(run_script, tmp_path):
    run_script("with_mouse", tmp_path, "--enable-event-simulate")


@pytest.mark.vr
def test_in_vr(run_script, tmp_path):
    run_script("in_vr", tmp_path, "--vr")
    assert build_dataset(tmp_path / "pairs", tmp_path / "data", 1, None, 1)["made"] == 1
    data = DataSet(tmp_path / "data")
    assert data.load(data.names()[0]).by_hand
