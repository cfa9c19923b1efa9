"""Flat faces, sharp edges, round parts and level feet, on fields made by hand."""

from functools import cache

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import solids
from geometry import distance, solid
from solids import assert_printable, assert_whole, box, meshed, mirror_gap, rod
from vrsketch.geometry.isosurface import extract_surface
from vrsketch.geometry.sketch import Sketch
from vrsketch.options import Options
from vrsketch.rules.finish.budget import reduced
from vrsketch.rules.finish.skin import Skin
from vrsketch.rules.finish.tidy import crisp, tidied

dense = cache(meshed)
HALF = np.array([0.7, 0.5, 0.4])


def block(at):
    return box(at, HALF, rounding=0.03)


def area_facing(mesh, directions):
    model = solid(mesh)
    return model.area_faces[np.abs(model.face_normals @ directions).max(axis=1) > 1 - 1e-6].sum() / model.area


@pytest.mark.parametrize("seed", range(3))
def test_a_shaky_box_becomes_a_box_of_twelve_triangles(seed):
    mesh = crisp(meshed(block, 0.006, seed))
    assert area_facing(mesh, np.eye(3)) > 0.9999
    least = reduced(Skin.of(mesh), 12).mesh()
    assert len(least.faces) == 12 and area_facing(least, np.eye(3)) > 0.9999
    np.testing.assert_allclose(np.abs(least.vertices), np.broadcast_to(HALF, (8, 3)), atol=0.006)
    assert_printable(mesh)


def test_a_tilted_box_is_flat_and_stays_tilted():
    turn = Rotation.from_euler("x", 28, degrees=True).as_matrix()
    model = solid(crisp(meshed(lambda at: box(at @ turn, (0.6, 0.4, 0.2)), 0.003)))
    assert np.abs(model.face_normals @ turn).max(axis=1) @ model.area_faces > 0.9995 * model.area
    assert model.volume == pytest.approx(8 * 0.6 * 0.4 * 0.2, rel=0.02)


def test_a_can_is_round_with_sharp_rims():
    def can(at):
        return np.maximum(np.linalg.norm(at[..., :2], axis=-1) - 0.4, np.abs(at[..., 2]) - 0.45)

    mesh = crisp(meshed(can, 0.004))
    low, high = solid(mesh).bounds
    x, y, z = (mesh.vertices - (low + high) / 2).T
    radii = np.hypot(x, y)
    assert np.all((radii.max() - radii < 3e-4) | (z.max() - np.abs(z) < 1e-6))
    assert solid(mesh).volume == pytest.approx(np.pi * radii.max() ** 2 * np.ptp(z), rel=0.002)


@pytest.mark.parametrize("seed", range(2))
def test_legs_are_straight_and_equal_and_stand_on_one_floor(seed):
    places = [(-0.6, -0.3, -0.48), (-0.6, 0.3, -0.44), (0.6, -0.3, -0.46), (0.6, 0.3, -0.42)]

    def table(at):
        legs = [rod(at, place, (*place[:2], 0.4), 0.035) for place in places]
        return np.min([box(at, (0.75, 0.45, 0.04), (0, 0, 0.42)), *legs], axis=0)

    mesh, ends, girths = crisp(meshed(table, 0.004, seed)), [], []
    for place in places:
        leg = mesh.vertices[np.linalg.norm(mesh.vertices[:, :2] - place[:2], axis=1) < 0.1]
        shaft = leg[np.abs(leg[:, 2]) < 0.33, :2]
        radii = np.linalg.norm(shaft - (shaft.min(axis=0) + shaft.max(axis=0)) / 2, axis=1)
        assert radii.std() < 3e-4
        ends.append(leg[:, 2].min()), girths.append(radii.mean())
    assert np.ptp(ends) < 1e-4 and np.ptp(girths) < 3e-4
    assert_printable(mesh)


def test_a_ball_loses_its_ripples():
    mesh = crisp(meshed(lambda at: np.linalg.norm(at, axis=-1) - 0.5, 0.005))
    radii = np.linalg.norm(mesh.vertices - solid(mesh).center_mass, axis=1)
    assert radii.std() < 1e-4 and radii.mean() == pytest.approx(0.5, abs=0.003)


