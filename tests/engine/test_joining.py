import numpy as np
import pytest

from first_minute import CORNERS, front
from geometry import solid
from vrsketch import Sketch
from vrsketch.geometry.field import FineField, balls
from vrsketch.geometry.sketch import densify
from vrsketch.rules.repair.gaps import join_pieces

CELL = 0.018
BOARD = [[(-0.5, y, 0.5), (0.5, y, 0.5)] for y in np.linspace(-0.4, 0.4, 41)]


def legs(top, corners=CORNERS):
    return [[(0.4 * x, 0.3 * y, -0.5), (0.4 * x, 0.3 * y, top)] for x, y in corners]


def joined(strokes, undrawn=(), mirror=None):
    """The solid of tubes around all these lines, after joining."""
    empty = FineField(np.ones((68, 68, 68), dtype=np.float32), np.full(3, -33.5 * CELL), CELL)
    tubes = balls(empty, densify(Sketch.from_strokes([*strokes, *undrawn])).points, 0.025)
    field, dense = FineField(tubes.clip(max=1), empty.origin, CELL), densify(Sketch.from_strokes(strokes))
    return solid((join_pieces(field, field.pieces(), dense, mirror) or field).pieces().without_debris(dense))


def test_short_legs_reach_the_top_and_do_not_come_through():
    short, whole = joined(BOARD + legs(0)), joined(BOARD + legs(0.49))
    assert short.body_count == 1 and short.euler_number == 2
    assert short.volume == pytest.approx(whole.volume, rel=0.02)
    assert short.bounds[1, 2] == pytest.approx(whole.bounds[1, 2], abs=0.002)


def test_lines_that_could_not_stand_are_no_legs():
    assert joined(BOARD + legs(0, CORNERS[:2])).body_count == 3


def test_a_crumb_is_not_joined():
    table = BOARD + legs(0.49)
    assert joined(table, [[(0, 0, 0), (0, 0, 0.3)]]).volume == pytest.approx(joined(table).volume)


@pytest.mark.parametrize(("gap", "bodies"), [(0.11, 1), (0.25, 2)])
def test_an_arm_is_taken_across_a_near_miss_only(gap, bodies):
    assert joined([front([(0, -0.5), (0, 0.5)]), front([(gap, 0), (0.55, -0.1)])]).body_count == bodies


def test_a_symmetric_shape_is_joined_on_both_sides():
    shape = joined(
        [front([(-0.4, 0.4), (0.4, 0.4)]), front([(-0.3, 0.29), (-0.3, -0.4), (0.3, -0.4), (0.3, 0.29)])], mirror=0
    )
    assert shape.body_count == 1 and shape.euler_number == 0
