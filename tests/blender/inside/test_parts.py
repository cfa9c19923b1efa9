"""Generate Parts, its sliders, its program and the mesh that follows."""

import sys
from pathlib import Path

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
        lambda obj: setattr(obj, "name", "Leg"),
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
    before = [shown_vertices(obj) for obj in originals]
    select(top.parent, *originals[not with_mesh :])
    bpy.ops.object.duplicate(linked=linked)
    bpy.context.object.vrsketch_part.width = 4
    assert np.ptp(shown_vertices(bpy.context.object)[:, 0]) == pytest.approx(4, abs=0.01)
    for obj, vertices in zip(originals, before, strict=True):
        np.testing.assert_array_equal(shown_vertices(obj), vertices)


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
    before = [shown_vertices(obj) for obj in objects]
    np.testing.assert_allclose(before[0].max(axis=0), corners().max(axis=0), atol=0.15)
    top.vrsketch_part.width *= 1.01
    assert len(parts()) == len(objects) - 1
    for obj, vertices in zip(objects, before, strict=True):
        assert 0 < np.abs(shown_vertices(obj) - vertices).max() < 0.05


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
