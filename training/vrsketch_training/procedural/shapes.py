"""Turns a family's parts into one distance field, with the curves that lie on it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from vrsketch.geometry.arrays import Array
from vrsketch.geometry.frame import Frame
from vrsketch.geometry.sketch import Sketch

from ..field import BAND, THINNEST, Field, erase_inner_walls, grid_axes
from . import abstract, creatures, cutouts, furniture, hardware, household, joinery, seats, vehicles
from .dice import Dice
from .kit import Parts
from .parts import Part, Role, window

CURVE_SPACING = 0.03

# Each family, and its share of the training data.
FAMILIES: dict[Callable[[Dice], Parts], float] = {
    furniture.chair: 17,
    seats.shell_chair: 4,
    seats.tub_chair: 2,
    seats.sling_chair: 2.5,
    seats.medallion_chair: 1.5,
    furniture.rack: 3,
    furniture.sofa: 8,
    furniture.table: 13,
    furniture.cabinet: 12,
    furniture.bed: 4,
    joinery.joinery: 8,
    vehicles.airplane: 9,
    vehicles.car: 3,
    vehicles.cart: 3,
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
    abstract.group: 1.5,
    creatures.steed: 3.5,
    cutouts.letters: 2,
    cutouts.board: 5,
    cutouts.face: 3,
    hardware.wires: 4,
    hardware.bored_block: 3,
    hardware.column: 1.2,
    hardware.mug: 3,
    hardware.blade: 2.5,
    hardware.spoked_wheel: 0.5,
    seats.stick_furniture: 4,
}
# Wings and fins are known by their outline, so people often draw nothing else on them.
WINGED = (vehicles.airplane, vehicles.fish)
# One view says how deep these are.
ROUNDED = (
    *(creatures.animal, creatures.person, creatures.plant, creatures.steed, vehicles.fish, vehicles.car),
    *(household.vessel, household.lamp, abstract.organic, hardware.mug, hardware.blade, hardware.wires),
)
# The share of shapes that lack their legs or some of them. They teach that a finished sketch gets no invented part.
LAME_SHARE = 0.1


@dataclass(frozen=True)
class Shape:
    """`roles` and `girths` have one value a curve. The girth is that of the curve's part."""

    field: Field
    curves: Sketch
    roles: Array
    girths: Array
    # What the shape was built from, and the frame that takes those parts to the field.
    parts: Sequence[Part] = ()
    frame: Frame | None = None
    is_winged: bool = False
    is_rounded: bool = False
    is_lame: bool = False

    @property
    def face_axis(self) -> int | None:
        """The axis along which a cut-out is drawn."""
        return next((int(part.basis[2].argmax()) for part in self.parts if isinstance(part, cutouts.Cutout)), None)


def random_shape(dice: Dice) -> Shape:
    (family,) = dice.choices(list(FAMILIES), list(FAMILIES.values()))
    whole = family(dice)
    parts = _without_legs(whole, dice) if dice.chance(LAME_SHARE) else whole
    traits = {"is_winged": family in WINGED, "is_rounded": family in ROUNDED, "is_lame": len(parts) < len(whole)}
    return replace(build_shape(parts, dice), **traits)  # type: ignore[arg-type]


def _without_legs(parts: Parts, dice: Dice) -> Parts:
    """Without the parts that reach into the lowest quarter: all of them, those on one side, or some at random."""
    hulls = [part.hull() for part in parts]
    frame, axis, side = Frame.around(np.concatenate(hulls)), dice.randrange(2), dice.pick(-1, 0, 1)
    hulls = [frame.to_model(hull) for hull in hulls]
    floor = min(hull[:, 2].min() for hull in hulls)
    is_leg = [hull[:, 2].min() < floor / 2 and (not side or (hull[:, axis] * side).min() > 0) for hull in hulls]
    luck = 0 if side else dice.pick(0, 0.5)
    kept = [part for part, leg in zip(parts, is_leg, strict=True) if not leg or dice.chance(luck)]
    return kept if kept and not any(part.cut for part in kept) else parts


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
    return Shape(field, visible, role[shows][visible.starts], girth[shows][visible.starts], parts, frame)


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
