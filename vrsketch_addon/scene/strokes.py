"""The strokes of objects and annotations, in drawing order and world space, as the user sees them."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import bmesh
import bpy
import numpy as np
from bpy.types import Context, Curve, NodeTree, Object
from mathutils import Matrix

from vrsketch.geometry.arrays import Array
from vrsketch.geometry.chains import chain_edges
from vrsketch.geometry.colors import to_hex, to_srgb
from vrsketch.geometry.sketch import ROLES, SLIDERS, Sketch

from ..roles import role_of, sliders_of
from ..stubs import curve_of, mesh_of, pencil_of, untyped
from .buffers import attribute, read, transform
from .inks import with_inks, without_plain_ink
from .mirrors import distinct_strokes
from .nodes import curves_to_edges, without_surfaces
from .shown import is_procedural, shown_by, surfaces_of
from .temporary import evaluated, in_sight, temporary, world_matrix

# The values of Blender's `curve_type` attribute.
CATMULL_ROM, POLY, BEZIER, NURBS = range(4)
# Objects of these types are made of lines, whatever is built on them.
LINE_TYPES = ("GREASEPENCIL", "CURVE", "CURVES", "FONT")
# These turn lines into faces, so strokes are read without them.
SURFACE_MODIFIERS = ("SKIN", "SCREW")


@dataclass(frozen=True)
class Layer:
    """A Grease Pencil or annotation layer, or, with no name, a whole object of another type.

    The sketch is in world space, and `matrix` is its object's. `selected` has one value a stroke.
    """

    name: str
    sketch: Sketch
    selected: Array
    # The stubs take a `Matrix` in a class for a descriptor.
    matrix: Any = field(default_factory=Matrix)

    def take(self, strokes: Array) -> "Layer":
        return replace(self, sketch=self.sketch.take(strokes), selected=self.selected[strokes])


def is_sketch(context: Context, obj: Object) -> bool:
    if obj.type in LINE_TYPES or (_is_wire(obj) and not is_procedural(obj)):
        return True
    return is_procedural(obj) and any(len(layer.sketch) for layer in read_object(context, obj))


def is_solid(context: Context, obj: Object) -> bool:
    """Whether it shows faces that are more than a skin around its strokes."""
    if obj.type == "FONT":
        return bool(curve_of(obj).extrude or curve_of(obj).bevel_depth or obj.modifiers)
    if obj.instance_type == "COLLECTION":
        return any(is_solid(context, member) for member in _members(obj))
    if obj.type in LINE_TYPES and not is_procedural(obj):
        return False
    with _lines_only(context, obj) as lines:
        return any(surfaces_of(context, lines))


def read_object(context: Context, obj: Object) -> list[Layer]:
    if obj.instance_type == "COLLECTION":
        return _collection_instance(context, obj)
    with _lines_only(context, obj) as lines:
        layers = _shown_lines(context, lines) if is_procedural(obj) else _own_lines(context, lines, obj)
    if is_procedural(obj) and obj.type in LINE_TYPES and not any(len(layer.sketch) for layer in layers):
        # The nodes make faces in some way of their own, which leaves the lines as they were drawn.
        with _lines_only(context, obj, nodes=False) as lines:
            layers = _own_lines(context, lines, obj)
    if any(modifier.type.endswith("MIRROR") or modifier.type == "NODES" for modifier in obj.modifiers):
        layers = [layer.take(distinct_strokes(layer.sketch)) for layer in layers]
    return _labelled(layers, obj)


def _labelled(layers: list[Layer], obj: Object) -> list[Layer]:
    """An object without layers is one itself, and has its own material."""
    sketches, material = without_plain_ink([layer.sketch for layer in layers]), obj.active_material
    labels = {}
    if material and not material.grease_pencil:
        labels = {"materials": material.name, "colors": to_hex(to_srgb(np.array([material.diffuse_color[:3]])))[0]}
    for at, (layer, sketch) in enumerate(zip(layers, sketches, strict=True)):
        texts = labels | {"layers": layer.name or obj.name}
        sketches[at] = replace(sketch, **{name: np.full(len(sketch), text) for name, text in texts.items()})
    return [replace(layer, sketch=sketch) for layer, sketch in zip(layers, sketches, strict=True)]


def read_annotations(context: Context) -> list[Layer]:
    scene = untyped(context.scene)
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
    lengths = {name: getattr(sketch, name) for name in ("radii", "thicknesses", "spreads")}
    scaled = {name: values * matrix.median_scale for name, values in lengths.items() if values is not None}
    return replace(sketch.placed(lambda points: transform(points, matrix)), **scaled)


def _is_wire(obj: Object) -> bool:
    if obj.type != "MESH":
        return False
    return not (bmesh.from_edit_mesh(mesh_of(obj)).faces if obj.mode == "EDIT" else mesh_of(obj).polygons)


def _members(obj: Object) -> list[Object]:
    members = obj.instance_collection.all_objects if obj.instance_collection else ()
    return [member for member in members if not member.hide_viewport]


def _collection_instance(context: Context, obj: Object) -> list[Layer]:
    members, matrix = [member for member in _members(obj) if is_sketch(context, member)], world_matrix(context, obj)
    layers = [layer for member in members for layer in read_object(context, member)]
    if not layers:
        return []
    sketch = Sketch.join([layer.sketch for layer in layers])
    placed = _placed(sketch, matrix @ Matrix.Translation(-obj.instance_collection.instance_offset))
    return [Layer("", placed, np.ones(len(sketch), dtype=bool), matrix)]


def _own_lines(context: Context, obj: Object, original: Object) -> list[Layer]:
    """For an object that shows nothing but its own data. `obj` may be a stand-in for `original`."""
    shown = evaluated(context, obj)
    matrix = shown.matrix_world.copy()
    if obj.type == "GREASEPENCIL":
        return list(_pencil_layers(shown.data, matrix, [slot.material for slot in shown.material_slots]))
    sketch, selected = _lines_of(shown)
    if obj.type in ("CURVE", "FONT"):
        sketch, selected = _as_legacy_curve(curve_of(original), curve_of(obj), sketch)
    return [Layer("", _placed(sketch, matrix), selected, matrix)]


def _shown_lines(context: Context, obj: Object) -> list[Layer]:
    """The lines among all that the object's nodes and instances show."""
    matrix = world_matrix(context, obj)
    layers: list[Layer] = []
    # Blender lists an instanced old-style curve as itself and again as what it evaluates to, which may be faces.
    curves: dict[Object, list[Matrix]] = defaultdict(list)
    unplaced: dict[int, tuple[Sketch, Array]] = {}
    has_node_curves = False
    for item in shown_by(context, obj):
        source = item.object.original
        if source != obj and source.type in ("CURVE", "FONT"):
            curves[source] += [item.matrix] if isinstance(item.data, Curve) else []
        elif hasattr(item.data, "layer_groups"):
            layers += _pencil_layers(item.data, item.matrix, list(item.data.materials))
        elif isinstance(item.data, Curve):
            has_node_curves = True
        elif isinstance(item.data, bpy.types.Curves | bpy.types.Mesh):
            if (key := item.data.as_pointer()) not in unplaced:
                unplaced[key] = _lines_of(item.object)
            layers.append(Layer("", _placed(unplaced[key][0], item.matrix), unplaced[key][1]))
    if has_node_curves:
        # These include the instanced objects' curves.
        layers += _node_curves(context, obj)
        curves.clear()
    for source, places in curves.items():
        for layer in read_object(context, source):
            moves = (place @ layer.matrix.inverted_safe() for place in places)
            layers += [replace(layer, sketch=_placed(layer.sketch, move)) for move in moves]
    # Only a Grease Pencil object's own layers are layers to the user.
    names = {layer.name for layer in pencil_of(obj).layers} if obj.type == "GREASEPENCIL" else set()
    return [replace(layer, name=layer.name if layer.name in names else "", matrix=matrix) for layer in layers]


