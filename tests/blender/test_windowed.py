"""Runs the scripts of `windowed` in a real Blender window. They leave their screenshots in out/."""

import subprocess

import pytest
from window import RIG, run_in_window

from vrsketch_training.data.build import build_dataset
from vrsketch_training.data.dataset import DataSet


@pytest.fixture(scope="module")
def run_script(light_zip):
    subprocess.run([RIG, "--setup"], check=True)

    def run(name, folder, *options):
        status, output = run_in_window(name, light_zip, folder, *options)
        print(output)
        assert status == 0 and "ALL STEPS DONE" in output and "Traceback" not in output

    return run


@pytest.mark.window
@pytest.mark.parametrize("script", ["tutorial", "views_and_depth", "with_mouse", "editing", "parts_by_hand"])
def test_with_the_mouse(script, run_script, tmp_path):
    run_script(script, tmp_path, "--enable-event-simulate")


@pytest.mark.vr
def test_in_vr(run_script, tmp_path):
    run_script("in_vr", tmp_path, "--vr")
    assert build_dataset(tmp_path / "pairs", tmp_path / "data", 1, None, 1)["made"] == 1
    data = DataSet(tmp_path / "data")
    assert data.load(data.names()[0]).by_hand
