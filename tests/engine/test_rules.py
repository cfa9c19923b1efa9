"""Meshing, and each rule on a field that is made for it. No weights are used."""

import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial.transform import Rotation

import vrsketch
from first_minute import SKETCHES, front, rectangle, ring
from geometry import EXAMPLES, distance, solid
from vrsketch import Sketch, VRSketchError
from vrsketch.geometry.drawing import Drawing
from vrsketch.geometry.field import FineField
from vrsketch.geometry.isosurface import Pieces, extract_surface
from vrsketch.geometry.sketch import densify
from vrsketch.reading.leftovers import strokes_to_show, with_missed_lines
from vrsketch.rules.completion import completed
from vrsketch.rules.finish.crisp.ripples import without_ripples
from vrsketch.rules.finish.crisp.web import Web
from vrsketch.rules.finish.skin import Skin
from vrsketch.rules.repair.outlines import mend_sheets
from vrsketch.rules.repair.rods import mend_rods
from vrsketch.rules.repair.sheets import deepen_sheets


@pytest.mark.parametrize("seed", range(30))
def test_any_field_gives_a_closed_outward_surface(seed):
    field = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(14, 14, 14)), seed % 3 / 2)
    mesh = extract_surface((field / field.std()).round(seed % 4).astype(np.float32), np.zeros(3), 1)
    assert solid(mesh).is_volume and len(np.unique(mesh.vertices.astype(np.float32), axis=0)) == len(mesh.vertices)


def test_a_sphere_has_no_terraces_and_loses_its_cavity_and_crumb():
    points = np.moveaxis(np.indices((60, 60, 60)), 0, -1) * 0.04 - 1.2
    radius = np.linalg.norm(points, axis=-1)
    field = np.minimum(np.abs(radius - 0.6) - 0.2, np.linalg.norm(points - 1, axis=-1) - 0.1) / 0.04
    mesh = Pieces.of(extract_surface(field, np.full(3, -1.2), 0.04)).without_debris(
        Sketch.from_strokes(SKETCHES["line"])
    )
    np.testing.assert_allclose(np.linalg.norm(mesh.vertices, axis=1), 0.8, atol=0.001)


@pytest.mark.parametrize(("value", "words"), [(1, "draw some more"), (np.nan, "not finite")])
def test_a_field_without_a_surface_is_an_error(value, words):
    with pytest.raises(VRSketchError, match=words):
        extract_surface(np.full((4, 4, 4), value), np.zeros(3), 1)


@pytest.mark.parametrize("seed", range(5))
def test_a_shallow_sheet_is_closed_and_a_faint_one_and_a_ball_are_left(seed):
    points = np.moveaxis(np.indices((50, 50, 50)), 0, -1) * 0.018 - np.random.default_rng(seed).uniform(0.43, 0.45, 3)
    ball = ((np.linalg.norm(points, axis=-1) - 0.3) / 0.04).astype(np.float32)

    def deepened(values):
        return deepen_sheets(FineField(values.clip(-1, 1), np.zeros(3), 0.018)).values

    shallow = np.hypot(ball, 0.3) - 0.35
    assert solid(extract_surface(shallow, np.zeros(3), 1)).euler_number < 0
    assert solid(extract_surface(deepened(shallow), np.zeros(3), 1)).euler_number == 4
    assert deepened(shallow + 0.6).min() > 0
    np.testing.assert_allclose(deepened(ball)[np.abs(ball) < 0.3], ball[np.abs(ball) < 0.3], atol=0.03)


@pytest.mark.parametrize("seed", range(5))
def test_an_outline_keeps_only_the_holes_that_are_drawn_or_large(seed):
    turn, origin = Rotation.random(random_state=seed).as_matrix(), np.full(3, -0.72)
    x, y, z = np.moveaxis((np.moveaxis(np.indices((80, 80, 80)), 0, -1) * 0.018 + origin) @ turn.T, -1, 0)

    def holes(half_depth, *strokes):
        hole = np.maximum(np.abs(x) - 0.1, np.abs(y)) - half_depth
        plate = np.max([np.abs(x) - 0.5, np.abs(y) - 0.4, np.abs(z) - 0.02, -hole], axis=0)
        dense = densify(Sketch.from_strokes([stroke @ turn for stroke in strokes]))
        field = mend_sheets(FineField((plate / 0.04).clip(-1, 1), origin, 0.018), dense)
        return 1 - solid(field.pieces().mesh).euler_number // 2

    outline = rectangle(0.49, 0.39, 0)
    assert holes(0.15, outline) == holes(0.15, outline[:-1]) == 0
    assert holes(0.15, outline, rectangle(0.26, 0.16, 0)) == holes(0.335, outline) == 1


def _ironed(mesh):
    skin = Skin.of(mesh)
    return without_ripples(skin, Web.of(skin.faces, skin.count)).mesh()


def test_ironing_takes_out_ripples_and_keeps_edges_and_rods():
    points = np.moveaxis(np.indices((70, 70, 70)), 0, -1) * 0.018 - 0.62
    ball = np.linalg.norm(points, axis=-1) - 0.5 + 0.003 * np.sin(90 * points[..., 0])
    cube = np.abs(points).max(axis=-1) - 0.5
    rod = np.maximum(np.linalg.norm(points[..., :2], axis=-1) - 0.022, cube)
    ball, cube, rod = (extract_surface(field / 0.04, np.full(3, -0.62), 0.018) for field in (ball, cube, rod))
    before, after = (np.linalg.norm(mesh.vertices, axis=1) for mesh in (ball, _ironed(ball)))
    assert after.std() < 0.4 * before.std() and after.mean() == pytest.approx(0.5, abs=0.003)
    assert distance(cube.vertices, _ironed(cube)).max() < 0.006
    assert solid(_ironed(rod)).volume > 0.9 * solid(rod).volume


def test_a_rod_is_mended_along_its_line_and_a_stray_line_gets_none():
    points = np.moveaxis(np.indices((40, 40, 60)), 0, -1) * 0.018
    rod = np.linalg.norm(points[..., :2] - 0.2, axis=-1) - np.where(np.abs(points[..., 2] - 0.5) < 0.06, -0.02, 0.022)
    field = FineField((rod / 0.04).astype(np.float32), np.zeros(3), 0.018)
    lines = Sketch.from_strokes([[(at, at, 0.1), (at, at, 0.9)] for at in (0.2, 0.5)])
    assert len(field.pieces().volume) == 2 and len(mend_rods(field, densify(lines)).pieces().volume) == 1


def test_a_whole_sketch_gets_no_more_strokes():
    for sketch in (vrsketch.read_sketch(EXAMPLES / "chair.curves"), *map(Sketch.from_strokes, SKETCHES.values())):
        assert len(completed(sketch)) == len(sketch)


def test_a_line_that_one_view_alone_has_is_kept():
    points = np.moveaxis(np.indices((50, 50, 50)), 0, -1) * 0.018 - 0.44
    ball = FineField(((np.linalg.norm(points, axis=-1) - 0.4) / 0.04).clip(-1, 1), np.full(3, -0.44), 0.018)
    circle, aerial = ring(0.4, 0)[:, :2], [(0, 0, 0.4), (0.3, 0, 1)]
    views = {0: Sketch.from_strokes([np.insert(circle, 0, 0, 1)]), 1: Sketch.from_strokes([front(circle), aerial])}
    field, dense = strokes_to_show(ball, Drawing(Sketch.from_strokes([]), views))
    assert len(dense) == 1 and with_missed_lines(field, dense)(np.array(aerial[1:])) < 0
