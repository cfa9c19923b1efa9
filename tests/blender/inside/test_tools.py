"""New Sketch, examples, Mesh to Sketch, import and export."""

import bpy
import numpy as np
import pytest
from scenes import (
    TABLE,
    assert_same_strokes,
    assert_solid_on,
    drawing_of,
    generate,
    module,
    pencil,
    preferences,
    seen_strokes,
)


def test_new_sketch_is_ready_to_draw_and_warms_the_engine():
    module("backend").stop()
    bpy.ops.vrsketch.new_sketch()
    assert bpy.context.mode == "PAINT_GREASE_PENCIL" and bpy.context.object.data.layers.active.current_frame()
    assert module("backend").state() == "Starting"
    assert bpy.context.scene.tool_settings.gpencil_sculpt.lock_axis == "VIEW"
    for modifiers in (1, 0):
        bpy.ops.vrsketch.toggle_mirror()
        assert len(bpy.context.object.modifiers) == modifiers


@pytest.mark.parametrize("start", [bpy.ops.vrsketch.new_sketch, bpy.ops.vrsketch.add_example])
def test_a_new_sketch_starts_at_the_first_variation(start):
    pencil()
    generate(variation=1)
    bpy.data.batch_remove(list(bpy.data.objects))
    start()
    assert bpy.context.scene.vrsketch.seed == 0


def test_example_lands_at_the_cursor():
    bpy.context.scene.cursor.location = (10, 0, 0)
    bpy.ops.vrsketch.add_example(example="chair")
    assert np.concatenate(seen_strokes())[:, 0].min() > 9
    assert_solid_on(generate(), seen_strokes())


@pytest.mark.parametrize(("output", "kind"), [("GREASE_PENCIL", "GREASEPENCIL"), ("CURVES", "CURVE")])
def test_mesh_to_sketch_and_back(output, kind):
    bpy.ops.mesh.primitive_uv_sphere_add(radius=2, location=(5, 0, 1))
    assert bpy.ops.vrsketch.mesh_to_sketch(output=output) == {"FINISHED"}
    assert bpy.context.object.type == kind
    np.testing.assert_allclose(np.linalg.norm(np.concatenate(seen_strokes()) - (5, 0, 1), axis=1), 2, atol=0.04)
    assert_solid_on(generate(), seen_strokes())


def test_color_by_order():
    obj = pencil()
    bpy.ops.vrsketch.color_by_order()
    green = [stroke.points[0].vertex_color[1] for stroke in drawing_of(obj).strokes]
    assert green == sorted(set(green))


@pytest.mark.parametrize("name", ["table.curves", "стол 1.JSON", "table.obj"])
def test_export_and_import(name, tmp_path):
    pencil().location.x = 4
    bpy.ops.vrsketch.export_sketch(filepath=str(tmp_path / name))
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.vrsketch.import_sketch(directory=str(tmp_path), files=[{"name": name}])
    assert_same_strokes(seen_strokes(), [stroke + (4, 0, 0) for stroke in TABLE])


def test_a_bad_file_is_named(tmp_path):
    (tmp_path / "bad.curves").write_text("v 2\n0 0\n")
    with pytest.raises(RuntimeError, match=r"bad\.curves: line 2"):
        bpy.ops.vrsketch.import_sketch(filepath=str(tmp_path / "bad.curves"))
    assert not bpy.data.objects


def test_strokes_snap_to_the_reference_and_pairs_are_never_overwritten(tmp_path):
    bpy.ops.mesh.primitive_uv_sphere_add(radius=0.5)
    sphere = bpy.context.object
    pencil(TABLE[:1])
    bpy.context.scene.vrsketch_reference, preferences().pairs = sphere, str(tmp_path)
    (stroke,) = seen_strokes()
    assert len(stroke) > 50
    np.testing.assert_allclose(np.linalg.norm(stroke, axis=1), 0.5, atol=0.01)
    for _ in range(2):
        bpy.ops.vrsketch.save_training_pair()
    assert sorted(path.name.partition(".")[2] for path in tmp_path.iterdir()) == ["1.json", "2.json", "off"]
    bpy.context.scene.vrsketch_reference = None
    assert_same_strokes(seen_strokes(), TABLE[:1])


def test_a_reference_image_lies_behind_the_drawing(tmp_path):
    bpy.data.images.new("Picture", 4, 4).save(filepath=str(tmp_path / "picture.png"))
    (tmp_path / "broken.png").write_text("no picture")
    bpy.ops.vrsketch.new_sketch()
    with pytest.raises(RuntimeError, match=r"broken\.png is not"):
        bpy.ops.vrsketch.add_reference_image(filepath=str(tmp_path / "broken.png"))
    bpy.ops.vrsketch.add_reference_image(filepath=str(tmp_path / "picture.png"))
    image = bpy.data.objects["Front Reference"]
    assert image.empty_image_depth == "BACK" and image.matrix_world.col[2].y == pytest.approx(-1)
    assert len(bpy.data.objects) == len(bpy.data.images) == 2 and bpy.context.mode == "PAINT_GREASE_PENCIL"
