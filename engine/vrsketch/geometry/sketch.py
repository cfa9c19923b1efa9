"""A sketch: ordered strokes of ordered points."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..errors import VRSketchError
from .arrays import Array, mirrored, ranks

# Hours of drawing in VR. A larger file is something else.
MAX_POINTS = 2_000_000
# In the model's units: just under a cell of the fine grid.
INK_SPACING = 0.016
# Longer sketches are sampled more sparsely, which bounds the work.
MAX_INK = 200_000
# The fields of a sketch that have a text for each stroke, and their keys in a JSON stroke.
LABELS = {"layers": "layer", "materials": "material", "colors": "color", "roles": "role"}
# Likewise those that have a number for each stroke.
SLIDERS = {"thicknesses": "thickness", "spreads": "spread", "bevels": "bevel"}
# What a stroke can mean, and the sliders that apply. The model reads "shape" strokes, and the rest are exact geometry.
ROLES = {
    "shape": (),
    "tube": ("thicknesses", "spreads"),
    "inflate": ("thicknesses", "spreads"),
    "extrude": ("thicknesses", "spreads", "bevels"),
    "revolve": ("spreads",),
    "cut": ("thicknesses", "spreads"),
}
# Squares of larger numbers, summed over a sketch, would lose all meaning.
LARGEST_NUMBER = 1e30


@dataclass(frozen=True, eq=False)
class Sketch:
    """Strokes packed end to end, in drawing order, with Z up.

    `points` is (n, 3) and `counts` says how many of them each stroke has, at least one.
    `times` (seconds) and `radii` are optional and have one value a point.
    `layers`, `materials` and `colors` ("#rrggbb") are optional and have one text a stroke, which is empty for none.

    The rest are optional and have one value a stroke too. `roles` are among `ROLES`, where empty means "shape".
    `thicknesses` are lengths, with 0 for automatic. A stroke with one of the `spreads` makes a pair, that far apart
    across its plane. `bevels` run from 0 to 1. `pivots` are points on the upright that a bare profile revolves about.
    """

    points: Array
    counts: Array
    times: Array | None = None
    radii: Array | None = None
    layers: Array | None = None
    materials: Array | None = None
    colors: Array | None = None
    roles: Array | None = None
    thicknesses: Array | None = None
    spreads: Array | None = None
    bevels: Array | None = None
    pivots: Array | None = None

    @classmethod
    def from_strokes(cls, strokes: Iterable[ArrayLike]) -> Sketch:
        """Pack a list of (n, 3) strokes. Empty strokes are dropped."""
        arrays = []
        for number, stroke in enumerate(strokes, 1):
            try:
                array = np.asarray(stroke, dtype=np.float64)
            except (TypeError, ValueError, OverflowError):
                array = np.zeros(1)
            if array.size and (array.ndim != 2 or array.shape[1] != 3):
                raise VRSketchError(f"stroke {number} is not a list of [x, y, z] points")
            if array.size:
                arrays.append(array)
        counts = np.array([len(array) for array in arrays], dtype=np.int64)
        return cls(np.concatenate([np.zeros((0, 3)), *arrays]), counts)

    @classmethod
    def join(cls, sketches: list[Sketch]) -> Sketch:
        """One sketch after another. Times are dropped, and radii are zero where a sketch has none."""
        sketches = [cls.from_strokes([]), *sketches]
        joined = cls(np.concatenate([s.points for s in sketches]), np.concatenate([s.counts for s in sketches]))
        for name, like in {name: values for s in sketches for name, values in s.per_stroke.items()}.items():
            values = [s.per_stroke.get(name, np.zeros((len(s), *like.shape[1:]), like.dtype)) for s in sketches]
            joined = replace(joined, **{name: np.concatenate(values)})
        if all(s.radii is None for s in sketches):
            return joined
        radii = [np.zeros(len(s.points)) if s.radii is None else s.radii for s in sketches]
        return replace(joined, radii=np.concatenate(radii))

    def __len__(self) -> int:
        return len(self.counts)

    @cached_property
    def starts(self) -> Array:
        """The index of each stroke's first point."""
        return np.cumsum(self.counts) - self.counts

    @cached_property
    def ends(self) -> Array:
        """The index of each stroke's last point."""
        return self.starts + self.counts - 1

    @cached_property
    def owners(self) -> Array:
        """The stroke of each point."""
        return np.repeat(np.arange(len(self)), self.counts)

    @cached_property
    def steps(self) -> Array:
        """The vector to each point from the one before it, and zero where a stroke starts."""
        steps = np.diff(self.points, axis=0, prepend=self.points[:1])
        steps[self.starts] = 0
        return steps

    @cached_property
    def travel(self) -> Array:
        """The length drawn up to each point, over the whole sketch."""
        return np.cumsum(np.sqrt(np.einsum("ij,ij->i", self.steps, self.steps)))

    @cached_property
    def lengths(self) -> Array:
        return self.travel[self.ends] - self.travel[self.starts]

    @cached_property
    def _densified(self) -> dict[int, Sketch]:
        """What `densify` has given, which the model and the stages after it all ask for."""
        return {}

    @property
    def labels(self) -> dict[str, Array]:
        """Those of `LABELS` that the sketch has."""
        return {name: np.asarray(texts) for name in LABELS if (texts := getattr(self, name)) is not None}

    @property
    def per_stroke(self) -> dict[str, Array]:
        """The labels, sliders and pivots that the sketch has."""
        names = (*LABELS, *SLIDERS, "pivots")
        return {name: np.asarray(values) for name in names if (values := getattr(self, name)) is not None}

    @property
    def is_exact(self) -> Array:
        """For each stroke, whether its role needs no model."""
        return np.zeros(len(self), bool) if self.roles is None else ~np.isin(self.roles, ("", "shape"))

    @property
    def strokes(self) -> list[Array]:
        return np.split(self.points, self.starts[1:]) if len(self) else []

    def checked(self) -> Sketch:
        """Return the sketch, or raise if it is empty, too large or not finite."""
        if not len(self):
            raise VRSketchError("the sketch has no strokes")
        if len(self.points) > MAX_POINTS:
            raise VRSketchError(f"the sketch has {len(self.points):,} points, and the limit is {MAX_POINTS:,}")
        broken = ~(np.abs(self.points) < LARGEST_NUMBER).all(axis=1)
        if broken.any():
            raise VRSketchError(f"stroke {self.owners[broken][0] + 1} has a coordinate that is not a finite number")
        for name, texts in self.labels.items():
            if texts.shape != self.counts.shape or texts.dtype.kind != "U":
                raise VRSketchError(f"the sketch's {name} must be one text for each stroke")
        for number, color in enumerate(self.labels.get("colors", ()), 1):
            if not re.fullmatch("(#[0-9a-fA-F]{6})?", color):
                raise VRSketchError(f'stroke {number} has a color that is not like "#ff8000"')
        self._check_roles()
        return self

    def _check_roles(self) -> None:
        for number, role in enumerate(self.labels.get("roles", ()), 1):
            if role and role not in ROLES:
                raise VRSketchError(f'stroke {number} has the role "{role}", which is none of {", ".join(ROLES)}')
        for name, values in self.per_stroke.items():
            if name in LABELS:
                continue
            shape, each = ((len(self),), "number") if name in SLIDERS else ((len(self), 3), "point")
            if values.shape != shape or values.dtype.kind not in "fiu":
                raise VRSketchError(f"the sketch's {name} must be one {each} for each stroke")
            least, most = 0 if name in SLIDERS else -LARGEST_NUMBER, 1 if name == "bevels" else LARGEST_NUMBER
            if len(wrong := np.nonzero(~((values >= least) & (values <= most)))[0]):
                what = SLIDERS.get(name, "pivot")
                raise VRSketchError(f"stroke {wrong[0] + 1} has a {what} that is not from {least:g} to {most:g}")

    def moved(self, points: Array) -> Sketch:
        """The same strokes through other points."""
        return replace(self, points=points)

    def placed(self, move: Callable[[Array], Array]) -> Sketch:
        """The sketch turned, shifted or mirrored by a function of (n, 3) points. Its pivots go along."""
        return replace(self, points=move(self.points), pivots=None if self.pivots is None else move(self.pivots))

    def image(self, axis: int, plane: float = 0.0) -> Sketch:
        """The strokes mirrored across an axis."""
        return self.placed(lambda points: mirrored(points, axis, plane))

    def with_image(self, axis: int) -> Sketch:
        return Sketch.join([self, self.image(axis)])

    def take(self, strokes: Array, reverse: Array | bool = False) -> Sketch:
        """The strokes of these indices in that order, each drawn backwards where `reverse` is set."""
        counts = self.counts[strokes]
        first = np.where(reverse, self.ends[strokes], self.starts[strokes])
        direction = np.where(np.broadcast_to(reverse, counts.shape), -1, 1)
        return self._gather(np.repeat(first, counts) + np.repeat(direction, counts) * ranks(counts), counts)

    def keep(self, points: Array) -> Sketch:
        """Erase the points that are False in this mask, which cuts strokes into pieces."""
        opens = points & ~np.roll(points, 1)
        opens[self.starts] = points[self.starts]
        return self._gather(np.flatnonzero(points), np.bincount(np.cumsum(opens)[points] - 1))

    def thin(self, points: Array) -> Sketch:
        """Skip the inner points that are False in this mask, and keep the strokes whole."""
        points = points.copy()
        points[self.starts] = points[self.ends] = True
        return self._gather(np.flatnonzero(points), np.bincount(self.owners[points]))

    def cut(self, points: Array) -> Sketch:
        """Cut strokes at the inner points that are True in this mask. Both pieces keep the point."""
        points = points.copy()
        points[self.starts] = points[self.ends] = False
        indices = np.repeat(np.arange(len(points)), 1 + points)
        last = np.cumsum(1 + points) - 1
        opens = np.sort(np.concatenate([last[points], last[self.starts]]))
        return self._gather(indices, np.diff(opens, append=len(indices)))

    def close(self, strokes: Array) -> Sketch:
        """Lead the strokes that are True in this mask back to their first point."""
        indices = np.insert(np.arange(len(self.points)), self.ends[strokes] + 1, self.starts[strokes])
        return self._gather(indices, self.counts + strokes)

    def resample(self, spacing: float) -> Sketch:
        """Space each stroke's points evenly, at most `spacing` apart, and keep its ends."""
        if not len(self):
            return self
        # The allowance keeps rounding from deciding the count when a length is a multiple of the spacing.
        counts = np.maximum(np.ceil(self.lengths / spacing - 1e-3), 1).astype(np.int64) + 1
        along = self.travel + self.owners * spacing
        wanted = np.repeat(along[self.starts], counts) + ranks(counts) * np.repeat(self.lengths / (counts - 1), counts)
        points = np.stack([np.interp(wanted, along, column) for column in self.points.T], axis=1)
        times, radii = (None if v is None else np.interp(wanted, along, v) for v in (self.times, self.radii))
        return Sketch(points, counts, times, radii, **self.per_stroke)

    def _gather(self, indices: Array, counts: Array) -> Sketch:
        times, radii = (None if values is None else values[indices] for values in (self.times, self.radii))
        per_stroke = {name: v[self.owners[indices[np.cumsum(counts) - counts]]] for name, v in self.per_stroke.items()}
        return Sketch(self.points[indices], counts, times, radii, **per_stroke)


def densify(sketch: Sketch, most: int = MAX_INK) -> Sketch:
    """A point for about each cell of the fine grid, or about `most` points in all if that is fewer."""
    if most not in sketch._densified:
        spacing = max(INK_SPACING, sketch.lengths.sum() / max(most - len(sketch), most // 2))
        sketch._densified[most] = sketch.resample(spacing)
    return sketch._densified[most]
