"""What an example is made from."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from vrsketch.errors import VRSketchError
from vrsketch.geometry.arrays import Array
from vrsketch.geometry.sketch import Sketch

from ..field import Field
from ..procedural.parts import Role
from ..procedural.shapes import Shape

T = TypeVar("T")
MOST_FAILURES_IN_A_ROW = 20


@dataclass(frozen=True)
class Pair:
    """A shape and a sketch of it. A sketch `by_hand` has errors and an order of its own, and is given no others."""

    field: Field
    sketch: Sketch
    by_hand: bool = False
    # The shape as the paper's model takes it, where the data has that.
    volume: Array | None = None
    # The shape's parts and curves, where they are known.
    shape: Shape | None = None

    def drawable(self) -> Shape:
        return self.shape or outlined(self.field, self.sketch)


def outlined(field: Field, curves: Sketch) -> Shape:
    """A shape of which only the main lines are known."""
    return Shape(field, curves, np.full(len(curves), Role.OUTLINE), np.full(len(curves), np.inf))


def endlessly(make: Callable[[], Iterable[T]]) -> Iterator[T]:
    """What one call after another gives. Among a million random shapes a few have no line to draw, and are skipped."""
    failures = 0
    while True:
        try:
            yield from make()
            failures = 0
        except (ValueError, IndexError, ZeroDivisionError, VRSketchError):
            if (failures := failures + 1) == MOST_FAILURES_IN_A_ROW:
                raise