def _node_curves(context: Context, obj: Object) -> list[Layer]:
    copy, tree = obj.copy(), curves_to_edges()
    untyped(copy.modifiers.new(tree.name, "NODES")).node_group = tree
    try:
        with temporary(copy, context):
            meshes = (item for item in shown_by(context, copy) if isinstance(item.data, bpy.types.Mesh))
            lines = [(*_loose_edges(item.data), item.matrix) for item in meshes]
    finally:
        bpy.data.node_groups.remove(tree)
    return [Layer("", _placed(sketch, matrix), np.ones_like(selected)) for sketch, selected, matrix in lines]


def _pencil_layers(data: Any, matrix: Matrix, materials: list[Any]) -> Iterator[Layer]:
    hidden = [index for index, m in enumerate(materials) if m and m.grease_pencil and m.grease_pencil.hide]
    for layer in data.layers:
        frame = layer.current_frame()
        if not (_is_visible(layer) and layer.opacity and frame and frame.drawing and len(frame.drawing.strokes)):
            continue
        sketch, selected = read_curves(frame.drawing, frame.drawing.curve_offsets)
        material = attribute(frame.drawing, "material_index", np.zeros(len(sketch), dtype=np.int32))
        shown, sketch = np.flatnonzero(~np.isin(material, hidden)), _with_role(sketch, data, layer)
        sketch = with_inks(sketch, frame.drawing, materials, material)
        yield Layer(layer.name, _placed(sketch, layer_matrix(matrix, layer)), selected, matrix).take(shown)


