"""Meshes as marching cubes gives them, from fields made by hand, and checks of what finishing makes of them."""

import numpy as np
from scipy.spatial import KDTree

from geometry import distance, solid
from vrsketch.geometry.field import FINE_BAND, FineField
from vrsketch.rules.finish.crossings import crossing_pairs

CELL = 0.02


def box(at, half, centre=(0, 0, 0), rounding=0.02):
    over = np.abs(at - centre) - half + rounding
    return np.linalg.norm(over.clip(0), axis=-1) + over.max(axis=-1).clip(max=0) - rounding


def rod(at, start, end, radius):
    along = np.subtract(end, start)
    share = ((at - start) @ along / (along @ along)).clip(0, 1)
    return np.linalg.norm(at - start - share[..., None] * along, axis=-1) - radius


def table(at):
    legs = [rod(at, (x, y, -0.45), (x, y, 0.4), 0.033) for x in (-0.6, 0.6) for y in (-0.3, 0.3)]
    return np.min([box(at, (0.75, 0.45, 0.04), (0, 0, 0.42)), *legs], axis=0)


def mug(at):
    ring = np.hypot(np.hypot(at[..., 1] - 0.35, at[..., 2]) - 0.22, at[..., 0]) - 0.035
    return np.minimum(np.linalg.norm(at, axis=-1) - 0.4, ring)


def meshed(shape, shake=0.0, seed=0):
    """`shake` bends space by about that much, as a hand would."""
    axes = [np.arange(-count, count + 1) * CELL for count in (42, 33, 28)]
    at, rng = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1), np.random.default_rng(seed)
    bent = at + shake / 2 * sum(np.sin(at @ rng.normal(0, 6, (3, 3)) + rng.uniform(0, 7, 3)) for _ in range(4))
    return FineField((shape(bent) / FINE_BAND).clip(-1, 1).astype(np.float32), at[0, 0, 0], CELL).pieces().mesh


def assert_printable(mesh):
    model = solid(mesh)
    assert model.is_volume and model.area_faces.min() > 1e-10
    assert not crossing_pairs(mesh.vertices.T, mesh.faces.T).size


def assert_whole(mesh, dense, tolerance):
    assert_printable(mesh)
    assert solid(mesh).euler_number == solid(dense).euler_number
    assert distance(dense.vertices, mesh).max() < tolerance


def mirror_gap(mesh, axis=0):
    return KDTree(mesh.vertices).query(mesh.vertices * np.where(np.arange(3) == axis, -1, 1))[0].max()
