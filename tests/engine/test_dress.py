"""UVs, and the layers, materials and colours that strokes give to the surface."""

import subprocess
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import trimesh
from skimage.draw import polygon

import solids
import vrsketch
from geometry import solid
from vrsketch import Mesh, Sketch
from vrsketch.geometry.edges import with_edges
from vrsketch.options import Options
from vrsketch.rules.finish.dress import Palette, dressed
from vrsketch.rules.finish.tidy import crisp
from vrsketch.rules.finish.topology import remeshed

TOP = [(-0.75, -0.45, 0.46), (0.75, -0.45, 0.46), (0.75, 0.45, 0.46), (-0.75, 0.45, 0.46), (-0.75, -0.45, 0.46)]
LEGS = [[(x, y, -0.45), (x, y, 0.44)] for x in (-0.6, 0.6) for y in (-0.3, 0.3)]
FACES = [Options(), Options(faces=400), Options(faces=3000, quads=True)]


@cache
def finished(shape, options):
    return remeshed(crisp(solids.meshed(shape)), options)


def dress(mesh, sketch=None):
    sketch = sketch or Sketch.from_strokes([TOP])
    palette = Palette.of(sketch)
    return dressed(mesh, sketch, palette.kinds, palette)


def table_strokes(**labels):
    texts = {name: np.array([top, *[legs] * 4]) for name, (top, legs) in labels.items()}
    return replace(Sketch.from_strokes([TOP, *LEGS]), **texts)


def uv_areas(mesh):
    (ax, ay), (bx, by) = (mesh.uvs[:, 2] - mesh.uvs[:, 0]).T, (mesh.uvs[:, -1] - mesh.uvs[:, 1]).T
    return (ax * by - ay * bx) / 2


def assert_no_overlap(mesh):
    cover = np.zeros((400, 400), int)
    for corners in mesh.uvs.astype(float):
        cover[polygon(*(corners * 400 - 0.4321).T, cover.shape)] += 1
    assert mesh.uvs.min() >= 0 and mesh.uvs.max() <= 1 and (cover > 1).sum() < 0.001 * cover.sum()


@pytest.mark.parametrize("options", FACES[1:])
@pytest.mark.parametrize("shape", [solids.table, solids.mug])
def test_uvs_neither_overlap_nor_stretch_and_creases_are_seams(shape, options):
    mesh = dress(finished(shape, options))
    assert_no_overlap(mesh)
    scales = uv_areas(mesh) / solid(mesh).area_faces.reshape(-1, len(mesh.uvs)).sum(axis=0)
    assert scales.min() > 0.35 * np.median(scales) and uv_areas(mesh).sum() > 0.4
    edged = with_edges(mesh)
    on_top = (mesh.vertices[edged.edges, 2] > 0.45).all(axis=1)
    assert (edged.seams == edged.sharp)[on_top].all()


def test_a_box_has_seams_on_its_twelve_edges_alone():
    box = trimesh.creation.box((1, 2, 3))
    edged = with_edges(dress(Mesh(box.vertices, box.faces)))
    assert edged.seams.sum() == 12 and (edged.seams == edged.sharp).all()


@pytest.mark.parametrize("options", FACES)
def test_legs_do_not_show_through_the_top(options):
    mesh = dress(finished(solids.table, options), table_strokes(layers=("Top", "Legs"), colors=("#FF0000", "#0000ff")))
    heights = mesh.vertices[mesh.polygons, 2].mean(axis=1)
    for names, of_polygon, (top, legs) in [
        (mesh.layer_names, mesh.layers, ("Top", "Legs")),
        (mesh.material_colors, mesh.materials, ("#ff0000", "#0000ff")),
    ]:
        assert set(names[of_polygon[heights > 0.39]]) == {top} and set(names[of_polygon[heights < 0.3]]) == {legs}
    assert mesh.colors[mesh.vertices[:, 2].argmin()].tolist() == [0, 0, 255]


def test_a_material_of_two_colours_leaves_them_to_the_vertices():
    sketch = table_strokes(materials=("Oak", "Oak"), colors=("#ff0000", "#0000ff"))
    mesh = dress(finished(solids.table, FACES[1]), sketch)
    assert (mesh.material_names.tolist(), mesh.material_colors.tolist(), mesh.layers) == (["Oak"], [""], None)
    assert mesh.colors[mesh.vertices[:, 2].argmax()].tolist() == [255, 0, 0]


def test_objects_share_one_budget_and_one_map():
    rings = [np.c_[np.cos(turn := np.linspace(0, 6.283, 40)) + x, 0 * turn, np.sin(turn)] for x in (0, 9)]
    sketch = replace(Sketch.from_strokes(rings), roles=np.full(2, "inflate"), materials=np.array(["Left", "Right"]))
    mesh = vrsketch.generate(sketch, faces=300)
    assert 250 < len(mesh.faces) <= 300
    assert_no_overlap(mesh)
    assert (mesh.materials == (mesh.vertices[mesh.faces[:, 0], 0] > 4)).all()


@pytest.mark.parametrize("suffix", [".glb", ".obj"])
def test_the_command_line_writes_it_all(suffix, command, tmp_path, gltf_validator):
    sketch = table_strokes(layers=("Top", "Legs"), materials=("Oak", "Steel"), colors=("#ff0000", "#0000ff"))
    vrsketch.write_sketch(sketch, tmp_path / "table.json")
    command("generate", tmp_path / "table.json", "-o", tmp_path / f"table{suffix}", "--faces", 500)
    parts = trimesh.load_scene(tmp_path / f"table{suffix}").geometry.values()
    by_name = {part.visual.material.name: part for part in parts}
    assert by_name["Steel"].bounds[0, 1] < -0.4 and by_name["Oak"].bounds[0, 1] > 0.3
    assert by_name["Oak"].visual.material.main_color[:3].tolist() == [255, 0, 0]
    assert all(len(part.visual.uv) == len(part.vertices) for part in parts)
    assert b"Legs" in (tmp_path / f"table{suffix}").read_bytes()
    if suffix == ".glb":
        subprocess.run(["node", gltf_validator, tmp_path / "table.glb"], check=True)
