"""Strokes from the controller, into the session's Grease Pencil object."""

import time

import numpy as np
from bpy.types import Context, Object
from mathutils import Vector

from vrsketch import Sketch

from ..roles import active_role, start_layer
from ..scene.buffers import attribute, transform, write_attribute
from ..scene.drawing import add_strokes, select_only
from ..scene.edits import edited_mesh
from ..scene.pencil import begin_sketch, mirror_of, snap_point
from ..scene.strokes import layer_matrix, read_curves
from ..stubs import pencil_of, untyped
from .state import state

# Lengths here are real metres. A hand that is held still trembles by less than this.
POINT_SPACING = 0.002
# Shorter steps between points carry tremor. Between longer ones, a turn is meant.
SMOOTHED_STEP = 0.015
# About as well as a hand finds a line in the air.
ERASER_REACH = 0.03
# No hand moves this far between two frames, or this many metres a second, but a controller that loses tracking does.
JUMP = 0.25
JUMP_SPEED = 10
# What a thickness starts from: about a finger's.
FIRST_THICKNESS = 0.015
# Thicker and Thinner multiply and divide by this.
THICKER = 1.5


def current_sketch(context: Context) -> Object:
    """The session's sketch, selected, or a new one if it has been deleted or undone."""
    found = next((obj for obj in context.view_layer.objects if obj.session_uid == state.sketch), None)
    obj = found or begin_sketch(context)
    state.sketch = obj.session_uid
    # A mesh that is selected along with the sketch is the one that its strokes edit.
    kept = [edited] if (edited := edited_mesh(context)) and obj.select_get() else []
    if context.view_layer.objects.active != obj or set(context.view_layer.objects.selected) != {obj, *kept}:
        select_only(context, [obj])
        for mesh in kept:
            mesh.select_set(True)
    return obj


def pen_radius(obj: Object) -> float:
    """In the world's units. A tube's stroke is as thick as the tube."""
    thickness = untyped(obj).vrsketch_layer.thickness if active_role(obj) == "tube" else 0
    return thickness * obj.matrix_world.median_scale / 2 or state.pen * state.metre


def choose_role(context: Context, obj: Object, role: str) -> None:
    start_layer(context, obj, role)
    untyped(obj).vrsketch_layer.thickness = _first_thickness(obj) if role == "tube" else 0


def scale_thickness(context: Context, obj: Object, factor: float) -> None:
    """For lines and tubes, that of the next ones. For other roles, that of the layer."""
    role, layer = active_role(obj), untyped(obj).vrsketch_layer
    if role in (None, "shape", "revolve"):
        state.pen *= factor
        return
    thickness = (layer.thickness or _first_thickness(obj)) * factor
    if role == "tube":
        start_layer(context, obj, role)
    layer.thickness = thickness


def _first_thickness(obj: Object) -> float:
    return FIRST_THICKNESS * state.metre / obj.matrix_world.median_scale


def extend_stroke(context: Context, at: Vector) -> None:
    now, at = time.monotonic(), snap_point(context, at)
    if state.stroke:
        step = (at - state.stroke[-1]).length / state.metre
        if not POINT_SPACING < step < max(JUMP, JUMP_SPEED * (now - state.times[-1])):
            return
    state.stroke.append(at)
    state.times.append(now)


def finish_stroke(context: Context) -> bool:
    """Store the stroke in progress. Returns whether there was one."""
    points, times = np.array(state.stroke), np.array(state.times)
    state.stroke, state.times = [], []
    if len(points) < 2:
        return False
    steps = np.linalg.norm(np.diff(points, axis=0), axis=1)
    close = np.flatnonzero(np.maximum(steps[:-1], steps[1:]) < SMOOTHED_STEP * state.metre) + 1
    points[close] = (points[close - 1] + 2 * points[close] + points[close + 1]) / 4
    obj = current_sketch(context)
    drawing = add_strokes(context, obj, Sketch(points, np.array([len(points)]), times), pen_radius(obj))
    began = attribute(drawing, "init_time", np.zeros(len(drawing.strokes), dtype=np.float32))
    began[-1] = times[0]
    write_attribute(drawing, "init_time", "FLOAT", "CURVE", began)
    return True


def erase_nearest(context: Context, at: Vector) -> bool:
    obj, reach, spots = current_sketch(context), ERASER_REACH * state.metre, [at]
    if mirror_of(obj):
        local = obj.matrix_world.inverted_safe() @ at
        spots.append(obj.matrix_world @ Vector((-local.x, local.y, local.z)))
    found = []
    for layer in pencil_of(obj).layers:
        frame = layer.current_frame()
        if frame and len(frame.drawing.strokes) and not (layer.hide or layer.lock):
            sketch = read_curves(frame.drawing, frame.drawing.curve_offsets)[0]
            sketch = sketch.moved(transform(sketch.points, layer_matrix(obj.matrix_world, layer))).resample(reach / 4)
            distances = np.linalg.norm(sketch.points - np.array(spots)[:, None], axis=2).min(axis=0)
            found.append((distances.min(), frame.drawing, int(sketch.owners[distances.argmin()])))
    distance, drawing, stroke = min(found, key=lambda each: each[0], default=(np.inf, None, 0))
    if distance > reach:
        return False
    drawing.remove_strokes(indices=[stroke])
    pencil_of(obj).update_tag()
    return True
