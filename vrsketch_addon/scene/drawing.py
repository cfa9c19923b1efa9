"""Making sketch objects, and adding strokes to them."""

from collections import defaultdict
from typing import Any

import bpy
import numpy as np
from bpy.types import Context, Object
from mathutils import Vector

from vrsketch import Sketch
from vrsketch.geometry.sketch import SLIDERS

from ..properties import INK_NAME, leave_sketch
from ..roles import ROLES, add_layer
from ..stubs import curve_of, pencil_of
from .buffers import attribute, transform, write_attribute
from .inks import FIRST_TO_LAST, paint
from .results import link_object
from .strokes import layer_matrix

INK = (*ROLES["shape"].color, 1)
# The radius of strokes that have none, as a share of the sketch's size.
PEN = 1 / 300


def new_pencil(context: Context, name: str) -> Object:
    """A Grease Pencil object without layers, which stays visible through the shape."""
    pencils: Any = bpy.data.grease_pencils if bpy.app.version >= (5, 0) else bpy.data.grease_pencils_v3
    obj = bpy.data.objects.new(name, pencils.new(name))
    pencil_of(obj).stroke_depth_order, obj.show_in_front, obj.use_grease_pencil_lights = "3D", True, False
    material: Any = bpy.data.materials.get(INK_NAME)
    if not (material and material.grease_pencil):
        material = bpy.data.materials.new(INK_NAME)
        bpy.data.materials.create_gpencil_data(material)
        material.grease_pencil.color = INK
    pencil_of(obj).materials.append(material)
    link_object(context, obj)
    return obj


def add_strokes(context: Context, obj: Object, sketch: Sketch, radius: float) -> Any:
    """Append world-space strokes to the active layer's drawing, and return that. `radius` is the default."""
    layer = pencil_of(obj).layers.active or add_layer(context, obj, "shape")
    drawing = (layer.current_frame() or layer.frames.new(context.scene.frame_current)).drawing
    matrix, count = layer_matrix(obj.matrix_world, layer), len(sketch.points)
    drawing.add_strokes(sketch.counts.tolist())
    total = len(drawing.attributes["position"].data)

    def append(name: str, default: Any, values: Any) -> None:
        column = attribute(drawing, name, np.full((total, *np.shape(default)), default, dtype=np.float32))
        column[-count:] = values
        write_attribute(drawing, name, "FLOAT_VECTOR" if np.ndim(default) else "FLOAT", "POINT", column)

    append("position", (0, 0, 0), transform(sketch.points, matrix.inverted_safe()))
    append("radius", 0.01, (radius if sketch.radii is None else sketch.radii) / matrix.median_scale)
    append("opacity", 1, 1)
    if sketch.times is not None:
        append("delta_time", 0, sketch.times - sketch.times[sketch.starts][sketch.owners])
    paint(drawing, sketch)
    drawing.tag_positions_changed()
    pencil_of(obj).update_tag()
    return drawing


def add_sketch(context: Context, name: str, sketch: Sketch, as_curves: bool = False) -> Object:
    """A new object for a world-space sketch, with its origin at the sketch's pivot or else below its middle."""
    leave_sketch(context.scene)
    low, high = sketch.points.min(axis=0), sketch.points.max(axis=0)
    obj = bpy.data.objects.new(name, bpy.data.curves.new(name, "CURVE")) if as_curves else new_pencil(context, name)
    pivots = np.zeros((0, 3)) if sketch.pivots is None else sketch.pivots[sketch.is_exact]
    obj.matrix_world.translation = pivots[0] if len(pivots) else (*(low + high)[:2] / 2, low[2])
    if not as_curves:
        _add_layers(context, obj, sketch, PEN * (high - low).max())
        return obj
    curve_of(obj).dimensions, obj.show_in_front = "3D", True
    for stroke in sketch.moved(transform(sketch.points, obj.matrix_world.inverted())).strokes:
        points = curve_of(obj).splines.new("POLY").points
        points.add(len(stroke) - 1)
        points.foreach_set("co", np.c_[stroke, np.ones(len(stroke))].astype(np.float32).ravel())
    link_object(context, obj)
    return obj


def _add_layers(context: Context, obj: Object, sketch: Sketch, radius: float) -> None:
    """Strokes share a layer if they agree in all that a layer holds."""
    values, groups = sketch.per_stroke, defaultdict(list)
    for index in range(len(sketch)):
        role = str(values["roles"][index] or "shape") if "roles" in values else "shape"
        sliders = tuple((key, float(values[name][index])) for name, key in SLIDERS.items() if name in values)
        pivot = tuple(values["pivots"][index]) if "pivots" in values else (0, 0, 0)
        groups[
            str(values["layers"][index]) if "layers" in values else "",
            role,
            sliders,
            pivot if role == "revolve" else None,
        ].append(index)
    for (name, role, sliders, pivot), strokes in groups.items():
        layer = add_layer(context, obj, role, dict(sliders))
        layer.name = name or layer.name
        if pivot:
            layer.translation = Vector(pivot) - obj.matrix_world.translation
        add_strokes(context, obj, sketch.take(np.array(strokes)), radius)


def color_by_order(obj: Object) -> None:
    """Paint the current frame's strokes from purple, for the first, to yellow."""
    frames = (layer.current_frame() for layer in pencil_of(obj).layers if not layer.hide)
    drawings = [frame.drawing for frame in frames if frame and len(frame.drawing.strokes)]
    stops = np.linspace(0, max(sum(len(drawing.strokes) for drawing in drawings) - 1, 1), len(FIRST_TO_LAST))
    first = 0
    for drawing in drawings:
        counts = np.diff([offset.value for offset in drawing.curve_offsets])
        order = first + np.repeat(np.arange(len(counts)), counts)
        colors = np.stack([np.interp(order, stops, channel) for channel in FIRST_TO_LAST.T], axis=1)
        write_attribute(drawing, "vertex_color", "FLOAT_COLOR", "POINT", colors)
        first += len(counts)
    pencil_of(obj).update_tag()


def select_only(context: Context, objects: list[Object]) -> None:
    if context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    for obj in list(context.view_layer.objects.selected):
        obj.select_set(False)
    for obj in objects:
        obj.select_set(True)
        context.view_layer.objects.active = obj
