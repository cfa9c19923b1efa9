"""Generate Parts, its sliders, its program and the mesh that follows."""

import json
import sys
from pathlib import Path

import bmesh
import bpy
import numpy as np
import pytest
from scenes import TABLE, assert_solid_on, generate, link, module, parts, pencil, select, shown_vertices, world_vertices

STOOL = "bbox = Cuboid(1, 1, 1)\nleg = Cuboid(0.1, 1, 1, True)\nattach(leg, bbox, 0.5, 0, 0.5, 0.1, 0, 0.5)\n"


def generate_parts():
    """The top, and the program's record."""
    assert bpy.ops.vrsketch.generate_parts() == {"FINISHED"}
    return parts()[0], parts()[0].parent.vrsketch_assembly


def corners():
    return np.concatenate([world_vertices(obj) for obj in parts()])


def seen(obj):
    """A cage is shown as curves."""
    bpy.context.view_layer.update()
    return world_vertices(obj) if obj.vrsketch_part.key else shown_vertices(obj)


def test_a_sketch_gives_quad_boxes_in_its_place():
    pencil().location = (5, 2, 1)
    top, _ = generate_parts()
    assert len(parts()) == 5 and bpy.context.object == top
    for obj in parts():
        assert [len(face.vertices) for face in obj.data.polygons] == [4] * 6 and not obj.data.validate()
        assert all(face.normal.dot(face.center) > 0 for face in obj.data.polygons)
        np.testing.assert_allclose(obj.matrix_world.to_scale(), 1, atol=1e-3)
    np.testing.assert_allclose([corners().min(0), corners().max(0)], [(4, 1.4, 1), (6, 2.6, 2)], atol=0.06)


def test_a_mesh_gives_parts_and_is_left_alone():
    bpy.ops.mesh.primitive_cube_add(location=(0, 7, 0), rotation=(0, 0, 0.5), scale=(2, 1, 1))
    cube = bpy.context.object
    part, _ = generate_parts()
    assert_solid_on(part, [world_vertices(cube)])
    part.vrsketch_part.height = 5
    assert len(parts()) == 1 and np.ptp(corners()[:, 2]) == pytest.approx(5, abs=0.01) and not cube.data.shape_keys


def test_sliders_move_what_is_attached_without_the_engine():
    pencil()
    top, record = generate_parts()
    module("backend").stop()
    record.text.from_string("# My table\n" + record.applied)
    bpy.ops.vrsketch.run_program()
    for width in (2.3, 2.6, 3):
        top.vrsketch_part.width = width
    parts()[1].vrsketch_part.height = 1.5
    assert top.vrsketch_part.width == pytest.approx(3, abs=0.01) and not record.message
    legs = np.array([(*obj.matrix_world.translation, obj.vrsketch_part.height) for obj in parts()[1:]])
    np.testing.assert_allclose(np.abs(legs), [(1.35, 0.5, 0.75, 1.5)] * 4, atol=0.05)
    assert world_vertices(top)[:, 2].min() == pytest.approx(1.5, abs=0.05)
    assert record.text.as_string().startswith("# My table\n")
    assert "torch" not in sys.modules and module("backend").state() == "Not running"


def test_the_generated_mesh_follows_and_keeps_its_own_vertices():
    pencil()
    shape = generate()
    before = world_vertices(shape)
    top, record = generate_parts()
    assert record.follower == shape and top.display_type == "WIRE" and not shape.data.shape_keys
    top.vrsketch_part.width *= 1.5
    np.testing.assert_allclose(shown_vertices(shape), before * (1.5, 1, 1), atol=0.05)
    np.testing.assert_array_equal(world_vertices(shape), before)
    record.follower = None
    top.vrsketch_part.width = 1
    assert top.display_type == "TEXTURED" and np.ptp(shown_vertices(shape)[:, 0]) > 2.9