def _with_role(sketch: Sketch, data: Any, layer: Any) -> Sketch:
    """In the layer's coordinates, whose origin is the pivot."""
    role, sliders = role_of(data, layer), sliders_of(data, layer)
    if role == "shape":
        return sketch
    values = {name: np.full(len(sketch), sliders[SLIDERS[name]]) for name in ROLES[role]}
    return replace(sketch, roles=np.full(len(sketch), role), pivots=np.zeros((len(sketch), 3)), **values)


def layer_matrix(object_matrix: Matrix, layer: Any) -> Matrix:
    """From a Grease Pencil layer's coordinates to the world's."""
    if layer.parent is None:
        return object_matrix @ layer.matrix_local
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
        curve_of(obj).dimensions = "3D"
        for stroke in strokes:
            span = slice(sketch.starts[stroke], sketch.ends[stroke] + 1)
            at, (left, right) = points[span], (handle[span] for handle in handles)
            spline = curve_of(obj).splines.new("NURBS" if kinds[stroke] == NURBS else "BEZIER")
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
        found = _lines_of(obj)[0]
    if len(found) != len(strokes):
        # Blender draws nothing for a NURBS with too few points for its order, which leaves its control points.
        return sketch.take(strokes)
    assert sketch.radii is not None
    return replace(found, radii=(np.bincount(sketch.owners, sketch.radii) / sketch.counts)[strokes][found.owners])


def _as_legacy_curve(original: Curve, current: Curve, lines: Sketch) -> tuple[Sketch, Array]:
    """Add what the lines of an old-style curve or a text lack. `current` has the edits in progress."""
    if isinstance(original, bpy.types.TextCurve) and original.extrude:
        lines = Sketch.join([lines.moved(lines.points + (0, 0, side * original.extrude)) for side in (1, -1)])
    chosen = [
        any(point.select for point in spline.points) or any(p.select_control_point for p in spline.bezier_points)
        for spline in current.splines
        if len(spline.points) + len(spline.bezier_points) > 1
    ]
    # Mirror and Array repeat the splines in their order.
    selected = np.resize(np.array(chosen, bool), len(lines))
    return replace(lines, radii=np.full(len(lines.points), original.bevel_depth)), selected


@contextmanager
def _lines_only(context: Context, obj: Object, nodes: bool = True) -> Iterator[Object]:
    """The object, or a stand-in for it with the edits in progress and without what turns its lines into faces."""
    is_legacy = obj.type in ("CURVE", "FONT") or _is_wire(obj)
    if not (is_legacy or (obj.type in LINE_TYPES and is_procedural(obj))) or _has_instanced_children(obj):
        with in_sight(context, obj) as shown:
            yield shown
        return
    obj.update_from_editmode()
    copy, trees = obj.copy(), dict[NodeTree, NodeTree]()
    if is_legacy:
        copy.data = obj.data.copy()
    if isinstance(curve := copy.data, Curve):
        curve.dimensions, curve.bevel_object, curve.bevel_depth, curve.extrude = "3D", None, 0, 0
        if obj.type == "FONT":
            untyped(curve).dimensions, untyped(curve).fill_mode = "2D", "NONE"
    for modifier in copy.modifiers:
        modifier.show_viewport &= modifier.type not in SURFACE_MODIFIERS and (nodes or modifier.type != "NODES")
        if isinstance(modifier, bpy.types.NodesModifier) and modifier.node_group:
            modifier.node_group = without_surfaces(modifier.node_group, trees)
    try:
        with temporary(copy, context):
            yield copy
    finally:
        bpy.data.batch_remove(list(trees.values()))


def _has_instanced_children(obj: Object) -> bool:
    """A stand-in would lack them."""
    return obj.instance_type in ("VERTS", "FACES")


def _lines_of(obj: Object) -> tuple[Sketch, Array]:
    """Hair curves, or the loose edges of anything that Blender can turn into a mesh."""
    if isinstance(obj.data, bpy.types.Curves):
        return read_curves(obj.data, obj.data.curve_offset_data)
    if isinstance(obj.data, bpy.types.Mesh):
        return _loose_edges(obj.data)
    try:
        return _loose_edges(obj.to_mesh())
    finally:
        obj.to_mesh_clear()


def _loose_edges(mesh: bpy.types.Mesh | None) -> tuple[Sketch, Array]:
    if mesh is None or not mesh.edges:
        return Sketch.join([]), np.zeros(0, dtype=bool)
    loose = read(mesh.edges, "is_loose", bool)
    # Chaining the vertices' numbers, in place of their positions, tells which vertex each point is.
    numbers = np.arange(len(mesh.vertices)).repeat(3).reshape(-1, 3)
    chained = chain_edges(numbers, read(mesh.edges, "vertices", np.int32, 2)[loose])
    vertex = chained.points[:, 0].astype(np.int64)
    picked = np.bincount(chained.owners, read(mesh.vertices, "select", bool)[vertex], len(chained))
    return chained.moved(read(mesh.vertices, "co", np.float32, 3)[vertex].astype(np.float64)), picked > 1