def egg(at):
    return (np.linalg.norm(at / (0.75, 0.5, 0.3), axis=-1) - 1) * 0.4


def cushion(at):
    return box(at, (0.7, 0.55, 0.3), rounding=0.2) + 0.12 * (at[..., :2] ** 2).sum(axis=-1)


def horn(at):
    return np.hypot(np.hypot(at[..., 0], at[..., 1] + 0.3) - 0.6, at[..., 2]) - 0.05 - 0.08 * at[..., 1]


@pytest.mark.parametrize("shape", [egg, cushion, lambda at: np.maximum(horn(at), -0.2 - at[..., 1])])
def test_curves_get_no_facets(shape):
    before = meshed(shape)
    after = crisp(before)
    assert np.quantile(distance(after.vertices, before), 0.99) < 0.005
    assert area_facing(after, np.eye(3)) < 0.03


def test_a_drawer_front_keeps_its_relief():
    mesh = crisp(meshed(lambda at: np.minimum(block(at), box(at, (0.4, 0.2, 0.2), (0, -0.33, 0))), 0.002))
    assert mesh.vertices[:, 1].min() == pytest.approx(-0.53, abs=0.004) and area_facing(mesh, np.eye(3)) > 0.95


def test_fidelity_turns_it_down():
    shaky, no_strokes = dense(block, 0.01), Sketch.from_strokes([])
    close, rough = (tidied(shaky, no_strokes, Options(smoothing=smoothing)) for smoothing in (0, 1))
    assert area_facing(close, np.eye(3)) < 0.2 and area_facing(rough, np.eye(3)) > 0.99


@pytest.mark.parametrize("shape", [solids.table, solids.mug])
def test_symmetry_is_exact(shape):
    mesh = crisp(dense(shape), axis=0)
    assert mirror_gap(mesh) == 0
    assert_whole(mesh, dense(shape), 0.025)


@pytest.mark.parametrize("seed", range(6))
def test_any_heap_of_boards_and_rods_stays_printable(seed):
    rng = np.random.default_rng(seed)

    def heap(at):
        boards = [
            box(at, rng.permutation([0.025, *rng.uniform(0.1, 0.3, 2)]), rng.uniform(-0.2, 0.2, 3)) for _ in "abc"
        ]
        return np.min([*boards, *(rod(at, *rng.uniform(-0.45, 0.45, (2, 3)), 0.03) for _ in "ab")], axis=0)

    before = meshed(heap, 0.005, seed)
    assert_whole(crisp(before, 1.6), before, 0.1)


def test_a_sagging_face_is_flat_if_only_its_outline_is_drawn():
    def sagging(at):
        return block(at) + 0.035 * (1 - (at[..., :2] / HALF[:2]) ** 2).clip(0).prod(axis=-1) * (at[..., 2] > 0)

    corners = np.array([(-1, -1, 1), (1, -1, 1), (1, 1, 1), (-1, 1, 1), (-1, -1, 1)]) * HALF
    across = [(-0.7, 0, 0.4), (-0.35, 0, 0.374), (0, 0, 0.365), (0.35, 0, 0.374), (0.7, 0, 0.4)]
    outlined, crossed = (
        crisp(dense(sagging), 0.55, ink=Sketch.from_strokes(strokes).resample(0.016).points)
        for strokes in ([corners], [corners, across])
    )
    assert distance(np.array([[0, 0, 0.4]]), outlined) < 0.006 < 0.025 < distance(np.array([[0, 0, 0.4]]), crossed)


@pytest.mark.parametrize(("length", "is_kept"), [(0.02, False), (0.13, True)])
def test_a_burr_on_an_edge_goes_and_a_foot_stays(length, is_kept):
    mesh = crisp(meshed(lambda at: np.minimum(block(at), rod(at, (0, 0.47, 0), (0, 0.47, -0.39 - length), 0.03))))
    assert (mesh.vertices[:, 2].min() < -0.402) == is_kept


@pytest.mark.parametrize("side", [2, 3, 5, 12])
def test_a_crumb_with_no_surfaces_stays_closed(side):
    field = np.random.default_rng(side).normal(-0.5, 0.6, (side,) * 3).astype(np.float32)
    assert solid(crisp(extract_surface(field, np.zeros(3), 0.018))).is_volume