def test_the_program_is_edited_saved_and_edited_again(tmp_path):
    (tmp_path / "стул.txt").write_text(STOOL, "utf-8-sig", newline="\r\n")
    bpy.ops.vrsketch.import_program(filepath=str(tmp_path / "стул.txt"))
    record = bpy.context.object.vrsketch_assembly
    record.text.from_string(STOOL + "reflect(leg, W)\n")
    with pytest.raises(RuntimeError, match="Line 4"):
        bpy.ops.vrsketch.run_program()
    parts()[0].vrsketch_part.height = 3
    assert "Run it first" in record.message and "W" in record.text.as_string() and len(parts()) == 1
    record.text.from_string(STOOL + "reflect(leg, X)\n")
    bpy.ops.vrsketch.run_program()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    parts()[0].vrsketch_part.height = 3
    assert [obj.dimensions.z for obj in parts()] == pytest.approx([3, 3], abs=0.01)


def test_export_and_import_keep_the_place(tmp_path):
    pencil().location.y = 3
    top, _ = generate_parts()
    top.parent.rotation_euler.z = 1
    before = corners()
    bpy.ops.vrsketch.export_program(filepath=str(tmp_path / "table"))
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.vrsketch.import_program(filepath=str(tmp_path / "table.txt"))
    np.testing.assert_allclose(np.sort(corners(), axis=0), np.sort(before, axis=0), atol=1e-4)


def test_a_program_that_fails_imports_nothing(tmp_path):
    (tmp_path / "a.txt").write_text("bbox = Cuboid(1, 1, 1)\n")
    with pytest.raises(RuntimeError, match="0 parts"):
        bpy.ops.vrsketch.import_program(filepath=str(tmp_path / "a.txt"))
    assert not bpy.data.objects and not bpy.data.texts


def test_work_on_a_part_is_never_lost():
    pencil()
    top, record = generate_parts()
    top.data.vertices[0].co.x *= 2
    top.location.y += 1
    top.vrsketch_part.width *= 1.5
    assert top.data.vertices[0].co.x == pytest.approx(3, abs=0.1) and top.matrix_basis.translation.y > 0.9
    record.text.from_string(STOOL)
    bpy.ops.vrsketch.run_program()
    assert len(parts()) == 1 and top.name in bpy.context.scene.objects and len(bpy.data.meshes) == 2


def test_generating_again_replaces_only_parts_that_are_as_they_came():
    sketch = pencil()
    for count in (5, 5, 10):
        select(sketch)
        if count == 10:
            parts()[0].vrsketch_part.width = 3
        generate_parts()
        assert len(parts()) == count and len(bpy.data.texts) == count / 5


@pytest.mark.parametrize(
    "edit",
    [
        lambda obj: setattr(obj, "name", "Peg"),
        lambda obj: obj.hide_set(True),
        lambda obj: bpy.data.collections.new("Legs").objects.link(obj),
        lambda obj: obj.__setitem__("wood", "oak"),
        lambda obj: setattr(obj, "color", (1, 0, 0, 1)),
        lambda obj: obj.data.materials.append(bpy.data.materials.new("Wood")),
        lambda obj: setattr(
            link(bpy.data.objects.new("Floor", bpy.data.meshes.new("Floor"))).modifiers.new("Hole", "BOOLEAN"),
            "object",
            obj,
        ),
    ],
)
def test_a_part_that_the_user_has_touched_stays(edit):
    sketch = pencil()
    generate_parts()
    edit(parts()[-1])
    select(sketch)
    generate_parts()
    assert len(parts()) == 10


@pytest.mark.parametrize("linked", [False, True])
@pytest.mark.parametrize("with_mesh", [False, True])
def test_copies_are_independent(linked, with_mesh):
    pencil()
    shape = generate()
    top, _ = generate_parts()
    top.vrsketch_part.width = 2.5
    originals = [shape, *parts()]
    before = [seen(obj) for obj in originals]
    select(top.parent, *originals[not with_mesh :])
    bpy.ops.object.duplicate(linked=linked)
    bpy.context.object.vrsketch_part.width = 4
    assert np.ptp(seen(bpy.context.object)[:, 0]) == pytest.approx(4, abs=0.01)
    for obj, vertices in zip(originals, before, strict=True):
        np.testing.assert_array_equal(seen(obj), vertices)


