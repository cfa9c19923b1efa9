"""What Generate Shape makes, and what it leaves alone."""

from pathlib import Path

import bpy
import numpy as np
import pytest
from scenes import (
    BOX,
    TABLE,
    add_layer,
    assert_same_strokes,
    assert_solid_on,
    draw,
    drawing_of,
    generate,
    moved,
    pencil,
    results,
    seen_strokes,
    select,
    world_vertices,
)


def test_makes_one_ordinary_mesh_and_leaves_the_sketch():
    sketch = pencil()
    result = generate()
    assert set(bpy.context.scene.objects) == {sketch, result}
    assert not result.data.validate() and not result.modifiers and result.data.polygons[0].use_smooth
    assert_solid_on(result, TABLE)
    np.testing.assert_allclose(result.location, (0, 0, 0), atol=0.05)
    assert bpy.context.selected_objects == [sketch]
    assert_same_strokes(seen_strokes(), TABLE)


@pytest.mark.parametrize("scale", [(1e-3,) * 3, (1e3,) * 3, (-1, 1, 1)])
def test_any_scale(scale):
    sketch = pencil()
    sketch.scale, sketch.rotation_euler.z, sketch.location.x = scale, 0.4, 3 * scale[0]
    assert_solid_on(generate(), moved(TABLE, sketch.matrix_world))


def test_regenerating_replaces_and_keeps_materials_and_modifiers():
    sketch, result = pencil(), generate()
    result.data.materials.append(material := bpy.data.materials.new("Wood"))
    result.modifiers.new("Smooth", "SMOOTH")
    draw(drawing_of(sketch), [stroke - (0, 0, 1) for stroke in TABLE[1:]])
    assert generate() == result and len(results()) == len(bpy.data.meshes) == 1
    assert list(result.data.materials) == [material] and len(result.modifiers) == 1
    assert world_vertices(result)[:, 2].min() < -0.9


def test_result_remembers_its_sketch_and_settings(tmp_path):
    pencil()
    bpy.context.scene.vrsketch.seed, bpy.context.scene.vrsketch.detail = 7, "DRAFT"
    before = world_vertices(generate())
    bpy.context.scene.vrsketch.seed, bpy.context.scene.vrsketch.detail = 0, "FULL"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))
    select(*results())
    np.testing.assert_array_equal(world_vertices(generate()), before)
    assert len(results()) == 1


def test_a_file_of_format_1_opens_whole():
    bpy.ops.wm.open_mainfile(filepath=str(Path(__file__).parents[2] / "stored/result-1.blend"))
    (result,) = results()
    assert (result.vrsketch.settings.seed, result.vrsketch.settings.topology) == (7, "BUDGET")
    select(result)
    assert generate() == result
    assert_solid_on(result, TABLE)


def test_variations_can_be_flipped_through():
    pencil()
    first, second = world_vertices(generate()), world_vertices(generate(variation=1))
    assert not np.array_equal(first, second)
    np.testing.assert_array_equal(world_vertices(generate(variation=-1)), first)
    assert len(results()) == 1


def test_one_shape_for_each_layer():
    small = [stroke * 0.01 + 5 for stroke in BOX]
    add_layer(pencil(), "Small", small)
    bpy.context.scene.vrsketch.scope = "LAYERS"
    generate()
    generate()
    assert len(results()) == 2
    assert_solid_on(bpy.data.objects["Lines Shape"], TABLE)
    assert_solid_on(bpy.data.objects["Small Shape"], small)


def test_each_object_of_a_drawing_is_an_object_that_keeps_its_material():
    crate = [stroke * 0.3 + (4, 0, 0) for stroke in BOX]
    sketch = pencil(TABLE + crate)
    generate()
    table, box = sorted(results(), key=lambda obj: obj.location.x)
    assert_solid_on(table, TABLE)
    assert_solid_on(box, crate)
    box.data.materials.append(bpy.data.materials.new("Wood"))
    drawing_of(sketch).remove_strokes(indices=list(range(len(TABLE))))
    assert generate() == box and results() == [box] and box.data.materials[0].name == "Wood"


def test_the_strokes_that_were_selected_are_found_again():
    sketch = pencil(BOX[:1] + TABLE)
    bpy.ops.object.mode_set(mode="EDIT")
    for index, stroke in enumerate(drawing_of(sketch).strokes):
        stroke.select = index > 0
    bpy.context.scene.vrsketch.scope = "SELECTED"
    result = generate()
    bpy.ops.object.mode_set(mode="OBJECT")
    drawing_of(sketch).remove_strokes(indices=[0])
    draw(drawing_of(sketch), [BOX[0] - 1])
    sketch.data.update_tag()
    select(result)
    assert_same_strokes(seen_strokes(), TABLE)
    assert generate() == result


def test_layers_of_one_name_in_two_sketches_stay_apart():
    pencil(), pencil(BOX)
    bpy.context.scene.vrsketch.scope = "LAYERS"
    generate()
    for result, strokes in zip(results(), (TABLE, BOX), strict=True):
        assert_solid_on(result, strokes)


def test_lines_can_take_their_stroke_radius():
    pencil(radius=0.07)
    bpy.context.scene.vrsketch.use_radius = True
    x, y, z = world_vertices(generate()).T
    leg = (x > 0) & (y > 0) & (np.abs(z - 0.5) < 0.2)
    np.testing.assert_allclose(np.hypot(x[leg] - 0.9, y[leg] - 0.5), 0.07, atol=0.005)


@pytest.mark.parametrize(
    ("topology", "corners", "most"), [("BUDGET", 3, 1000), ("QUADS", 4, 60_000), ("FLOW", 4, 1000)]
)
def test_topologies(topology, corners, most):
    pencil(BOX)
    settings = bpy.context.scene.vrsketch
    settings.topology, settings.face_count, settings.detail = topology, 1000, "DRAFT"
    result = generate()
    assert 500 < len(result.data.polygons) <= most
    assert {face.loop_total for face in result.data.polygons} == {corners}
    assert_solid_on(result, BOX)
    assert len(bpy.data.objects) == 2 and len(bpy.data.meshes) == 1


def test_linked_sketch(tmp_path):
    bpy.data.libraries.write(str(tmp_path / "library.blend"), {pencil()})
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.link(directory=str(tmp_path / "library.blend/Object"), filename="Pencil")
    select(bpy.data.objects["Pencil"])
    assert_solid_on(generate(), TABLE)


def test_edges_from_the_worker_are_those_that_blender_finds():
    pencil()
    data = generate().data
    flags = [edge.use_edge_sharp for edge in data.edges]
    assert not data.validate(verbose=True) and len(data.edges) == 1.5 * len(data.polygons) and any(flags)
    data.attributes.remove(data.attributes["sharp_edge"])
    data.set_sharp_from_angle(angle=np.radians(40))
    assert np.sum(np.not_equal(flags, [edge.use_edge_sharp for edge in data.edges])) <= 2
