"""The three kinds of part that shapes are made of. Each knows its distance field and its curves."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Self

import numpy as np

from vrsketch.geometry.arrays import Array, unit

from .dice import Dice

Axes = Sequence[Array]


class Role(IntEnum):
    OUTLINE = 0  # creases and silhouettes, which nearly everyone draws
    GUIDE = 1  # rings and rails across a surface
    SPINE = 2  # the one line that stands for a thin part


Curves = Iterator[tuple[Role, Array]]


@dataclass(frozen=True, kw_only=True)
class Part(ABC):
    """A part is added to those before it, with a fillet of size `blend`, or is `cut` out of them."""

    cut: bool = False
    blend: float = 0.0

    @abstractmethod
    def hull(self) -> Array:
        """Points whose box holds the part."""

    @abstractmethod
    def distance(self, axes: Axes, thinnest: float, band: float) -> Array:
        """Signed distance, good within `band`, on the grid of three axes, with no wall thinner than 2 * `thinnest`."""

    @abstractmethod
    def curves(self, dice: Dice) -> Curves: ...

    @abstractmethod
    def turned(self, matrix: Array) -> Self:
        """The part after a rotation or reflection about the origin."""

    def girth(self) -> float:
        """The radius of a line-like part, and infinity for others."""
        return np.inf

    def spine(self) -> Array:
        """The line along the middle of a line-like part."""
        raise NotImplementedError


def window(axes: Axes, points: Array, margin: float) -> tuple[slice, ...]:
    """The part of a grid within `margin` of the points' box."""
    low, high = points.min(axis=0) - margin, points.max(axis=0) + margin
    return tuple(slice(*axis.searchsorted((a, b))) for axis, a, b in zip(axes, low, high, strict=True))


def _smooth_roles(dice: Dice, radius: float) -> tuple[Role, Role]:
    """The roles of rings and rails. A smooth part is known by either or both, a slender one always by rails."""
    options = [(Role.GUIDE, Role.OUTLINE), (Role.OUTLINE, Role.OUTLINE), (Role.OUTLINE, Role.GUIDE)]
    return dice.choice(options[: 3 if radius > 0.12 else 2])


def _along(axes: Axes, origin: Array, direction: Array) -> Array:
    """The coordinate along `direction`. Axes that it ignores stay of length one, which saves most of the work."""
    terms = zip(np.ix_(*axes), origin.tolist(), direction.tolist(), strict=True)
    return np.asarray(sum((axis - start) * weight for axis, start, weight in terms if abs(weight) > 1e-6))


def rounded_corner(first: Array, second: Array, radius: Array | float) -> Array:
    """The distance to where two half-spaces meet at a right angle, rounded by `radius`."""
    first, second = first + radius, second + radius
    outside = np.sqrt(np.maximum(first, 0) ** 2 + np.maximum(second, 0) ** 2)
    return outside + np.maximum(np.minimum(first, 0), np.minimum(second, 0)) - radius


@dataclass(frozen=True, kw_only=True)
class Placed(Part):
    """A part with its own coordinates: the rows of `basis` are its u, v and w axes."""

    origin: Array
    basis: Array

    def turned(self, matrix: Array) -> Self:
        return replace(self, origin=matrix @ self.origin, basis=self.basis @ matrix.T)

    def local(self, axes: Axes) -> list[Array]:
        return [_along(axes, self.origin, direction) for direction in self.basis]

    def world(self, u: Array, v: Array, w: Array | float) -> Array:
        return np.stack(np.broadcast_arrays(u, v, w), axis=-1) @ self.basis + self.origin


