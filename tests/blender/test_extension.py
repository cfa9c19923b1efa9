"""Builds the zips, and runs the tests of `inside` in Blenders that have nothing but bpy and pytest."""

import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

import vrsketch
from scripts.environments import prepare


def run_inside(blender, archive, python, folder, validator):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    environment |= {"BLENDER_USER_RESOURCES": str(folder), "VRSKETCH_ZIP": str(archive), "VRSKETCH_PYTHON": python}
    environment["GLTF_VALIDATOR"] = str(validator)
    inside = Path(__file__).with_name("inside")
    command = [prepare(blender), "-m", "pytest", inside, "--confcutdir", inside, "-q", "-p", "no:cacheprovider"]
    try:
        result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=1800)
    finally:
        shutil.rmtree(folder)
    assert result.returncode == 0, result.stdout[-20_000:] + result.stderr[-5000:]


def test_zip_with_pytorch_in_blender_4_5(full_zip, tmp_path, gltf_validator):
    run_inside("blender-4.5", full_zip, "", tmp_path, gltf_validator)


def test_zip_without_pytorch_in_newest_blender(light_zip, tmp_path, gltf_validator):
    run_inside("blender-5", light_zip, sys.executable, tmp_path, gltf_validator)


@pytest.mark.parametrize("name", ["light_zip", "full_zip"])
def test_zip_is_valid_and_shares_only_the_engine_and_its_readers(name, request):
    archive = request.getfixturevalue(name)
    scripts = next(prepare("blender-4.5").parents[1].glob("lib/*/site-packages/bpy/4.5/scripts"))
    validator = [sys.executable, scripts / "addons_core/bl_pkg/cli/blender_ext.py", "validate", archive]
    subprocess.run([*validator, "--valid-tags", scripts / "modules/_bpy_internal/extensions/tags.py"], check=True)
    manifest = tomllib.loads(zipfile.ZipFile(archive).read("blender_manifest.toml").decode())
    assert max(map(len, zipfile.ZipFile(archive).namelist())) < 140, "Windows needs room for its own folders"
    assert manifest["version"] == vrsketch.__version__
    assert manifest["wheels"] == [
        f"./wheels/vrsketch-{vrsketch.__version__}-py3-none-any.whl",
        "./wheels/plyfile-1.1.3-py3-none-any.whl",
        "./wheels/svgelements-1.9.6-py2.py3-none-any.whl",
    ]
