"""File > Import, in a Blender that has nothing but the zip."""

import zipfile
from pathlib import Path

import bpy
import numpy as np
import pytest
from scenes import seen_strokes

FILES = Path(__file__).parents[2] / "engine/files"


def imported(path):
    bpy.ops.vrsketch.import_sketch(filepath=str(path))
    strokes = seen_strokes()
    return len(strokes), np.ptp(np.concatenate(strokes), axis=0)


@pytest.mark.parametrize(
    ("name", "count", "size"),
    [
        ("table_hidden_layer.tilt", 5, (1, 0.6, 0.7)),
        ("table_unzipped.tilt", 5, (1, 0.6, 0.7)),
        ("table_latk.json", 5, (1, 0.6, 0.7)),
        ("ball_edges.ply", 3, (1, 1, 1)),
        ("ball_as_tubes.obj", 3, (1, 1, 1)),
        ("ball_bsplines.obj", 3, (0.9, 0.9, 0.9)),
    ],
)
def test_sketches_of_other_programs(name, count, size):
    assert imported(FILES / name) == (count, pytest.approx(size, abs=0.02))


def test_latk(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.latk", "w") as archive:
        archive.write(FILES / "table_latk.json", "a.json")
    assert imported(tmp_path / "a.latk") == (5, pytest.approx((1, 0.6, 0.7)))


def test_svg(tmp_path):
    (tmp_path / "a.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg"><ellipse rx="96" ry="48"/></svg>')
    assert imported(tmp_path / "a.svg") == (1, pytest.approx((0.0508, 0, 0.0254), abs=1e-5))


def test_a_format_that_only_the_command_reads_says_so():
    with pytest.raises(RuntimeError, match="vrsketch command"):
        imported(FILES / "cube.gltf")
