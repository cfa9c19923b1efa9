"""Splitting a drawing into the objects that it shows."""

from dataclasses import dataclass

import numpy as np

from ..errors import VRSketchError
from ..geometry.arrays import Array
from ..geometry.sketch import Sketch
from .clump import DOT
from .groups import Group, find_groups
from .supports import resting_things

MAX_OBJECTS = 100
# Each object is looked into again at its own scale: a mug on a tray on a table in a street. This bounds the work.
DEEPEST = 6
# Under this share of the largest object's size, even a figure is a dot.
SMALLEST_FIGURE = 1e-4


@dataclass(frozen=True)
class Scene:
    """Indices of a drawing's strokes, for `Sketch.take`: those of each object, and the dots that belong to none.

    Strokes keep their order, and objects come in the order of their first strokes.
    """

    objects: list[Array]
    dots: Array

    @classmethod
    def undivided(cls, sketch: Sketch) -> "Scene":
        return cls([np.arange(len(sketch))], np.arange(0))


def read_scene(sketch: Sketch) -> Scene:
    everything = np.arange(len(sketch))
    groups = find_groups(sketch)
    # Stipples and dashes suggest a shape only together.
    if not any(group.clump.is_figure for group in groups) and len(groups) > MAX_OBJECTS:
        return Scene.undivided(sketch)
    objects: list[Array] = []
    _collect(sketch, everything, groups, objects, DEEPEST)
    objects = sorted(objects, key=min) or [everything]
    return Scene(objects, np.setdiff1d(everything, np.concatenate(objects)))


def _collect(sketch: Sketch, strokes: Array, groups: list[Group], objects: list[Array], depth: int) -> None:
    """Add the objects among `strokes`, whose `groups` are given, to `objects`."""
    parts = [strokes[group.strokes] for group in _without_dots(groups)]
    if len(groups) == 1 and parts:
        things = [strokes[thing] for thing in resting_things(sketch.take(strokes))]
        if not things:
            objects.append(strokes)
            return
        parts = [np.setdiff1d(strokes, np.concatenate(things)), *things]
    for done, part in enumerate(parts):
        if len(objects) + len(parts) - done > MAX_OBJECTS:
            raise VRSketchError(f"the sketch has more than {MAX_OBJECTS} separate objects: generate fewer at a time")
        if depth:
            _collect(sketch, part, find_groups(sketch.take(part)), objects, depth - 1)
        else:
            objects.append(part)


def _without_dots(groups: list[Group]) -> list[Group]:
    """A dot is tiny beside the largest figure. So is a mug beside a house, but that has several strokes."""
    figures = [group for group in groups if group.clump.is_figure]
    largest = max(group.clump.size for group in figures or groups)
    return [
        group
        for group in groups
        if group.clump.size > largest * (SMALLEST_FIGURE if group.clump.is_figure and len(group.strokes) > 1 else DOT)
    ]
