import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from geometry import solid
from vrsketch.geometry.field import FineField
from vrsketch.rules.repair.pinholes import plug_pinholes


def turned_nodes(seed):
    points = np.moveaxis(np.indices((50, 50, 50)), 0, -1) * 0.018 - np.random.default_rng(seed).uniform(0.43, 0.45, 3)
    return np.moveaxis(points @ Rotation.random(random_state=seed).as_matrix(), -1, 0)


def field_of(distances):
    return FineField((distances / 0.04).clip(-1, 1).astype(np.float32), np.zeros(3), 0.018)


@pytest.mark.parametrize("seed", range(8))
def test_a_pinhole_is_plugged_and_a_wider_hole_stays(seed):
    x, y, z = turned_nodes(seed)
    holes = np.minimum(np.hypot(x - 0.15, y) - 0.019, np.hypot(x + 0.15, y) - 0.04)
    field = field_of(np.max([np.hypot(x, y) - 0.35, np.abs(z) - 0.018, -holes], axis=0))
    before, after = (solid(each.pieces().mesh) for each in (field, plug_pinholes(field)))
    assert (before.euler_number, after.euler_number) == (-2, 0)
    assert after.volume == pytest.approx(before.volume, rel=0.02)


@pytest.mark.parametrize("seed", range(4))
def test_close_parts_are_not_fused(seed):
    x, y, z = turned_nodes(seed)
    field = field_of(np.sqrt((np.abs(x) - 0.2) ** 2 + y**2 + z**2) - 0.185)
    np.testing.assert_array_equal(plug_pinholes(field).values, field.values)
