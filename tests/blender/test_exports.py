"""What Blender's exporters write is read as Blender shows it."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial import KDTree

from geometry import solid
from scripts.environments import prepare
from vrsketch import read_mesh, read_sketch


@pytest.fixture(scope="module", params=["blender-4.5", "blender-5"])
def exported(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports")
    subprocess.run([prepare(request.param), Path(__file__).with_name("exports.py"), folder], check=True)
    return folder, json.loads((folder / "facts.json").read_text())


@pytest.mark.parametrize("ending", [".obj", ".ply", ".stl", ".glb", ".gltf", "-text.ply", "-text.stl"])
def test_models(ending, exported):
    folder, facts = exported
    model, wanted = solid(read_mesh(folder / f"model{ending}")), facts["model"]
    # Suzanne's quads are not flat, so her area depends a little on how they are split.
    assert (model.area, np.linalg.det(model.triangles).sum() / 6) == pytest.approx(
        (wanted["area"], wanted["volume"]), rel=2e-3
    )
    assert KDTree(model.vertices).query(wanted["points"])[0].max() < 1e-5


@pytest.mark.parametrize(
    "ending",
    [
        ".obj",
        "-nurbs.obj",
        "-tubes.obj",
        "-tubes.glb",
        "-ribbons.obj",
        "-ribbons.glb",
        "-edges.obj",
        "-edges.ply",
        "-edges.glb",
    ],
)
def test_curves(ending, exported):
    folder, facts = exported
    sketch, wanted = read_sketch(folder / f"curves{ending}"), np.array(facts["curves"]["points"])
    assert len(sketch) == 2 and sketch.lengths.max() == pytest.approx(np.pi, rel=0.02)
    assert KDTree(sketch.resample(0.002).points).query(wanted)[0].max() < 0.012
