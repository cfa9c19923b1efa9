"""What the shipped weights make of drawings that a mouse user would draw. None of them is trained on."""

from functools import cache
from pathlib import Path

import numpy as np
import pytest
import trimesh

import vrsketch
from geometry import distance, ours, solid

pytestmark = pytest.mark.weights
# Strict, so that weights which get one of these right make its mark go.
NOT_LEARNT = pytest.mark.xfail(reason="the shipped weights get this wrong, as docs/model.md says", strict=True)


def not_learnt(*values):
    return pytest.param(*values, marks=NOT_LEARNT)


def drawing(name):
    (path,) = Path(__file__).parent.glob(f"*/{name}.curves")
    return vrsketch.read_sketch(path)


@cache
def made(name, **options):
    shape = solid(vrsketch.generate(drawing(name), **options))
    assert shape.is_volume
    return shape


def holes(shape):
    return shape.body_count - shape.euler_number // 2


def cut(shape, height):
    """The points of each outline in a level section."""
    return shape.section((0, 0, 1), (0, 0, height)).discrete


def feet(shape):
    return len(cut(shape, shape.bounds[0, 2] + 0.08 * shape.extents[2]))


def test_a_face_is_one_piece_however_often_it_is_outlined():
    once, twice = made("bear_control"), made("bear_outline_twice")
    for head in (once, twice):
        assert (head.body_count, holes(head)) == (1, 0)
    assert np.quantile(distance(twice.vertices, ours(once)), 0.95) < 0.05


@NOT_LEARNT
def test_a_head_is_round():
    assert min(made(name).extents[1] for name in ("bear_control", "bear_outline_twice")) > 0.4


@pytest.mark.parametrize("name", ["ring_front", not_learnt("plate_with_hole"), not_learnt("block_with_bore")])
def test_a_drawn_hole_goes_right_through(name):
    assert (made(name).body_count, holes(made(name))) == (1, 1)


def test_letters_stay_apart():
    assert (made("letters_LTI").body_count, holes(made("letters_LTI"))) == (3, 0)


def test_sticks_are_rods():
    lines = trimesh.PointCloud(drawing("three_sticks").resample(0.005).points)
    assert lines.kdtree.query(made("three_sticks").vertices)[0].max() < 0.06


@pytest.mark.parametrize("name", [not_learnt("mug_front"), not_learnt("mug_front_side"), "mug_rings"])
def test_a_mug_is_round_and_has_an_open_handle(name):
    assert (made(name).body_count, holes(made(name))) == (1, 1)
    radii = max((np.linalg.norm(outline[:, :2], axis=1) for outline in cut(made(name), 0.1)), key=np.mean)
    assert radii.min() > 0.38 and radii.max() < 0.5


@NOT_LEARNT
def test_a_sword_has_a_flat_blade_and_a_round_grip():
    (blade,), (grip,) = (np.ptp(cut(made("sword_front"), height), axis=1) for height in (1.2, 0.22))
    assert blade[1] < 0.6 * blade[0] and 0.65 < grip[1] / grip[0] < 1.5


@pytest.mark.parametrize("name", ["horse_side_front", "horse_in_parts", "horse_with_horns"])
def test_a_horse_has_four_separate_legs(name):
    assert (made(name).body_count, feet(made(name)), holes(made(name))) == (1, 4, 0)


def test_horns_leave_the_horse_as_it_was():
    assert np.quantile(distance(made("horse_in_parts").vertices, ours(made("horse_with_horns"))), 0.95) < 0.04


@NOT_LEARNT
def test_a_car_has_four_wheels():
    assert feet(made("car_three_views")) == 4


@NOT_LEARNT
def test_a_column_is_solid():
    (outline,) = cut(made("column_between_slabs"), 0.5)
    assert np.ptp(outline[:, :2], axis=0) == pytest.approx(0.5, abs=0.06) and holes(made("column_between_slabs")) == 0


@pytest.mark.parametrize(
    ("name", "drawn"), [not_learnt("horse_left_legs", 2), ("seat_back_two_legs", 2), not_learnt("seat_and_back", 1)]
)
def test_legs_are_added_only_when_unfinished(name, drawn):
    assert (feet(made(name)), feet(made(name, finished=False))) == (drawn, 4)
