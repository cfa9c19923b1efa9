"""From strokes with roles to the solids that they stand for."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from manifold3d import CrossSection, JoinType, Manifold

from ..errors import VRSketchError
from ..geometry.arrays import Array, unit
from ..geometry.sketch import Sketch
from ..options import Options
from .extrude import extruded, prism, ribbon
from .inflate import inflated
from .outline import calmed, is_closed, size_of, travel
from .plane import Plane
from .revolve import Lathe
from .tube import tube

# Joining takes longer for each stroke than the model does, so there is a lower limit.
MAX_EXACT_STROKES = 500
# Where no thickness is given, a tube's is this share of the median size of the tubes' strokes.
TUBE_THICKNESS = 0.1
# And an outline's depth is this share of its lesser side.
DEPTH = 0.5
# A sheet, made from an open stroke, is this thick in sizes of that stroke.
SHEET = 0.07
# A tube makes a ring if the gap between its ends is under this share of its length.
RING_GAP = 0.06
# An outline with less area than this share of its size squared is a line.
LEAST_AREA = 1e-3
# A slider is held within this factor of its stroke's size. Beyond it, rounding would swallow the one or the other.
SLIDER_RANGE = 1e4


@dataclass(frozen=True)
class Solid:
    """What some strokes make. `inside` gives the room within a wall of some thickness, where that is exact."""

    shape: Manifold
    role: str
    strokes: Array
    inside: Callable[[float], Manifold] | None = None

    @cached_property
    def box(self) -> Array:
        """The lowest and the highest corner."""
        return np.reshape(self.shape.bounding_box(), (2, 3))

    def changed(self, change: Callable[[Manifold], Manifold]) -> Solid:
        inside = self.inside
        return replace(self, shape=change(self.shape), inside=inside and (lambda wall: change(inside(wall))))


@dataclass(frozen=True)
class Stroke:
    """A stroke with a role, and its sliders. `calming` is the strength with which its tremor is taken out."""

    index: int
    role: str
    points: Array
    radii: Array | None
    thickness: float
    spread: float
    bevel: float
    pivot: Array
    calming: float

    @cached_property
    def plane(self) -> Plane:
        return Plane.of(self.points, self.pivot)

    @property
    def shifts(self) -> list[Array]:
        """Where its copies go."""
        return [side * self.spread / 2 * self.plane.axes[2] for side in ((-1, 1) if self.spread else (0,))]

    def flat(self, closed: bool) -> Array:
        return self.plane.flat(calmed(self.points, closed, self.calming))


def girth(shape: Manifold) -> float:
    """The radius of a rod, or the whole thickness of a slab."""
    return float(2 * shape.volume() / shape.surface_area())


def exact_strokes(sketch: Sketch, options: Options) -> list[Stroke]:
    """The strokes whose role is not Shape."""
    indices = np.flatnonzero(sketch.is_exact)
    if len(indices) > MAX_EXACT_STROKES:
        raise VRSketchError(
            f"{len(indices):,} strokes have a role other than Shape, and the limit is {MAX_EXACT_STROKES}"
        )
    zeros = np.zeros(len(sketch))
    given = {"thicknesses": zeros, "spreads": zeros, "bevels": zeros, "pivots": zeros[:, None] * np.zeros(3)}
    given |= sketch.per_stroke
    calming = 1.0 if options.smoothing is None else 2 * options.smoothing
    strokes = []
    for index in indices.tolist():
        own = slice(sketch.starts[index], sketch.ends[index] + 1)
        points, thickness = sketch.points[own], float(given["thicknesses"][index])
        radii = sketch.radii[own] if options.use_radius and sketch.radii is not None else None
        if radii is not None and not (radii.min() > 0 and np.isfinite(radii).all()):
            radii = None
        if thickness and (size := size_of(points)):
            thickness = float(np.clip(thickness, size / SLIDER_RANGE, size * SLIDER_RANGE))
        sliders = thickness, float(given["spreads"][index]), float(given["bevels"][index])
        strokes.append(
            Stroke(index, str(given["roles"][index]), points, radii, *sliders, given["pivots"][index], calming)
        )
    return strokes


def solids_of(sketch: Sketch, options: Options) -> list[Solid]:
    """What the strokes add. Cut strokes are passed over, and so are those that enclose nothing."""
    strokes = [stroke for stroke in exact_strokes(sketch, options) if stroke.role != "cut"]
    sizes = [size_of(stroke.points) for stroke in strokes if stroke.role == "tube"]
    solids = []
    for stroke in strokes:
        if stroke.role == "tube" and not stroke.thickness and stroke.radii is None:
            stroke = replace(stroke, thickness=TUBE_THICKNESS * float(np.median([s for s in sizes if s] or 0)))
        solid = _MAKERS[stroke.role](stroke) if stroke.role == "tube" or size_of(stroke.points) else None
        if solid and not solid.shape.is_empty():
            solids += [solid.changed(_shifter(shift)) for shift in stroke.shifts]
    return solids


def _shifter(shift: Array) -> Callable[[Manifold], Manifold]:
    return lambda shape: shape.translate(shift)


def _solid(stroke: Stroke, shape: Manifold, inside: Callable[[float], Manifold] | None = None) -> Solid:
    return Solid(shape, stroke.role, np.array([stroke.index]), inside)


def _region(outline: Array) -> CrossSection | None:
    region = CrossSection.non_zero(outline)
    return region if region.area() > LEAST_AREA * size_of(outline) ** 2 else None


def _tube(stroke: Stroke) -> Solid | None:
    closed = is_closed(stroke.points, RING_GAP)
    path = calmed(stroke.points, closed, stroke.calming)
    radii = np.full(len(path), stroke.thickness / 2)
    if stroke.radii is not None and not stroke.thickness:
        drawn, own = travel(stroke.points), travel(path)
        radii = np.interp(own * drawn[-1] / (own[-1] or 1), drawn, stroke.radii)

    def bore(wall: float) -> Manifold:
        if wall >= radii.min():
            return Manifold()
        if closed or len(path) == 1:
            return tube(path, radii - wall)
        beyond = path[[0, -1]] + unit(path[[0, -1]] - path[[1, -2]]) * radii[[0, -1], None]
        return tube(np.vstack([beyond[0], path, beyond[1]]), np.pad(radii, 1, "edge") - wall)

    return _solid(stroke, tube(path, radii), bore) if radii.min() > 0 else None


def _inflate(stroke: Stroke) -> Solid | None:
    region = _region(stroke.flat(is_closed(stroke.points)))
    return _solid(stroke, stroke.plane.place(inflated(region, stroke.thickness))) if region else None


def _extrude(stroke: Stroke) -> Solid | None:
    closed = is_closed(stroke.points)
    line = stroke.flat(closed)
    if not (region := _region(line) if closed else ribbon(line, SHEET * size_of(line))):
        return None
    depth = stroke.thickness or (DEPTH * np.ptp(line, axis=0).min() if closed else size_of(line))

    def inside(wall: float) -> Manifold:
        return prism(region.offset(-wall, JoinType.Miter), depth - 2 * wall) if depth > 2 * wall else Manifold()

    solid = _solid(stroke, extruded(region, depth, stroke.bevel), None if stroke.bevel else inside)
    return solid.changed(stroke.plane.place)


def _revolve(stroke: Stroke) -> Solid | None:
    line = stroke.flat(is_closed(stroke.points))
    if len(line) < 4 and is_closed(line):
        return None
    lathe = Lathe.of(line, stroke.plane.flat(stroke.pivot))
    if lathe.profile.area() < LEAST_AREA * size_of(line) ** 2:
        return None
    return _solid(stroke, lathe.solid(), lathe.solid).changed(stroke.plane.place)


_MAKERS = {"tube": _tube, "inflate": _inflate, "extrude": _extrude, "revolve": _revolve}