@dataclass(frozen=True, kw_only=True)
class Loft(Placed):
    """A rounded rectangle or an ellipse that changes along w: boxes, cones, vases, fuselages, wings.

    The rows of `profile` are evenly spaced along w: half sizes in u and v, then the centre's u and v.
    """

    length: float
    profile: Array
    roundness: float = 0.0
    ellipse: bool = False
    bevel: float = 0.0

    def hull(self) -> Array:
        size, centre = self.profile[:, :2], self.profile[:, 2:]
        corners = centre + size * np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]])[:, None]
        return self.world(corners[..., 0], corners[..., 1], self._stations()).reshape(-1, 3)

    def girth(self) -> float:
        widest = self.profile[:, :2].max()
        return float(widest) if self.length > 5 * widest else np.inf

    def distance(self, axes: Axes, thinnest: float, band: float) -> Array:
        u, v, w = self.local(axes)
        slopes = np.abs(np.gradient(self.profile, self.length / (len(self.profile) - 1), axis=0))
        # Steeper slopes would shrink distances far from the part, too.
        shrink = 1 / np.hypot(1, np.minimum(slopes[:, :2] + slopes[:, 2:], 1.3))
        table = np.c_[np.maximum(self.profile[:, :2], thinnest), self.profile[:, 2:], shrink]
        a, b, centre_u, centre_v, shrink_u, shrink_v = (self._at(column, w) for column in table.T)
        u, v = np.abs(u - centre_u), np.abs(v - centre_v)
        if self.ellipse:
            u, v = (u / a) ** 2 + 1e-8, (v / b) ** 2 + 1e-8
            level = np.sqrt(u + v)
            side = level * (level - 1) / np.sqrt(u / (a * shrink_u) ** 2 + v / (b * shrink_v) ** 2)
        else:
            side = rounded_corner((u - a) * shrink_u, (v - b) * shrink_v, self.roundness * np.minimum(a, b))
        return rounded_corner(side, np.abs(w - self.length / 2) - max(self.length / 2, thinnest), self._bevel())

    def curves(self, dice: Dice) -> Curves:
        inset = 0.3 * self._bevel()
        for w in (inset, self.length - inset):
            yield Role.OUTLINE, self._ring(w, inset)
        smooth = self.ellipse or self.roundness > 0.7
        ring_role, rail_role = (
            _smooth_roles(dice, self.profile[:, :2].max(0).min()) if smooth else (Role.GUIDE, Role.OUTLINE)
        )
        rings = dice.randint(1, 3 + int(4 * self.length))
        for w in (np.arange(rings) + dice(0.3, 0.7)) / rings * self.length:
            yield ring_role, self._ring(w, 0)
        along = np.linspace(inset, self.length - inset, len(self.profile))
        rails = self._surface(np.arange(8)[:, None] * np.pi / 4, along, 0)
        for index, rail in enumerate(rails):
            yield rail_role if index % 2 != smooth else Role.GUIDE, rail
        if self.girth() < np.inf:
            yield Role.SPINE, self.spine()

    def spine(self) -> Array:
        return self.world(self.profile[:, 2], self.profile[:, 3], self._stations())

    def _bevel(self) -> float:
        return float(min(self.bevel, self.length / 2, self.profile[[0, -1], :2].min()))

    def _stations(self) -> Array:
        return np.linspace(0, self.length, len(self.profile))

    def _at(self, column: Array, w: Array) -> Array:
        if column.min() == column.max():
            return np.full((1, 1, 1), column[0], dtype=np.float32)
        return np.interp(w, self._stations(), column).astype(np.float32)

    def _ring(self, w: float, inset: float) -> Array:
        if self.ellipse:
            return self._surface(np.linspace(0, 2 * np.pi, 33), np.array([w]), inset)
        arc = np.linspace(0.01, np.pi / 2 - 0.01, 5 if self.roundness else 1)
        angles = (np.arange(4)[:, None] * np.pi / 2 + arc).ravel()
        return self._surface(np.append(angles, angles[0]), np.array([w]), inset)

    def _surface(self, angle: Array, w: Array, inset: float) -> Array:
        """Points where the section's normal has this angle."""
        stations = self._stations()
        a, b, u, v = (np.interp(w, stations, column) for column in self.profile.T)
        a, b, cos, sin = a - inset, b - inset, np.cos(angle), np.sin(angle)
        if self.ellipse:
            return self.world(u + a * cos, v + b * sin, w)
        radius = self.roundness * np.minimum(a, b)
        u = u + np.sign(cos.round(6)) * (a - radius) + radius * cos
        return self.world(u, v + np.sign(sin.round(6)) * (b - radius) + radius * sin, w)


