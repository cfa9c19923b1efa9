"""Turns a family's parts into one distance field, with the curves that lie on it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from vrsketch.geometry.arrays import Array
from vrsketch.geometry.frame import Frame
from vrsketch.geometry.sketch import Sketch

from ..field import BAND, THINNEST, Field, erase_inner_walls, grid_axes
from . import abstract, creatures, furniture, household, joinery, seats, vehicles
from .dice import Dice
from .kit import Parts
from .parts import Role, window

CURVE_SPACING = 0.03

# Each family, and its share of the training data.
FAMILIES: dict[Callable[[Dice], Parts], float] = {
    furniture.chair: 14,
    seats.shell_chair: 4,
    seats.tub_chair: 2,
    seats.sling_chair: 2.5,
    seats.medallion_chair: 1.5,
    furniture.rack: 3,
    furniture.sofa: 8,
    furniture.table: 11,
    furniture.cabinet: 12,
    furniture.bed: 4,
    joinery.joinery: 8,
    vehicles.airplane: 9,
    vehicles.car: 3,
    vehicles.cart: 2,
    vehicles.boat: 1,
    vehicles.fish: 1,
    household.vessel: 4,
    household.basin: 2,
    household.lamp: 4,
    household.appliance: 2,
    household.shoe: 3,
    household.building: 1.5,
    creatures.animal: 3,
    creatures.person: 3.5,
    creatures.plant: 1,
    abstract.single: 9,
    abstract.organic: 5,
    abstract.assembly: 6,
    abstract.linkage: 4,
    abstract.sheet: 2,
    abstract.dome: 5,
    abstract.group: 2.5,
}


@dataclass(frozen=True)
class Shape:
    """`roles` and `girths` have one value a curve. The girth is that of the curve's part."""

    field: Field
    curves: Sketch
    roles: Array
    girths: Array
    # Wings and fins are known by their outline, so people often draw nothing else on them.
    is_winged: bool = False


def random_shape(dice: Dice) -> Shape:
    (family,) = dice.choices(list(FAMILIES), list(FAMILIES.values()))
    return replace(build_shape(family(dice), dice), is_winged=family in (vehicles.airplane, vehicles.fish))


def build_shape(parts: Parts, dice: Dice) -> Shape:
    hull = np.concatenate([part.hull() for part in parts if not part.cut])
    frame = Frame.around(hull)
    field = _combine(parts, frame, frame.to_model(hull))

    found = [(role, part.girth() / frame.scale, points) for part in parts for role, points in part.curves(dice)]
    roles, girths, strokes = zip(*found, strict=True)
    curves = Sketch.from_strokes(strokes)
    curves = curves.moved(frame.to_model(curves.points)).resample(CURVE_SPACING)
    role, girth = np.array(roles)[curves.owners], np.array(girths)[curves.owners]
    depth = -field(curves.points)
    # Some people draw each part whole, even where it runs inside another.
    deepest = dice.choices((0.022, 0.05, np.inf), (77, 13, 10))[0]
    shows = (depth > -0.012) & (depth < np.where(role == Role.SPINE, girth, 0) + deepest)
    visible = curves.keep(shows)
    return Shape(field, visible, role[shows][visible.starts], girth[shows][visible.starts])


def _combine(parts: Parts, frame: Frame, hull: Array) -> Field:
    grid = grid_axes(hull.min(axis=0), hull.max(axis=0))
    axes = [(axis * frame.scale + centre).astype(np.float32) for axis, centre in zip(grid, frame.centre, strict=True)]
    band = BAND * frame.scale
    values = np.full([len(axis) for axis in axes], band, dtype=np.float32)
    for part in parts:
        box = window(axes, part.hull(), band)
        near = [axis[span] for axis, span in zip(axes, box, strict=True)]
        distance, before = part.distance(near, THINNEST * frame.scale, band), values[box]
        if part.cut:
            np.maximum(before, -distance, out=before)
        elif part.blend:
            # The fillet fades out towards the band's edge, where `before` is no true distance.
            overlap = np.maximum(part.blend - np.abs(before - distance), 0) / part.blend
            fade = (1 - np.maximum(before, distance) / band).clip(0, 0.5)
            before[:] = np.minimum(before, distance) - overlap * overlap * fade * (part.blend / 2)
        else:
            np.minimum(before, distance, out=before)
    values /= frame.scale
    erase_inner_walls(values)
    return Field(values, np.array([axis[0] for axis in grid]))
