"""Sums of squared distances to planes (Garland and Heckbert, 1997).

A quadric is a column of ten numbers: six of the symmetric matrix A, three of b, and c, in x·Ax + 2b·x + c.
"""

import numpy as np

from ...geometry.arrays import Array
from .columns import dot


def of_planes(normals: Array, points: Array, weights: Array | float = 1.0) -> Array:
    (x, y, z), offset = normals, -dot(normals, points)
    wx, wy, wz = normals * weights
    return np.array(
        [wx * x, wy * y, wz * z, wx * y, wx * z, wy * z, wx * offset, wy * offset, wz * offset, weights * offset**2]
    )


def weight(quadrics: Array) -> Array:
    return np.asarray(quadrics[0] + quadrics[1] + quadrics[2])


def error(quadrics: Array, points: Array) -> Array:
    return np.asarray(dot(slope(quadrics, points) + quadrics[6:9], points) + quadrics[9])


def best_points(quadrics: Array, near: Array, stiffness: float) -> Array:
    """The points of least error. In directions that hold less than `stiffness` of the weight, they stay `near`."""
    xx, yy, zz = quadrics[:3] + (stiffness * weight(quadrics) + 1e-30)
    xy, xz, yz = quadrics[3:6]
    cofactors = [yy * zz - yz * yz, xx * zz - xz * xz, xx * yy - xy * xy]
    cofactors += [xz * yz - xy * zz, xy * yz - xz * yy, xy * xz - xx * yz]
    determinant = xx * cofactors[0] + xy * cofactors[3] + xz * cofactors[4]
    return np.asarray(near - _product(cofactors, slope(quadrics, near)) / determinant)


def without_axis(quadrics: Array, axis: int) -> Array:
    """The mean with their mirror images, whose best points lie on the mirror plane."""
    crossing = ((3, 4, 6), (3, 5, 7), (4, 5, 8))[axis]
    return np.asarray(quadrics * ~np.isin(range(len(quadrics)), crossing)[:, None])


def slope(quadrics: Array, points: Array) -> Array:
    return np.asarray(_product(quadrics, points) + quadrics[6:9])


def _product(matrix: Array | list[Array], vectors: Array) -> Array:
    (xx, yy, zz, xy, xz, yz), (x, y, z) = matrix[:6], vectors
    return np.array([xx * x + xy * y + xz * z, xy * x + yy * y + yz * z, xz * x + yz * y + zz * z])