def apply_scale(holder):
    holder.scale = (2, 2, 2)
    select(holder, *holder.children)
    bpy.ops.object.transform_apply()


def set_origins(holder):
    select(*holder.children)
    bpy.ops.object.origin_set(type="ORIGIN_CURSOR")


def move_the_empty(holder):
    holder.location.x, holder.rotation_euler.z = 3, 1


@pytest.mark.parametrize(
    "edit", [apply_scale, set_origins, move_the_empty, lambda _: bpy.data.objects.remove(parts()[-1])]
)
def test_a_slider_starts_from_what_is_seen(edit):
    pencil()
    shape = generate()
    top, _ = generate_parts()
    edit(top.parent)
    objects = [shape, *parts()]
    before = [seen(obj) for obj in objects]
    np.testing.assert_allclose(before[0].max(axis=0), corners().max(axis=0), atol=0.15)
    top.vrsketch_part.width *= 1.01
    assert len(parts()) == len(objects) - 1
    for obj, vertices in zip(objects, before, strict=True):
        assert 0 < np.abs(seen(obj) - vertices).max() < 0.05


def test_a_duplicate_gets_a_text_of_its_own():
    pencil()
    top, record = generate_parts()
    select(top.parent, *parts())
    bpy.ops.object.duplicate()
    bpy.context.object.vrsketch_part.width = 3
    assert record.text.as_string() == record.generated and top.vrsketch_part.width < 2.1 and len(bpy.data.texts) == 2


def test_parts_of_format_1_open_whole():
    bpy.ops.wm.open_mainfile(filepath=str(Path(__file__).parents[2] / "stored/parts-1.blend"))
    top = parts()[0]
    shape = top.parent.vrsketch_assembly.follower
    assert np.ptp(shown_vertices(shape)[:, 0]) == pytest.approx(3, abs=0.1)
    top.vrsketch_part.width = 2
    np.testing.assert_allclose(np.ptp(shown_vertices(shape), axis=0), np.ptp(np.concatenate(TABLE), axis=0), atol=0.1)


def table_in_a_cage():
    pencil()
    shape = generate()
    return shape, *generate_parts()


def test_parts_have_names_for_people():
    pencil()
    generate_parts()
    assert sorted(obj.name for obj in parts()) == ["Leg", "Leg.001", "Leg.002", "Leg.003", "Top"]


def test_turning_a_box_turns_its_part_of_the_mesh():
    shape, top, _ = table_in_a_cage()
    before, leg = world_vertices(shape), parts()[-1]
    matrix = leg.matrix_world.copy()
    is_leg = (np.linalg.norm(before[:, :2] - matrix.translation[:2], axis=1) < 0.2) & (before[:, 2] < 0.5)
    leg.rotation_euler.y += 0.4
    bpy.context.view_layer.update()
    turn, after = np.array(leg.matrix_world @ matrix.inverted()), seen(shape)
    np.testing.assert_allclose(after[is_leg], before[is_leg] @ turn[:3, :3].T + turn[:3, 3], atol=0.01)
    is_far = np.linalg.norm(before[:, :2] - matrix.translation[:2], axis=1) > 0.6
    assert is_leg.any() and np.abs(after - before)[is_far].max() < 0.01
    bpy.data.objects.remove(leg)
    top.vrsketch_part.width *= 1.001
    np.testing.assert_allclose(seen(shape), after, atol=0.01)


def test_moving_most_boxes_moves_those_and_not_the_rest():
    shape, top, _ = table_in_a_cage()
    for leg in parts()[1:]:
        leg.matrix_basis.translation.z -= 0.3
    for factor in (1, 1.001):
        heights = seen(shape)[:, 2]
        assert (heights.min(), heights.max()) == pytest.approx((-0.3, 1), abs=0.06)
        top.vrsketch_part.width *= factor


