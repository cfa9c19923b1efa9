"""Blender's Decimate, to compare the face budget with. Run with Blender's Python: decimate.py FOLDER OUT FACES"""

import sys
from pathlib import Path

import bpy

folder, out, faces = sys.argv[1:]
Path(out).mkdir(exist_ok=True)
for path in sorted(Path(folder).glob("*.ply")):
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.ply_import(filepath=str(path))
    obj = bpy.context.object
    obj.modifiers.new("Decimate", "DECIMATE").ratio = int(faces) / len(obj.data.polygons)
    bpy.ops.wm.ply_export(filepath=str(Path(out, path.name)), export_uv=False, export_normals=False)
