"""The materials and colours that strokes are drawn with, which their shape takes on."""

from dataclasses import replace
from typing import Any

import numpy as np

from vrsketch.geometry.arrays import Array
from vrsketch.geometry.colors import from_hex, to_hex, to_linear, to_srgb
from vrsketch.geometry.sketch import Sketch

from ..properties import INK_NAME
from ..roles import ROLES
from .buffers import read, write_attribute

# Color by Order paints with these, and they say nothing about the shape.
FIRST_TO_LAST = np.array([(0.25, 0.02, 0.5, 1), (0.02, 0.25, 0.6, 1), (0.03, 0.6, 0.2, 1), (0.95, 0.8, 0.02, 1)])
# In linear light: a darker ink is black.
BLACK = 0.02


def with_inks(sketch: Sketch, drawing: Any, materials: list[Any], slots: Array) -> Sketch:
    """`slots` has an index into `materials` for each stroke. Paint goes before a material's colour."""
    inks = [own if own and own.grease_pencil and not own.name.startswith(INK_NAME) else None for own in materials]
    slots, inks = slots.clip(0, len(inks)), [*inks, None]
    names = np.array([ink.name if ink else "" for ink in inks])[slots]
    colors = np.array([ink.grease_pencil.color[:3] if ink else (0, 0, 0) for ink in inks], float)[slots]
    painted = _stroke_paint(drawing)
    is_painted = (painted[:, 3] > 0) & ~_shows_order(painted) & ~_shows_role(painted)
    share = np.where(names == "", 1, painted[:, 3])[:, None] * is_painted[:, None]
    texts = np.where(is_painted | (names != ""), to_hex(to_srgb(colors + share * (painted[:, :3] - colors))), "")
    return replace(sketch, materials=names, colors=texts)


def without_plain_ink(sketches: list[Sketch]) -> list[Sketch]:
    """Black is what a pencil draws with unless it is told otherwise. It is a colour only beside other colours."""
    used = {color for sketch in sketches for color in sketch.labels.get("colors", ()) if color}
    darkest = to_hex(to_srgb(np.full((1, 3), BLACK)))[0][1:3]
    if any(max(color[1:3], color[3:5], color[5:]) > darkest for color in used):
        return sketches
    return [replace(sketch, materials=None, colors=None) for sketch in sketches]


def paint(drawing: Any, sketch: Sketch) -> None:
    """Give the drawing's last strokes the colours of the sketch that they were made from."""
    if sketch.colors is None or not (has_color := sketch.colors != "").any():
        return
    own = np.zeros((len(sketch), 4))
    own[has_color] = np.c_[to_linear(from_hex(sketch.colors[has_color]) / 255), np.ones(has_color.sum())]
    colors = _point_paint(drawing)
    colors[-len(sketch.points) :] = own[sketch.owners]
    write_attribute(drawing, "vertex_color", "FLOAT_COLOR", "POINT", colors)


def _stroke_paint(drawing: Any) -> Array:
    """The colour and the strength of each stroke's paint, at its middle."""
    offsets = read(drawing.curve_offsets, "value", np.int32)
    return np.asarray(_point_paint(drawing)[(offsets[:-1] + offsets[1:] - 1) // 2])


def _point_paint(drawing: Any) -> Array:
    found = drawing.attributes.get("vertex_color")
    if found is None or not len(found.data):
        return np.zeros((len(drawing.attributes["position"].data), 4), np.float32)
    return read(found.data, "color", np.float32, 4)


def _shows_role(colors: Array) -> Array:
    """Blender evaluates a layer's tint, which shows its role, as paint."""
    tints = np.array([role.color for role in ROLES.values()])
    return np.asarray(np.isclose(colors[:, None, :3], tints, atol=1e-4).all(axis=2).any(axis=1))


def _shows_order(colors: Array) -> Array:
    ramp = np.stack([np.interp(colors[:, 1], FIRST_TO_LAST[:, 1], channel) for channel in FIRST_TO_LAST.T], axis=1)
    return np.asarray(np.isclose(colors, ramp, atol=1e-4).all(axis=1))