@dataclass(frozen=True, kw_only=True)
class Plate(Placed):
    """Any outline in u and v, with a thickness: boards, cut-outs, cushions and curved shells.

    `bend` weighs u, v, u² and v² into the height of its middle. Keep the basis on the world's axes, for speed.
    """

    outline: Array
    half_thickness: float
    bevel: float = 0.0
    bend: Array = field(default_factory=lambda: np.zeros(4))

    def hull(self) -> Array:
        u, v = np.concatenate([self.outline, self.outline / 2, np.zeros((1, 2))]).T
        return np.concatenate([self._lifted(u, v, side * self.half_thickness) for side in (-1.3, 1.3)])

    def distance(self, axes: Axes, thinnest: float, band: float) -> Array:
        u, v, w = self.local(axes)
        along_u, along_v, curve_u, curve_v = self.bend.tolist()
        if self.bend.any():
            slope = np.sqrt(1 + (along_u + 2 * curve_u * u) ** 2 + (along_v + 2 * curve_v * v) ** 2)
            w = (w - self._height(u, v)) / slope
        return rounded_corner(self._rim_distance(u, v), np.abs(w) - max(self.half_thickness, thinnest), self._bevel())

    def curves(self, dice: Dice) -> Curves:
        closed = np.concatenate([self.outline, self.outline[:1]])
        steps = np.linspace(0, 1, 6 if self.bend[2:].any() and len(closed) < 16 else 1, endpoint=False)[:, None, None]
        rim = (closed[:-1] + steps * np.diff(closed, axis=0)).transpose(1, 0, 2).reshape(-1, 2)
        u, v = np.concatenate([rim, rim[:1]]).T
        if self._bevel() > 0.6 * self.half_thickness:
            yield Role.OUTLINE, self._lifted(u, v, 0)
            return
        for side in (1, -1):
            yield Role.OUTLINE, self._lifted(u, v, side * (self.half_thickness - 0.7 * self._bevel()))
        direction = unit(np.diff(closed, axis=0))
        for (u, v), straightness in zip(self.outline, (direction * np.roll(direction, 1, 0)).sum(1), strict=True):
            if straightness < 0.85 or dice.chance(0.15):
                role = Role.OUTLINE if straightness < 0.85 else Role.GUIDE
                yield role, self._lifted(u, v, np.array([-1, 1]) * self.half_thickness)

    def _bevel(self) -> float:
        return min(self.bevel, self.half_thickness)

    def _height(self, u: Array, v: Array) -> Array:
        along_u, along_v, curve_u, curve_v = self.bend.tolist()
        return (along_u + curve_u * u) * u + (along_v + curve_v * v) * v

    def _lifted(self, u: Array, v: Array, w: Array | float) -> Array:
        return self.world(u, v, self._height(u, v) + w)

    def _rim_distance(self, u: Array, v: Array) -> Array:
        shape = np.broadcast_shapes(u.shape, v.shape)
        nearest, inside = np.full(shape, np.inf, dtype=np.float32), np.zeros(shape, dtype=bool)
        corners = self.outline.tolist()
        for (u0, v0), (u1, v1) in zip(corners, corners[1:] + corners[:1], strict=True):
            du, dv, eu, ev = u - u0, v - v0, u1 - u0, v1 - v0
            t = ((du * eu + dv * ev) / (eu * eu + ev * ev + 1e-12)).clip(0, 1)
            nearest = np.minimum(nearest, (du - t * eu) ** 2 + (dv - t * ev) ** 2)
            inside ^= ((v >= v0) != (v >= v1)) & ((eu * dv > ev * du) == (ev > 0))
        return np.where(inside, -np.sqrt(nearest), np.sqrt(nearest))


@dataclass(frozen=True, kw_only=True)
class Tube(Part):
    """A round sweep along a path, with one radius a point: limbs, handles and bent frames."""

    path: Array
    radii: Array

    def turned(self, matrix: Array) -> Self:
        return replace(self, path=self.path @ matrix.T)

    def hull(self) -> Array:
        return np.concatenate([self.path - self.radii[:, None], self.path + self.radii[:, None]])

    def girth(self) -> float:
        return float(self.radii.max())

    def spine(self) -> Array:
        return self.path

    def distance(self, axes: Axes, thinnest: float, band: float) -> Array:
        result = np.full([len(axis) for axis in axes], 2 * band, dtype=np.float32)
        radii = np.maximum(self.radii, thinnest).tolist()
        for index in range(len(self.path) - 1):
            (start, end), (first, last) = self.path[index : index + 2], radii[index : index + 2]
            box = window(axes, self.path[index : index + 2], band + max(first, last))
            near = [axis[part] for axis, part in zip(axes, box, strict=True)]
            length = float(np.linalg.norm(end - start))
            if length > 1e-6:
                along = _along(near, start, (end - start) / length)
                t = along.clip(0, length)
                x, y, z = ((axis - at) ** 2 for axis, at in zip(np.ix_(*near), start.tolist(), strict=True))
                away = np.sqrt(np.abs(x + y + z + t * (t - 2 * along)))
                np.minimum(result[box], away - (first + (last - first) / length * t), out=result[box])
        return result

    def curves(self, dice: Dice) -> Curves:
        yield Role.SPINE, self.path
        tangent = unit(np.gradient(self.path, axis=0))
        normal = unit(np.cross(tangent, np.eye(3)[np.abs(tangent).max(axis=0).argmin()] + 1e-3))
        across = np.stack([normal, np.cross(tangent, normal)], axis=1) * self.radii[:, None, None]
        angles = np.linspace(0, 2 * np.pi, 17)
        rings = self.path[:, None] + np.c_[np.cos(angles), np.sin(angles)] @ across
        ring_role, rail_role = _smooth_roles(dice, self.girth())
        tips = self.path[[0, -1]] + tangent[[0, -1]] * self.radii[[0, -1], None] * [[-0.9], [0.9]]
        for index in (4, 12, 0, 8)[: dice.pick(2, 4, 4)]:
            yield rail_role, np.concatenate([tips[:1], rings[:, index], tips[1:]])
        for ring in rings[:: dice.pick(1, 2, 3) if len(rings) > 5 and rail_role == Role.OUTLINE else 1]:
            yield ring_role, ring
