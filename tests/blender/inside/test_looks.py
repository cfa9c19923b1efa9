"""UVs, materials and vertex groups, and that a result can go straight to a game or a printer."""

import os
import subprocess

import bmesh
import bpy
import numpy as np
import pytest
from mathutils.bvhtree import BVHTree
from scenes import BOX, TABLE, add_layer, drawing_of, generate, pencil, results, shown_vertices, world_vertices

RED, BLUE = (0.8, 0.01, 0.01, 1), (0.01, 0.01, 0.8, 1)


def ink(obj, name, color):
    material = bpy.data.materials.new(name)
    bpy.data.materials.create_gpencil_data(material)
    material.grease_pencil.color = color
    obj.data.materials.append(material)
    return material


def two_tone_table():
    is_leg = [np.ptp(stroke[:, 2]) > 0.3 for stroke in TABLE]
    obj = pencil([stroke for stroke, leg in zip(TABLE, is_leg, strict=True) if not leg])
    legs = add_layer(obj, "Legs", [stroke for stroke, leg in zip(TABLE, is_leg, strict=True) if leg])
    ink(obj, "Oak", RED), ink(obj, "Steel", BLUE)
    for stroke in legs.frames[0].drawing.strokes:
        stroke.material_index = 1
    return obj


def material_at(obj, extreme):
    return obj.data.materials[extreme(obj.data.polygons, key=lambda face: face.center.z).material_index]


def test_layers_become_groups_and_inks_materials():
    two_tone_table()
    table = generate()
    assert material_at(table, max).diffuse_color[:] == pytest.approx(RED, abs=0.01)
    assert material_at(table, min).diffuse_color[:] == pytest.approx(BLUE, abs=0.01)
    foot = table.data.vertices[int(world_vertices(table)[:, 2].argmin())]
    assert [table.vertex_groups[own.group].name for own in foot.groups] == ["Legs"]
    assert table.data.uv_layers.active and any(edge.use_seam for edge in table.data.edges)


def test_the_users_materials_stay_and_so_do_painted_weights():
    two_tone_table()
    table, mine = generate(), bpy.data.materials.new("Mine")
    table.data.materials[0], count = mine, len(bpy.data.materials)
    assert generate(variation=1) == table and table.data.materials[0] == mine
    assert len(table.data.materials) == 2 and len(bpy.data.materials) == count
    table.vertex_groups[0].add([0], 0.5, "REPLACE")
    generate(variation=1)
    assert len(results()) == 2 and table.vertex_groups[0].weight(0) == 0.5


def test_black_ink_and_the_colours_of_order_give_no_material():
    obj = pencil()
    ink(obj, "Black", (0, 0, 0, 1))
    assert bpy.ops.vrsketch.color_by_order() == {"FINISHED"}
    assert not generate().data.materials
    for stroke in drawing_of(obj).strokes:
        for point in stroke.points:
            point.vertex_color = RED
    obj.data.update_tag()
    assert [own.diffuse_color[:] for own in generate().data.materials] == [pytest.approx(RED, abs=0.01)]


@pytest.mark.parametrize("strokes", [BOX, TABLE])
def test_quads_survive_subdivision(strokes):
    pencil(strokes)
    bpy.context.scene.vrsketch.topology, bpy.context.scene.vrsketch.face_count = "FLOW", 1000
    shape = generate()
    shape.modifiers.new("Subdivision", "SUBSURF").levels = 2
    before, after = world_vertices(shape), shown_vertices(shape)
    assert np.linalg.norm(after[: len(before)] - before, axis=1).max() < 0.02 * np.ptp(before, axis=0).max()


@pytest.mark.parametrize("topology", ["DENSE", "BUDGET", "FLOW"])
def test_an_export_passes_the_print_checks_and_the_gltf_validator(topology, tmp_path):
    two_tone_table()
    bpy.context.scene.vrsketch.topology, bpy.context.scene.vrsketch.face_count = topology, 1500
    table, mesh = generate(), bmesh.new()
    assert not table.data.validate()
    # The checks of Blender's 3D Print Toolbox: Solid, Intersections and Degenerate, on a table one metre long.
    mesh.from_mesh(table.data)
    bmesh.ops.scale(mesh, vec=[1000 / max(table.dimensions)] * 3, verts=mesh.verts)
    assert all(edge.is_manifold and edge.is_contiguous for edge in mesh.edges)
    tree = BVHTree.FromBMesh(mesh, epsilon=1e-5)
    assert not tree.overlap(tree)
    assert min(face.calc_area() for face in mesh.faces) > 1e-4 < min(edge.calc_length() for edge in mesh.edges)

    assert bpy.ops.export_scene.gltf(filepath=str(tmp_path / "table.glb")) == {"FINISHED"}
    assert b"TEXCOORD_0" in (written := (tmp_path / "table.glb").read_bytes()) and b"Steel" in written
    subprocess.run(["node", os.environ["GLTF_VALIDATOR"], tmp_path / "table.glb"], check=True)