def test_apply_leaves_a_plain_mesh_as_it_was_seen():
    shape, top, _ = table_in_a_cage()
    top.vrsketch_part.width = 3
    top.parent.location.x, top.rotation_euler.x = 4, 0.1
    worked = parts()[-1]
    worked["wood"] = "oak"
    before = seen(shape)
    assert bpy.ops.vrsketch.apply_parts() == {"FINISHED"}
    np.testing.assert_allclose(seen(shape), before, atol=1e-5)
    assert not (shape.data.shape_keys or shape.parent or parts() or bpy.data.texts or worked.modifiers)
    assert {obj for obj in bpy.data.objects if obj.type == "MESH"} == {shape, worked}


def test_apply_without_a_mesh_keeps_the_boxes():
    pencil()
    generate_parts()
    bpy.ops.vrsketch.apply_parts()
    assert not parts() and sum(obj.type == "MESH" for obj in bpy.data.objects) == 5


def test_cages_are_in_no_export(tmp_path):
    shape, _, record = table_in_a_cage()
    bpy.ops.wm.obj_export(filepath=str(tmp_path / "a.obj"))
    kinds = [line.split()[0] for line in (tmp_path / "a.obj").read_text().splitlines() if line]
    assert (kinds.count("v"), kinds.count("l")) == (len(shape.data.vertices), 0)
    bpy.ops.wm.stl_export(filepath=str(tmp_path / "a.stl"))
    assert (tmp_path / "a.stl").stat().st_size == 84 + 50 * len(shape.data.polygons)
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "a.gltf"), export_format="GLTF_SEPARATE")
    document = json.loads((tmp_path / "a.gltf").read_text())
    assert len(document["meshes"]) == 1 and "Top" not in [node["name"] for node in document["nodes"]]
    bpy.ops.export_scene.fbx(filepath=str(tmp_path / "a.fbx"))
    known = set(bpy.data.meshes)
    bpy.ops.import_scene.fbx(filepath=str(tmp_path / "a.fbx"))
    assert sum(len(data.vertices) for data in set(bpy.data.meshes) - known) == len(shape.data.vertices)
    assert all(obj.hide_render for obj in parts())
    record.follower = None
    assert not any(obj.modifiers or obj.hide_render for obj in parts())


def test_split_gives_closed_named_objects_with_their_look():
    shape, top, _ = table_in_a_cage()
    corners = world_vertices(shape)[[loop.vertex_index for loop in shape.data.loops]]
    shape.data.uv_layers.new(name="Mine").uv.foreach_set("vector", corners[:, :2].ravel())
    shape.data.materials.clear()
    for name in ("Steel", "Oak"):
        shape.data.materials.append(bpy.data.materials.new(name))
    shape.data.polygons.foreach_set("material_index", (corners[::3, 2] > 0.5).astype(int))
    top.parent.location.x += 5
    assert bpy.ops.vrsketch.split_parts() == {"FINISHED"}
    pieces = bpy.context.selected_objects
    assert sorted(obj.name.partition(".")[0] for obj in pieces) == ["Leg"] * 4 + ["Top"] and not shape.visible_get()
    for obj in pieces:
        mesh, points = bmesh.new(), seen(obj)
        mesh.from_mesh(obj.data)
        assert all(edge.is_contiguous for edge in mesh.edges) and mesh.calc_volume(signed=True) > 0
        is_top = obj.name.startswith("Top")
        assert np.ptp(points[:, 0]) == pytest.approx(2 if is_top else 0.1, abs=0.1)
        assert {obj.data.materials[face.material_index].name for face in obj.data.polygons} == {
            "Oak",
            ["Steel", "Oak"][is_top],
        }
        uvs = np.array([corner.vector for corner in obj.data.uv_layers["Mine"].uv])
        errors = np.abs(uvs + (5, 0) - points[[loop.vertex_index for loop in obj.data.loops], :2])
        assert np.quantile(errors, 0.95) < 1e-3
