"""Distance fields of meshes as they come: open, wound either way, with inner walls and sheets of no thickness."""

import numba
import numpy as np
from scipy import ndimage

from vrsketch.geometry.arrays import Array
from vrsketch.synthesis.surface import Surface

from ..field import BAND, CELL, THINNEST, Field, erase_inner_walls, grid_axes


@numba.njit(fastmath=True, inline="always")
def _on_edge(px: float, py: float, pz: float, ex: float, ey: float, ez: float, inverse: float) -> tuple[float, ...]:
    """The vector to a point from the nearest place on an edge. Both start at the edge's start."""
    t = min(max((px * ex + py * ey + pz * ez) * inverse, 0.0), 1.0)
    return px - t * ex, py - t * ey, pz - t * ez


@numba.njit(fastmath=True, cache=True)
def _distances(triangles: Array, squared: Array, away: Array, reach: float) -> None:
    """In cells: each node's squared distance to the nearest triangle within `reach`, and the vector from there."""
    for a, b, c in triangles:
        e, f, g = b - a, c - b, a - c
        n = np.cross(e, f)
        n /= np.sqrt((n * n).sum()) + 1e-20
        ne, nf, ng = np.cross(n, e), np.cross(n, f), np.cross(n, g)
        ie, jf, ig = 1 / ((e * e).sum() + 1e-20), 1 / ((f * f).sum() + 1e-20), 1 / ((g * g).sum() + 1e-20)
        low, high = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
        for i in range(max(int(low[0] - reach) + 1, 0), min(int(high[0] + reach) + 1, squared.shape[0])):
            bx = max(low[0] - i, i - high[0], 0.0) ** 2
            for j in range(max(int(low[1] - reach) + 1, 0), min(int(high[1] + reach) + 1, squared.shape[1])):
                by = bx + max(low[1] - j, j - high[1], 0.0) ** 2
                if by > reach * reach:
                    continue
                for k in range(max(int(low[2] - reach) + 1, 0), min(int(high[2] + reach) + 1, squared.shape[2])):
                    px, py, pz = i - a[0], j - a[1], k - a[2]
                    height = px * n[0] + py * n[1] + pz * n[2]
                    if max(height * height, by + max(low[2] - k, k - high[2], 0.0) ** 2) >= squared[i, j, k]:
                        continue
                    qx, qy, qz, rx, ry, rz = i - b[0], j - b[1], k - b[2], i - c[0], j - c[1], k - c[2]
                    x, y, z, best = height * n[0], height * n[1], height * n[2], 1e9
                    if px * ne[0] + py * ne[1] + pz * ne[2] < 0:
                        x, y, z = _on_edge(px, py, pz, e[0], e[1], e[2], ie)
                        best = x * x + y * y + z * z
                    if qx * nf[0] + qy * nf[1] + qz * nf[2] < 0:
                        u, v, w = _on_edge(qx, qy, qz, f[0], f[1], f[2], jf)
                        if u * u + v * v + w * w < best:
                            x, y, z, best = u, v, w, u * u + v * v + w * w
                    if rx * ng[0] + ry * ng[1] + rz * ng[2] < 0:
                        u, v, w = _on_edge(rx, ry, rz, g[0], g[1], g[2], ig)
                        if u * u + v * v + w * w < best:
                            x, y, z = u, v, w
                    if x * x + y * y + z * z < squared[i, j, k]:
                        squared[i, j, k] = x * x + y * y + z * z
                        away[i, j, k, 0], away[i, j, k, 1], away[i, j, k, 2] = x, y, z


@numba.njit(cache=True)
def _vote(triangles: Array, votes: Array) -> None:
    """Count the two rays along the last axis from each node that cross unequal numbers of fronts and backs."""
    crossings = np.zeros(votes.shape, np.int8)
    for a, b, c in triangles:
        area = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
        if abs(area) < 1e-12:
            continue
        for i in range(int(min(a[0], b[0], c[0])), int(max(a[0], b[0], c[0])) + 1):
            for j in range(int(min(a[1], b[1], c[1])), int(max(a[1], b[1], c[1])) + 1):
                x, y = i + 1.3e-5 - a[0], j + 2.9e-5 - a[1]
                u, v = (x * (c[1] - a[1]) - y * (c[0] - a[0])) / area, (y * (b[0] - a[0]) - x * (b[1] - a[1])) / area
                if u >= 0 and v >= 0 and u + v <= 1:
                    crossings[i, j, int(a[2] + u * (b[2] - a[2]) + v * (c[2] - a[2])) + 1] += 1 if area > 0 else -1
    for i in range(votes.shape[0]):
        for j in range(votes.shape[1]):
            total, before = crossings[i, j].sum(), 0
            for k in range(votes.shape[2]):
                before += crossings[i, j, k]
                votes[i, j, k] += (before != 0) + (before != total)


def mesh_field(surface: Surface) -> Field:
    """Inside is what the surface seals off, or encloses in five directions of six. Sheets are thickened."""
    axes = grid_axes(surface.vertices.min(axis=0), surface.vertices.max(axis=0))
    origin, shape = np.array([axis[0] for axis in axes], dtype=np.float64), tuple(len(axis) for axis in axes)
    triangles, reach = ((surface.vertices - origin) / CELL)[surface.faces], BAND / CELL
    squared, away = np.full(shape, reach**2, np.float32), np.zeros((*shape, 3), np.float32)
    _distances(triangles, squared, away, reach)
    votes = np.zeros(shape, np.int8)
    for order in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):
        turned = np.zeros([shape[axis] for axis in order], np.int8)
        _vote(np.ascontiguousarray(triangles[..., order]), turned)
        votes += turned.transpose(np.argsort(order))

    cells = np.sqrt(squared)
    near = cells < 1.6
    offset = away[near]
    closest = np.argwhere(near) - offset
    regions = ndimage.label(cells > 0.51)[0]
    sealed = regions > 1
    inside = (votes >= 5) | sealed
    beyond = closest + offset / (cells[near][:, None] + 1e-6) * 1.4
    inside[near] |= (regions[near] == 0) & sealed[tuple(beyond.round().astype(np.int64).T)]

    distance = cells * np.float32(CELL)
    values = np.where(inside, -distance, distance)
    # Depth is taken after inner walls are gone, or a body of many blocks would pass for sheets.
    erase_inner_walls(values)
    solid = ndimage.maximum_filter(values < -0.7 * THINNEST, 5)
    near = cells < reach - 0.01
    on_solid = solid[tuple((np.argwhere(near) - away[near]).round().astype(np.int64).T)]
    values[near] = np.where(on_solid, values[near], np.minimum(values[near], distance[near] - THINNEST))
    return Field(values.clip(-BAND, BAND), origin)
