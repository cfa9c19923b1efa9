"""Which strokes are read as flat views."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from vrsketch import Options, Sketch, VRSketchError
from vrsketch.reading.views import IN_3D, as_drawing, find_views, view_axes


def rectangle(axis, at, first, second):
    corners = [(first[i], second[j]) for i, j in ((0, 0), (1, 0), (1, 1), (0, 1), (0, 0))]
    return np.insert(np.array(corners, dtype=float), axis, at, axis=1)


FRONT, SIDE = rectangle(1, 0, (-1, 1), (0, 2)), rectangle(0, 0, (-0.5, 0.5), (0, 2))
TOP = rectangle(2, 0, (-1, 1), (-0.5, 0.5))
SEAT, BACK = rectangle(2, 1, (-0.5, 0.5), (-0.5, 0.5)), rectangle(1, 0.5, (-0.5, 0.5), (1, 2))
LEGS = [[(x, y, 1), (x, y, 0)] for x in (-0.5, 0.5) for y in (0.5, -0.5)]
HORN = [(0.2, 0.1, 2), (0.5, 0.4, 2.6)]


@pytest.mark.parametrize(
    ("strokes", "expected"),
    [
        ([FRONT], [1]),
        ([FRONT, SIDE], [1, 0]),
        ([FRONT, SIDE, TOP], [1, 0, 2]),
        ([FRONT, TOP], [1, 2]),
        ([FRONT, SIDE, HORN], [1, 0, IN_3D]),
        ([SEAT, BACK], [IN_3D] * 2),
        ([SEAT, BACK, *LEGS[::2]], [IN_3D] * 4),
        ([SEAT, BACK, *LEGS], [IN_3D] * 6),
        ([[(0, 0, 0), end] for end in np.eye(3)], [IN_3D] * 3),
        ([FRONT, SIDE, TOP, TOP + (0, 0, 2)], [IN_3D] * 4),
        ([HORN], [IN_3D]),
        ([FRONT, FRONT + (0, 1, 0)], [IN_3D] * 2),
    ],
)
def test_views_are_told_from_3d_strokes_in_any_units_and_heading(strokes, expected):
    sketch, rng = Sketch.from_strokes(strokes), np.random.default_rng(0)
    assert view_axes(sketch).tolist() == expected
    for _ in range(5):
        turn = Rotation.from_euler("z", rng.uniform(-0.7, 0.7)).as_matrix()
        moved = sketch.moved((sketch.points @ turn + rng.normal(0, 9, 3)) * 10 ** rng.uniform(-3, 3))
        assert view_axes(moved).tolist() == expected


def test_a_flat_drawing_on_any_plane_is_turned_onto_an_axis():
    for turn in Rotation.random(20, random_state=0).as_matrix():
        sketch = Sketch.from_strokes([FRONT @ turn, FRONT @ turn / 2])
        axes, found = find_views(sketch, "auto")
        assert axes[0] == axes[1] != IN_3D
        assert np.ptp((sketch.points @ found.T)[:, axes[0]]) < 0.03
        assert np.linalg.det(found) == pytest.approx(1)


def test_the_user_has_the_last_word():
    assert view_axes(Sketch.from_strokes([FRONT, SIDE]), "3d").tolist() == [IN_3D] * 2
    assert view_axes(Sketch.from_strokes([SEAT, BACK]), "views").tolist() == [2, 1]
    with pytest.raises(VRSketchError, match="auto, 3d or views"):
        Options(read="flat")


def test_views_that_disagree_a_little_get_one_height():
    sketch = Sketch.from_strokes([FRONT, SIDE * (1, 1, 0.9)])
    drawing = as_drawing(sketch, view_axes(sketch))
    assert [view.points[:, 2].max() for view in drawing.views.values()] == pytest.approx([1.9, 1.9])
    assert drawing.box().tolist() == [[-1, -0.5, 0], [1, 0.5, pytest.approx(1.9)]]
