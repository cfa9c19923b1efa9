"""What commands may replace, and what the written files can hold."""

import shutil

import numpy as np
import pytest
import trimesh

from geometry import EXAMPLES, ours, solid
from vrsketch import VRSketchError, read_mesh, write_mesh
from vrsketch.cli.batch import convert_files, write_variations

PROGRAM = "bbox = Cuboid(2, 1, 1, True)\na = Cuboid({}, 1, 1, True)\nattach(a, bbox, 0.5, 0, 0.5, 0.5, 0, 0.5)\n"


@pytest.fixture
def box(tmp_path):
    trimesh.creation.box((1, 2, 3)).export(tmp_path / "chair.stl")
    return tmp_path / "chair.stl"


def test_a_drawn_sketch_is_kept_unless_it_is_named(command, box, tmp_path):
    drawn = shutil.copy(EXAMPLES / "chair.curves", tmp_path / "chair.curves")
    other = shutil.copy(box, tmp_path / "other.stl")
    assert "it is kept" in command("sketch", box, other, "-o", tmp_path, status=1).stderr
    assert drawn.read_bytes() == (EXAMPLES / "chair.curves").read_bytes() and (tmp_path / "other.curves").exists()
    command("sketch", box, "-o", drawn)
    assert drawn.read_bytes() != (EXAMPLES / "chair.curves").read_bytes()


def test_untouched_results_are_replaced_even_after_their_folder_moves(command, tmp_path):
    program = tmp_path / "a.txt"
    program.write_text(PROGRAM.format(1))
    command("assembly", "run", program, "-o", tmp_path / "first")
    program.write_text(PROGRAM.format(2))
    command("assembly", "run", program, "-o", (tmp_path / "first").rename(tmp_path / "moved"))
    assert solid(read_mesh(tmp_path / "moved/a.ply")).volume == pytest.approx(2)


@pytest.mark.parametrize("edited", ["chair.txt", "chair.placement.json"])
def test_a_program_and_its_placement_are_kept_together(edited, command, box, tmp_path):
    command("parts", box, "-o", tmp_path / "p")
    with (tmp_path / "p" / edited).open("a") as file:
        file.write("\n")
    before = {path: path.read_bytes() for path in (tmp_path / "p").iterdir()}
    trimesh.creation.box((3, 1, 1)).export(box)
    assert edited in command("parts", box, "-o", tmp_path / "p", status=1).stderr
    assert {path: path.read_bytes() for path in (tmp_path / "p").iterdir()} == before


def test_an_edited_sample_is_kept_and_the_others_are_written(command, tmp_path):
    (tmp_path / "sample-0-0000.txt").write_text("mine")
    command("assembly", "sample", "-n", 2, "-o", tmp_path, status=1)
    assert (tmp_path / "sample-0-0000.txt").read_text() == "mine" and (tmp_path / "sample-0-0001.txt").exists()


@pytest.mark.parametrize("name", ["chair.fbx", "chair.3mf", "chair.USDZ", "chair.ply"])
def test_an_unknown_format_is_no_folder(name, command, box, tmp_path):
    assert ".curves, .json, .obj" in command("sketch", box, "-o", tmp_path / name, status=1).stderr
    assert not (tmp_path / name).exists()


@pytest.mark.parametrize("name", ["run-0.5", "results.v2", ".hidden"])
def test_a_folder_may_have_a_dot(name, command, box, tmp_path):
    command("sketch", box, "-o", tmp_path / name)
    assert (tmp_path / name / "chair.curves").exists()


def test_an_unforeseen_failure_costs_only_its_own_file(tmp_path, capsys):
    def convert(source, target):
        target.write_text(str(1 / int(source.stem)))

    with pytest.raises(SystemExit):
        convert_files([tmp_path / "0.in", tmp_path / "2.in"], tmp_path, [".txt"], ".txt", convert)
    assert (tmp_path / "2.txt").read_text() == "0.5" and "0.in: ZeroDivisionError" in capsys.readouterr().err


def test_a_seed_that_fails_costs_only_its_own_file(tmp_path, capsys):
    def make(seeds):
        if 2 in seeds:
            raise VRSketchError("no shape")
        return [ours(trimesh.creation.box((seed, 1, 1))) for seed in seeds]

    with pytest.raises(SystemExit):
        write_variations(make, [1, 2, 3], [tmp_path / f"a-{seed}.ply" for seed in (1, 2, 3)], None)
    assert [solid(read_mesh(path)).volume for path in sorted(tmp_path.iterdir())] == pytest.approx([1, 3])
    assert "a-2.ply: no shape" in capsys.readouterr().err


@pytest.mark.parametrize(("suffix", "distance"), [(".ply", 5e6), (".obj", 5e6), (".glb", 5e6), (".stl", 5e3)])
def test_a_mesh_far_from_the_origin_stays_sound(suffix, distance, tmp_path):
    ball = trimesh.creation.icosphere(3).apply_translation((distance / 10, distance, 100))
    write_mesh(ours(ball), tmp_path / f"a{suffix}")
    read = read_mesh(tmp_path / f"a{suffix}")
    np.testing.assert_allclose(read.vertices[read.faces], ball.triangles, rtol=0, atol=1e-6)


def test_stl_refuses_what_it_cannot_hold(tmp_path):
    with pytest.raises(VRSketchError, match="too far from the origin"):
        write_mesh(ours(trimesh.creation.icosphere(1).apply_translation((5e5, 5e6, 0))), tmp_path / "a.stl")
    assert not list(tmp_path.iterdir())
