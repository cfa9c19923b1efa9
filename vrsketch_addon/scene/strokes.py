"""The strokes of objects and annotations, in drawing order and world space, as the user sees them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, cast

import bmesh
import bpy
import numpy as np
from bpy.types import Context, Object
from mathutils import Matrix

from vrsketch.geometry.arrays import Array
from vrsketch.geometry.chains import chain_edges
from vrsketch.geometry.sketch import Sketch

from .buffers import attribute, read, transform
from .temporary import temporary

CATMULL_ROM, POLY, BEZIER, NURBS = range(4)


@dataclass(frozen=True)
class Layer:
    """A Grease Pencil or annotation layer, or a whole object of another type. `selected` has one value a stroke."""

    name: str
    sketch: Sketch
    selected: Array


def is_sketch(obj: Object) -> bool:
    if obj.type != "MESH":
        return obj.type in ("GREASEPENCIL", "CURVE", "CURVES")
    if obj.mode == "EDIT":
        return not bmesh.from_edit_mesh(cast(bpy.types.Mesh, obj.data)).faces
    return not obj.data.polygons


def read_object(context: Context, obj: Object) -> list[Layer]:
    if obj.type == "GREASEPENCIL":
        return list(_pencil_layers(obj.evaluated_get(context.evaluated_depsgraph_get())))
    if obj.type == "CURVES":
        evaluated = obj.evaluated_get(context.evaluated_depsgraph_get())
        sketch, selected = read_curves(evaluated.data, evaluated.data.curve_offset_data)
    elif obj.type == "CURVE":
        sketch, selected = _legacy_curve(context, obj)
    else:
        sketch, selected = _wire_mesh(context, obj)
    return [Layer(obj.name, _placed(sketch, obj.matrix_world), selected)]


def read_annotations(context: Context) -> list[Layer]:
    scene = context.scene
    notes = scene.annotation if bpy.app.version >= (5, 0) else scene.grease_pencil
    layers = []
    for layer in notes.layers if notes else ():
        frames = [frame for frame in layer.frames if frame.frame_number <= scene.frame_current]
        if frames and not layer.annotation_hide and not layer.is_ruler:
            strokes = max(frames, key=lambda frame: frame.frame_number).strokes
            # Annotations that stick to the screen have no place in the scene.
            placed = (stroke for stroke in strokes if getattr(stroke, "display_mode", "3DSPACE") == "3DSPACE")
            sketch = Sketch.from_strokes(read(stroke.points, "co", np.float32, 3) for stroke in placed)
            layers.append(Layer(layer.info, sketch, np.ones(len(sketch), dtype=bool)))
    return layers


def _placed(sketch: Sketch, matrix: Matrix) -> Sketch:
    radii = None if sketch.radii is None else sketch.radii * matrix.median_scale
    return replace(sketch, points=transform(sketch.points, matrix), radii=radii)


def _pencil_layers(obj: Object) -> Iterator[Layer]:
    materials = [slot.material for slot in obj.material_slots]
    hidden = [index for index, m in enumerate(materials) if m and m.grease_pencil and m.grease_pencil.hide]
    for layer in obj.data.layers:
        frame = layer.current_frame()
        if not (_is_visible(layer) and layer.opacity and frame and frame.drawing and len(frame.drawing.strokes)):
            continue
        sketch, selected = read_curves(frame.drawing, frame.drawing.curve_offsets)
        material = attribute(frame.drawing, "material_index", np.zeros(len(sketch), dtype=np.int32))
        shown = np.flatnonzero(~np.isin(material, hidden))
        yield Layer(layer.name, _placed(sketch.take(shown), layer_matrix(obj, layer)), selected[shown])


def layer_matrix(obj: Object, layer: Any) -> Matrix:
    """From a Grease Pencil layer's coordinates to the world's."""
    if layer.parent is None:
        return obj.matrix_world @ layer.matrix_local
    bone = layer.parent.pose.bones.get(layer.parent_bone) if layer.parent.pose else None
    parent = layer.parent.matrix_world @ bone.matrix if bone else layer.parent.matrix_world
    return parent @ layer.matrix_parent_inverse @ layer.matrix_local


def _is_visible(node: Any) -> bool:
    return node is None or (not node.hide and _is_visible(getattr(node, "parent_group", None)))


def read_curves(geometry: Any, offsets: Any) -> tuple[Sketch, Array]:
    """Grease Pencil drawings and hair curves have the same attributes."""
    counts = np.diff(read(offsets, "value", np.int32)).astype(np.int64)
    points = attribute(geometry, "position", np.zeros((0, 3), dtype=np.float32)).astype(np.float64)
    sketch = Sketch(points, counts, radii=attribute(geometry, "radius", np.full(len(points), 0.01, dtype=np.float32)))
    cyclic = attribute(geometry, "cyclic", np.zeros(len(counts), dtype=bool))
    kinds = attribute(geometry, "curve_type", np.full(len(counts), CATMULL_ROM, dtype=np.int32))
    selection = geometry.attributes.get(".selection")
    selected = np.ones(len(counts), dtype=bool)
    if selection and len(counts):
        selected = read(selection.data, "value", bool if selection.data_type == "BOOLEAN" else np.float32) > 0
        selected = np.logical_or.reduceat(selected, sketch.starts) if selection.domain == "POINT" else selected
    splines = (kinds != POLY) & (counts > 1)
    closed = sketch.close(cyclic)
    if not splines.any():
        return closed, selected
    joined = Sketch.join([closed, _evaluate_splines(geometry, sketch, np.flatnonzero(splines), kinds, cyclic)])
    return joined.take(np.where(splines, len(counts) + np.cumsum(splines) - 1, np.arange(len(counts)))), selected


def _evaluate_splines(geometry: Any, sketch: Sketch, strokes: Array, kinds: Array, cyclic: Array) -> Sketch:
    """Python cannot ask for these splines' points, but it can for those of an old-style curve that copies them."""
    points = sketch.points.astype(np.float32)
    handles = [attribute(geometry, name, points) for name in ("handle_left", "handle_right")]
    weights = attribute(geometry, "nurbs_weight", np.ones(len(points), dtype=np.float32))
    orders = attribute(geometry, "nurbs_order", np.full(len(sketch), 4, dtype=np.int32))
    knots = attribute(geometry, "knots_mode", np.zeros(len(sketch), dtype=np.int32))
    with temporary(bpy.data.objects.new("Splines", bpy.data.curves.new("Splines", "CURVE"))) as obj:
        obj.data.dimensions = "3D"
        for stroke in strokes:
            span = slice(sketch.starts[stroke], sketch.ends[stroke] + 1)
            at, (left, right) = points[span], (handle[span] for handle in handles)
            spline = obj.data.splines.new("NURBS" if kinds[stroke] == NURBS else "BEZIER")
            if kinds[stroke] == NURBS:
                spline.points.add(len(at) - 1)
                spline.points.foreach_set("co", np.c_[at, weights[span]].ravel())
                spline.order_u = min(int(orders[stroke]), len(at))
                spline.use_endpoint_u, spline.use_bezier_u = bool(knots[stroke] & 1), bool(knots[stroke] & 2)
            else:
                if kinds[stroke] == CATMULL_ROM:
                    around = np.pad(at, ((1, 1), (0, 0)), "wrap" if cyclic[stroke] else "edge")
                    left, right = (at + side * (around[2:] - around[:-2]) / 6 for side in (-1, 1))
                spline.bezier_points.add(len(at) - 1)
                for name, values in (("co", at), ("handle_left", left), ("handle_right", right)):
                    spline.bezier_points.foreach_set(name, values.ravel())
            spline.use_cyclic_u = bool(cyclic[stroke])
        evaluated = _loose_edges(obj)[0]
    if len(evaluated) != len(strokes):
        # Blender draws nothing for a NURBS with too few points for its order, which leaves its control points.
        return sketch.take(strokes)
    assert sketch.radii is not None
    return replace(
        evaluated, radii=(np.bincount(sketch.owners, sketch.radii) / sketch.counts)[strokes][evaluated.owners]
    )


