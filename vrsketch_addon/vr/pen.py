"""Strokes from the controller, into the session's Grease Pencil object."""

import time

import numpy as np
from bpy.types import Context, Object
from mathutils import Vector

from vrsketch import Sketch

from ..scene.buffers import attribute, transform, write_attribute
from ..scene.drawing import add_strokes, select_only
from ..scene.edits import edited_mesh
from ..scene.pencil import begin_sketch, mirror_of, snap_point
from ..scene.strokes import layer_matrix, read_curves
from ..stubs import pencil_of
from .state import state

# In real metres and seconds.
POINT_SPACING, RADIUS, SMOOTHED_STEP, ERASER_REACH = 0.002, 0.0015, 0.015, 0.03
# No hand is this fast, but a controller that loses tracking is.
JUMP, JUMP_SPEED = 0.25, 10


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
    # Only close points carry tremor. Between far ones, a turn is meant.
    close = np.flatnonzero(np.maximum(steps[:-1], steps[1:]) < SMOOTHED_STEP * state.metre) + 1
    points[close] = (points[close - 1] + 2 * points[close] + points[close + 1]) / 4
    obj = current_sketch(context)
    drawing = add_strokes(context, obj, Sketch(points, np.array([len(points)]), times), RADIUS * state.metre)
    began = attribute(drawing, "init_time", np.zeros(len(drawing.strokes), dtype=np.float32))
    began[-1] = times[0]
    write_attribute(drawing, "init_time", "FLOAT", "CURVE", began)
    return True


def erase_nearest(context: Context, at: Vector) -> bool:
    obj = current_sketch(context)
    layer = pencil_of(obj).layers.active
    frame = layer and layer.current_frame()
    if not (frame and len(frame.drawing.strokes)):
        return False
    sketch = read_curves(frame.drawing, frame.drawing.curve_offsets)[0]
    reach = ERASER_REACH * state.metre
    sketch = sketch.moved(transform(sketch.points, layer_matrix(obj.matrix_world, layer))).resample(reach / 4)
    spots = [at]
    if mirror_of(obj):
        local = obj.matrix_world.inverted_safe() @ at
        spots.append(obj.matrix_world @ Vector((-local.x, local.y, local.z)))
    distance = np.linalg.norm(sketch.points - np.array(spots)[:, None], axis=2).min(axis=0)
    if distance.min() > reach:
        return False
    frame.drawing.remove_strokes(indices=[int(sketch.owners[distance.argmin()])])
    obj.data.update_tag()
    return True
