"""Run with bpy: saves scenes through Blender's exporters into a folder, and what Blender knows of them as JSON."""

import json
import sys
from pathlib import Path

import bpy

# This module exists only once bpy is loaded.
import bmesh  # isort: skip

FOLDER = Path(sys.argv[1])
EXPORTERS = {
    "obj": bpy.ops.wm.obj_export,
    "ply": bpy.ops.wm.ply_export,
    "stl": bpy.ops.wm.stl_export,
    "glb": bpy.ops.export_scene.gltf,
}


def export(name, suffixes=EXPORTERS, **settings):
    for suffix in suffixes:
        EXPORTERS[suffix.replace("gltf", "glb")](filepath=str(FOLDER / f"{name}.{suffix}"), **settings)


def measure():
    """The area, volume and vertices of all that the scene shows."""
    whole, graph = bmesh.new(), bpy.context.evaluated_depsgraph_get()
    for obj in bpy.context.scene.objects:
        mesh = obj.evaluated_get(graph).to_mesh()
        mesh.transform(obj.matrix_world)
        whole.from_mesh(mesh)
    bmesh.ops.triangulate(whole, faces=whole.faces, quad_method="FIXED")
    area, points = sum(face.calc_area() for face in whole.faces), [list(vertex.co) for vertex in whole.verts]
    volume = sum(a.co.dot(b.co.cross(c.co)) for a, b, c in (face.verts for face in whole.faces)) / 6
    return {"area": area, "volume": volume, "points": points}


facts = {}

# Triangles, quads, convex and concave n-gons, and an object that is moved, turned and scaled.
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.mesh.primitive_monkey_add(location=(0, 0, 3))
bpy.ops.mesh.primitive_cylinder_add(vertices=12, location=(3, 1, 0), rotation=(0.3, 0.2, 0))
bpy.context.object.name, bpy.context.object.scale = "Säule 柱", (1, 0.5, 1)
for vertex in bpy.context.object.data.vertices[:6]:
    vertex.co.xy *= 0.3
facts["model"] = measure()
export("model")
export("model-text", ["ply", "stl"], ascii_format=True)
export("model", ["gltf"], export_format="GLTF_SEPARATE")

bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.curve.primitive_bezier_circle_add(radius=0.5, rotation=(1, 0, 0))
bpy.ops.curve.primitive_nurbs_path_add(radius=0.3, location=(0, 0.2, 1))
bpy.context.object.data.splines[0].points[2].co.z = 0.4
facts["curves"] = measure()
export("curves", ["obj"])
export("curves-nurbs", ["obj"], export_curves_as_nurbs=True)
for curve in bpy.data.curves:
    curve.bevel_depth = 0.01
export("curves-tubes", ["obj", "glb"])
for curve in bpy.data.curves:
    curve.bevel_depth, curve.extrude = 0, 0.01
export("curves-ribbons", ["obj", "glb"])
for curve in bpy.data.curves:
    curve.extrude = 0
bpy.ops.object.select_all(action="SELECT")
bpy.ops.object.convert(target="MESH")
export("curves-edges", ["obj", "ply"])
export("curves-edges", ["glb"], use_mesh_edges=True)

(FOLDER / "facts.json").write_text(json.dumps(facts))