def _legacy_curve(context: Context, obj: Object) -> tuple[Sketch, Array]:
    """Read a copy without bevel, extrusion and fill, which would hide the lines, but with the modifiers."""
    with _evaluated_copy(context, obj) as (copy, evaluate):
        curve = copy.data
        radius = curve.bevel_depth
        curve.dimensions, curve.bevel_object, curve.bevel_depth, curve.extrude = "3D", None, 0, 0
        chosen = [
            any(point.select for point in spline.points) or any(p.select_control_point for p in spline.bezier_points)
            for spline in curve.splines
            if len(spline.points) + len(spline.bezier_points) > 1
        ]
        sketch = _loose_edges(evaluate())[0]
    # Mirror and Array repeat the splines in their order.
    return replace(sketch, radii=np.full(len(sketch.points), radius)), np.resize(np.array(chosen, bool), len(sketch))


def _wire_mesh(context: Context, obj: Object) -> tuple[Sketch, Array]:
    with _evaluated_copy(context, obj) as (_, evaluate):
        return _loose_edges(evaluate())


@contextmanager
def _evaluated_copy(context: Context, obj: Object) -> Iterator[tuple[Object, Any]]:
    """A copy with the edits in progress, and without the modifiers that would turn its lines into faces."""
    obj.update_from_editmode()
    copy = obj.copy()
    copy.data = obj.data.copy()
    with temporary(copy, context):
        for modifier in copy.modifiers:
            modifier.show_viewport &= modifier.type not in ("SKIN", "SCREW")
        yield copy, lambda: copy.evaluated_get(context.evaluated_depsgraph_get())


def _loose_edges(obj: Object) -> tuple[Sketch, Array]:
    mesh = obj.to_mesh()
    try:
        if mesh is None or not mesh.edges:
            return Sketch.join([]), np.zeros(0, dtype=bool)
        loose = read(mesh.edges, "is_loose", bool)
        # The vertices' numbers ride along as a coordinate, to find each stroke's selection afterwards.
        numbers = np.arange(len(mesh.vertices)).repeat(3).reshape(-1, 3)
        chained = chain_edges(numbers, read(mesh.edges, "vertices", np.int32, 2)[loose])
        vertex = chained.points[:, 0].astype(np.int64)
        picked = np.bincount(chained.owners, read(mesh.vertices, "select", bool)[vertex], len(chained))
        return chained.moved(read(mesh.vertices, "co", np.float32, 3)[vertex].astype(np.float64)), picked > 1
    finally:
        obj.to_mesh_clear()
