import json
import struct
from dataclasses import replace

import numpy as np
import pytest
import trimesh
from plyfile import PlyData, PlyElement

from edit_cases import Z, ball, block, is_inside, line, ring, triangles, welded
from vrsketch import Sketch, read_mesh, write_mesh, write_sketch
from vrsketch.formats.glb_writer import packed_glb
from vrsketch.formats.originals.gltf_data import GltfData

# Y is up. The top is the last face, and counts its corners backwards.
CUBE = """mtllib paint.mtl
o Würfel
v -1 -1 -1\nv 1 -1 -1\nv 1 1 -1\nv -1 1 -1\nv -1 -1 1\nv 1 -1 1\nv 1 1 1\nv -1 1 1.000
vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1
vn 0 1 0
usemtl Sides
f 1/1 4/2 3/3 2/4\nf 5/1 6/2 \\\n7/3 8/4\nf 1/1 2/2 6/3 5/4\nf 2/1 3/2 7/3 6/4\nf 1/1 5/2 8/3 4/4
l 1 7
usemtl Top
f -5/-4/1 -1/-3/1 -2/-2/1 -6/-1/1
"""


@pytest.fixture
def horn(tmp_path):
    write_sketch(Sketch.from_strokes([line(Z, 2 * Z)]), tmp_path / "horn.curves")
    return tmp_path / "horn.curves"


def test_an_obj_keeps_its_quads_uvs_and_materials(command, tmp_path, horn):
    (tmp_path / "cube.obj").write_text(CUBE, "latin-1")
    command("edit", tmp_path / "cube.obj", horn, "-o", tmp_path / "out/cube.obj")
    text = (tmp_path / "out/cube.obj").read_text("latin-1")
    sides, top = text.split("usemtl Top\n")
    assert text.startswith("mtllib ../paint.mtl\nv -1 -1 -1\n") and "v -1 1 1.000\n" in text and "o Würfel" in text
    assert sides.endswith(CUBE[CUBE.index("usemtl Sides") : CUBE.index("usemtl Top")].replace("\\\n", ""))
    rows = {name: [row.split()[1:] for row in text.split("\n") if row.startswith(f"{name} ")] for name in ("v", "vt")}
    corners = np.array([word.split("/") for row in top.splitlines() for word in row.split()[1:]], int) - 1
    points, uvs = np.array(rows["v"], float)[corners[:, 0]], np.array(rows["vt"], float)[corners[:, 1]]
    on_top = (np.abs(points[:, 1] - 1) < 1e-9).reshape(-1, 3).all(axis=1).repeat(3)
    assert np.allclose(uvs[on_top], (points[on_top][:, [2, 0]] + 1) / 2, atol=1e-5)
    result = read_mesh(tmp_path / "out/cube.obj")
    assert welded(result).is_volume and is_inside(result, 1.5 * Z)


def test_a_ply_keeps_its_properties(command, tmp_path, horn):
    mesh = ball()
    columns = [*mesh.vertices.T, np.full(len(mesh.vertices), 7), mesh.vertices[:, 0]]
    vertices = np.rec.fromarrays(columns, [("x", "f4"), ("y", "f4"), ("z", "f4"), ("red", "u1"), ("s", "f4")])
    faces = np.zeros(len(mesh.faces), [("vertex_indices", "u2", (3,)), ("label", "i4")])
    faces["vertex_indices"], faces["label"] = mesh.faces, mesh.vertices[mesh.faces[:, 0], 2] > 0
    PlyData([PlyElement.describe(vertices, "vertex"), PlyElement.describe(faces, "face")]).write(tmp_path / "a.ply")
    command("edit", tmp_path / "a.ply", horn, "-o", tmp_path / "b.ply")
    after, result = PlyData.read(tmp_path / "b.ply"), read_mesh(tmp_path / "b.ply")
    assert (after["vertex"]["red"] == 7).all() and np.abs(after["vertex"]["s"] - after["vertex"]["x"]).max() < 0.15
    assert (after["face"]["label"] == (result.vertices[result.faces[:, 0], 2] > 0)).all()
    assert welded(result).is_volume and len(triangles(read_mesh(tmp_path / "a.ply")) - triangles(result)) < 100


def test_a_glb_keeps_its_scene_and_other_instances(command, tmp_path, horn):
    mesh = block((1, 1, 1))
    write_mesh(replace(mesh, uvs=mesh.vertices[mesh.faces][..., :2]), tmp_path / "a.glb")
    content = (tmp_path / "a.glb").read_bytes()
    (length,) = struct.unpack_from("<I", content, 12)
    document = json.loads(content[20 : 20 + length])
    document["nodes"] = [{"mesh": 0, "scale": [-2, 2, 2], "extras": {"a": 1}}, {"mesh": 0, "translation": [5, 0, 0]}]
    document["scenes"] = [{"nodes": [0, 1]}]
    (tmp_path / "a.glb").write_bytes(packed_glb(document, bytearray(content[28 + length :])))
    command("edit", tmp_path / "a.glb", horn, "-o", tmp_path / "b.glb")

    data, result = GltfData.of((tmp_path / "b.glb").read_bytes()), read_mesh(tmp_path / "b.glb")
    assert data.document["nodes"][0] == document["nodes"][0] | {"mesh": 1} and len(data.views) == 8
    assert welded(result).is_volume and is_inside(result, [1.5 * Z, (5, 0, 0.75)]).tolist() == [True, False]
    assert len(triangles(read_mesh(tmp_path / "a.glb")) - triangles(result)) == 2
    (primitive,) = data.document["meshes"][1]["primitives"]
    points, uvs = (data.read(primitive["attributes"][name]) for name in ("POSITION", "TEXCOORD_0"))
    assert np.abs(uvs - (points[:, [0, 2]] + (0, 1)))[points[:, 1] <= 0.5].max() < 0.1


def test_another_format_gets_the_shape_and_a_note(command, tmp_path):
    write_mesh(block(), tmp_path / "a.obj")
    write_sketch(Sketch.from_strokes([ring(0.5 * Z, 0.3)]), tmp_path / "ring.curves")
    result = command("edit", tmp_path / "a.obj", tmp_path / "ring.curves", "-o", tmp_path / "b.stl", "--mode", "cut")
    assert "only the shape" in result.output and trimesh.load(tmp_path / "b.stl").euler_number == 0


def test_a_failed_edit_writes_nothing(command, tmp_path, horn):
    write_mesh(block((0.1, 0.1, 0.1)), tmp_path / "a.ply")
    before = (tmp_path / "a.ply").read_bytes()
    assert "miss the mesh" in command("edit", tmp_path / "a.ply", horn, "-o", tmp_path / "b.ply", status=1).output
    assert "overwrite the input" in command("edit", tmp_path / "a.ply", horn, "-o", tmp_path / "a.ply", status=1).output
    assert (tmp_path / "a.ply").read_bytes() == before and not (tmp_path / "b.ply").exists()
