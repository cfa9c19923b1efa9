"""Sketches, meshes and fields. Blender imports single modules from here, so this file imports none."""
