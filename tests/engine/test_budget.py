from functools import cache

import numpy as np
import pytest
from scipy.optimize import linprog

import solids
import vrsketch
from geometry import EXAMPLES, distance, solid
from solids import assert_printable, assert_whole, meshed, mirror_gap
from vrsketch.rules.finish.budget import reduced
from vrsketch.rules.finish.crossings import crossing_pairs
from vrsketch.rules.finish.quads import quadded
from vrsketch.rules.finish.skin import Skin

dense = cache(meshed)


@pytest.mark.parametrize("faces", [301, 1500])
@pytest.mark.parametrize("shape", [solids.table, solids.mug])
def test_a_budget_is_met_and_used(shape, faces):
    mesh = reduced(Skin.of(dense(shape, 0.006)), faces).mesh()
    assert faces - 4 < len(mesh.faces) <= faces
    assert_whole(mesh, dense(shape, 0.006), 0.03)


@pytest.mark.parametrize("remesh", [reduced, quadded])
@pytest.mark.parametrize("faces", [12, 100, 500])
def test_legs_keep_their_length_and_girth_at_any_budget(remesh, faces):
    table = dense(solids.table, 0.006)
    mesh = remesh(Skin.of(table), faces).mesh()
    assert_whole(mesh, table, 0.06)
    assert len(mesh.polygons) <= max(faces, 400)
    a, b, c = (mesh.vertices[mesh.faces] - (0, 0, -0.1)).transpose(1, 0, 2)
    in_legs = np.abs(np.array([a, b, c])[..., 2]).min(axis=0) < 0.45
    assert solid(mesh).area_faces[in_legs].sum() > 0.6 * 4 * 2 * np.pi * 0.033 * 0.8


def test_a_budget_above_the_dense_mesh_changes_nothing():
    skin = Skin.of(dense(solids.mug))
    assert reduced(skin, 1_000_000) is skin


@pytest.mark.parametrize("remesh", [reduced, quadded])
def test_symmetry_is_exact(remesh):
    mesh = remesh(Skin.of(dense(solids.mug), axis=0), 600).mesh()
    assert mirror_gap(mesh) == 0 and len(mesh.polygons) <= 600
    assert_whole(mesh, dense(solids.mug), 0.04)


@pytest.mark.parametrize("faces", [None, 2000])
def test_quads_are_mostly_regular(faces):
    mesh = quadded(Skin.of(dense(solids.table)), faces).mesh()
    assert mesh.quads.shape[1] == 4 and 1400 < len(mesh.quads) <= (faces or 20_000)
    assert np.mean(np.bincount(mesh.quads.ravel()) == 4) > 0.8
    assert_whole(mesh, dense(solids.table), 0.025)


def test_the_walls_of_a_thin_bowl_do_not_cross():
    def bowl(at):
        return np.maximum(np.abs(np.linalg.norm(at, axis=-1) - 0.5) - 0.016, at[..., 2] - 0.2)

    for faces in (60, 150):
        assert_printable(reduced(Skin.of(dense(bowl)), faces).mesh())


def test_crossings_agree_with_a_linear_program():
    rng = np.random.default_rng(0)
    triangles = rng.random((18, 1, 3)) * 0.5 + rng.normal(0, 0.25, (18, 3, 3))

    def meet(a, b):
        sums = np.vstack([np.hstack([a.T, -b.T]), np.repeat(np.eye(2), 3, axis=1)])
        return linprog(np.zeros(6), A_eq=sums, b_eq=[0, 0, 0, 1, 1]).success

    expected = {(i, j) for j in range(18) for i in range(j) if meet(triangles[i], triangles[j])}
    found = crossing_pairs(triangles.reshape(-1, 3).T, np.arange(54).reshape(-1, 3).T)
    assert len(expected) > 5 and sorted(map(tuple, np.sort(found.T))) == sorted(expected)


@pytest.mark.parametrize(("name", "faces"), [("chair", 500), ("airplane", 5000)])
def test_quad_budgets_lose_no_part_of_the_examples(name, faces):
    sketch = vrsketch.read_sketch(EXAMPLES / f"{name}.curves")
    full, mesh = vrsketch.generate(sketch), vrsketch.generate(sketch, faces=faces, quads=True)
    assert_whole(mesh, full, 0.03 * np.ptp(full.vertices, axis=0).max())
    np.testing.assert_allclose(np.ptp(mesh.vertices, axis=0), np.ptp(full.vertices, axis=0), rtol=0.03)


def test_the_command_line_takes_a_budget(command, tmp_path):
    command("generate", EXAMPLES / "dog.curves", "-o", tmp_path / "dog.ply", "--faces", 800, "--symmetry", "x")
    mesh, sketch = vrsketch.read_mesh(tmp_path / "dog.ply"), vrsketch.read_sketch(EXAMPLES / "dog.curves")
    assert 790 < len(mesh.faces) <= 800 and np.median(distance(sketch.points, mesh)) < 0.02
    assert "from 12 to" in command("generate", EXAMPLES / "dog.curves", "-o", tmp_path, "--faces", 11, status=1).output
