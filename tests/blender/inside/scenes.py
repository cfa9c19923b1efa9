"""Building sketches with Blender's own API, and looking at results."""

import importlib
import time

import bmesh
import bpy
import numpy as np

from first_minute import SKETCHES

PACKAGE = "bl_ext.user_default.vrsketch"
TABLE, BOX = ([np.array(stroke, dtype=float) for stroke in SKETCHES[name]] for name in ("table", "box"))


def module(name):
    return importlib.import_module(f"{PACKAGE}.{name}")


def preferences():
    return bpy.context.preferences.addons[PACKAGE].preferences


def link(obj):
    bpy.context.scene.collection.objects.link(obj)
    obj.select_set(True)
    bpy.context.view_layer.objects.active = obj
    return obj


def draw(drawing, strokes, radius=0.01):
    for stroke in strokes:
        drawing.add_strokes([len(stroke)])
        for point, position in zip(drawing.strokes[-1].points, stroke, strict=True):
            point.position, point.radius, point.opacity = position, radius, 1


def add_layer(obj, name, strokes, frame=1, radius=0.01):
    layer = obj.data.layers.get(name) or obj.data.layers.new(name)
    draw(layer.frames.new(frame).drawing, strokes, radius)
    return layer


def pencil(strokes=TABLE, radius=0.01):
    pencils = bpy.data.grease_pencils if bpy.app.version >= (5, 0) else bpy.data.grease_pencils_v3
    obj = bpy.data.objects.new("Pencil", pencils.new("Pencil"))
    add_layer(obj, "Lines", strokes, radius=radius)
    return link(obj)


def drawing_of(obj):
    return obj.data.layers[0].frames[0].drawing


def add_strokes(obj, strokes):
    draw(drawing_of(obj), strokes)
    obj.data.update_tag()


def curve(strokes=TABLE):
    data = bpy.data.curves.new("Curve", "CURVE")
    data.dimensions = "3D"
    for stroke in strokes:
        points = data.splines.new("POLY").points
        points.add(len(stroke) - 1)
        points.foreach_set("co", np.c_[stroke, np.ones(len(stroke))].ravel())
    return link(bpy.data.objects.new("Curve", data))


def wire(strokes=TABLE):
    ends = np.cumsum([len(stroke) for stroke in strokes])
    data = bpy.data.meshes.new("Wire")
    data.from_pydata(np.concatenate(strokes).tolist(), [(i - 1, i) for i in range(1, ends[-1]) if i not in ends], [])
    return link(bpy.data.objects.new("Wire", data))


def select(*objects):
    for obj in bpy.context.scene.objects:
        obj.select_set(obj in objects)


def seen_strokes():
    """The strokes that Generate Shape would use."""
    (target,) = module("scene.targets").find_targets(bpy.context)
    return target.sketch.strokes


def parts():
    bpy.context.view_layer.update()
    return sorted(
        (obj for obj in bpy.context.scene.objects if obj.vrsketch_part.key), key=lambda obj: obj.vrsketch_part.height
    )


def results():
    return [obj for obj in bpy.context.scene.objects if obj.vrsketch.version]


def is_busy():
    live = module("live").state
    return bool(module("status").running or live.pending or (live.on and live.changed))


def settle():
    """Without a window, no timer runs Live."""
    live = module("live")
    bpy.context.view_layer.update()
    live.note_change()
    while is_busy():
        live.tick(bpy.context)
        time.sleep(0.005)


def set_live(on):
    bpy.context.window_manager.vrsketch_live = on
    settle()


def generate(**properties):
    assert bpy.ops.vrsketch.generate_shape(**properties) == {"FINISHED"}
    return results()[-1]


def world_vertices(obj):
    local = np.empty(3 * len(obj.data.vertices))
    obj.data.vertices.foreach_get("co", local)
    matrix = np.array(obj.matrix_world)
    return local.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3]


def shown_vertices(obj):
    return world_vertices(obj.evaluated_get(bpy.context.evaluated_depsgraph_get()))


def assert_solid_on(obj, strokes):
    """Closed, facing outward, and with the strokes' bounding box."""
    mesh = bmesh.new()
    mesh.from_mesh(obj.data)
    assert all(edge.is_contiguous for edge in mesh.edges)
    assert mesh.calc_volume(signed=True) * obj.matrix_world.determinant() > 0
    points, vertices = np.concatenate(strokes), world_vertices(obj)
    for extreme in (np.min, np.max):
        np.testing.assert_allclose(extreme(vertices, 0), extreme(points, 0), atol=0.04 * np.ptp(points, axis=0).max())


def assert_same_strokes(found, wanted):
    assert [len(stroke) for stroke in found] == [len(stroke) for stroke in wanted]
    np.testing.assert_allclose(np.concatenate(found), np.concatenate(wanted), atol=1e-5)


def moved(strokes, matrix):
    return [stroke @ np.array(matrix)[:3, :3].T + np.array(matrix)[:3, 3] for stroke in strokes]
