"""The add-on must see strokes as the user does."""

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
    curve,
    drawing_of,
    generate,
    link,
    moved,
    pencil,
    seen_strokes,
    select,
    wire,
)

KINDS = pytest.mark.parametrize("make", [pencil, curve, wire])
SQUARE = np.array([(1, 0, 0), (0, 1, 0), (-1, 0, 0), (0, -1, 0)], dtype=float)


@KINDS
def test_order_and_world_transform(make):
    obj = make()
    obj.parent = link(bpy.data.objects.new("Parent", None))
    obj.parent.location, obj.parent.scale, obj.rotation_euler = (3, 1, -2), (-2, 1, 0.5), (0.3, 0.2, 1)
    found = seen_strokes()
    assert_same_strokes(found, moved(TABLE, obj.matrix_world))
    assert obj.matrix_world.determinant() < 0


@KINDS
def test_mirror_modifier(make):
    half = [stroke + (2, 0, 0) for stroke in TABLE]
    make(half).modifiers.new("Mirror", "GREASE_PENCIL_MIRROR" if make is pencil else "MIRROR")
    assert_same_strokes(seen_strokes(), half + [stroke * (-1, 1, 1) for stroke in half])


@pytest.mark.parametrize(
    ("make", "mode"), [(pencil, "PAINT_GREASE_PENCIL"), (pencil, "EDIT"), (curve, "EDIT"), (wire, "EDIT")]
)
def test_generates_from_other_modes(make, mode):
    obj = make()
    bpy.ops.object.mode_set(mode=mode)
    assert_solid_on(generate(), TABLE)
    assert obj.mode == mode and bpy.context.object == obj


@pytest.mark.parametrize(("make", "operators"), [(pencil, "grease_pencil"), (curve, "curve"), (wire, "mesh")])
def test_sees_edits_in_progress(make, operators):
    make()
    bpy.ops.object.mode_set(mode="EDIT")
    getattr(bpy.ops, operators).select_all(action="SELECT")
    getattr(bpy.ops, operators).duplicate()
    assert len(seen_strokes()) == 2 * len(TABLE)


@KINDS
def test_reading_leaves_nothing_behind(make):
    make()
    before = [list(blocks) for blocks in (bpy.data.objects, bpy.data.meshes, bpy.data.curves)]
    seen_strokes()
    assert [list(blocks) for blocks in (bpy.data.objects, bpy.data.meshes, bpy.data.curves)] == before


def test_hidden_layers_groups_and_materials_are_left_out():
    obj = pencil()
    add_layer(obj, "Hidden", BOX).hide = True
    group = obj.data.layer_groups.new("Group")
    obj.data.layers.move_to_layer_group(add_layer(obj, "Grouped", BOX), group)
    group.hide = True
    for hide in (False, True):
        obj.data.materials.append(material := bpy.data.materials.new("Ink"))
        bpy.data.materials.create_gpencil_data(material)
        material.grease_pencil.hide = hide
    for stroke in add_layer(obj, "Invisible ink", BOX).frames[0].drawing.strokes:
        stroke.material_index = 1
    assert_same_strokes(seen_strokes(), TABLE)


def test_current_frame():
    add_layer(pencil(), "Lines", BOX, frame=10)
    bpy.context.scene.frame_set(9)
    assert_same_strokes(seen_strokes(), TABLE)
    bpy.context.scene.frame_set(12)
    assert_same_strokes(seen_strokes(), BOX)


def test_layer_transform_and_parent():
    obj = pencil()
    obj.location.x = 1
    layer = obj.data.layers[0]
    layer.translation = (0, 0, 2)
    assert_same_strokes(seen_strokes(), [stroke + (1, 0, 2) for stroke in TABLE])
    layer.parent = bpy.data.objects.new("Parent", None)
    bpy.context.scene.collection.objects.link(layer.parent)
    layer.parent.location.y = 5
    assert_same_strokes(seen_strokes(), [stroke + (0, 5, 2) for stroke in TABLE])


def test_cyclic_strokes_are_closed():
    drawing_of(pencil([SQUARE, SQUARE + 3])).strokes[0].cyclic = True
    curve([SQUARE - 3]).data.splines[0].use_cyclic_u = True
    assert_same_strokes(seen_strokes(), [SQUARE[[0, 1, 2, 3, 0]], SQUARE + 3, SQUARE[[0, 1, 2, 3, 0]] - 3])


@pytest.mark.parametrize("add", ["primitive_bezier_circle_add", "primitive_nurbs_circle_add"])
@pytest.mark.parametrize("look", ["plain", "bevelled", "filled"])
def test_splines_give_their_middle_line(add, look):
    getattr(bpy.ops.curve, add)()
    data = bpy.context.object.data
    data.bevel_depth = 0.2 * (look == "bevelled")
    if look == "filled":
        data.dimensions, data.fill_mode = "2D", "BOTH"
    (stroke,) = seen_strokes()
    assert len(stroke) > 20 and (stroke[0] == stroke[-1]).all()
    np.testing.assert_allclose(np.linalg.norm(stroke, axis=1), 1, atol=0.01)


@pytest.mark.parametrize("kind", ["BEZIER", "CATMULL_ROM", "NURBS"])
def test_pencil_splines_are_evaluated(kind):
    obj = pencil([TABLE[1], SQUARE, TABLE[2]])
    strokes = drawing_of(obj).strokes
    strokes[1].cyclic = True
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.grease_pencil.select_all(action="DESELECT")
    drawing_of(obj).strokes[1].select = True
    bpy.ops.grease_pencil.set_curve_type(type=kind) if bpy.app.version < (4, 5) else drawing_of(obj).set_types(
        type=kind, indices=[1]
    )
    first, spline, last = seen_strokes()
    assert_same_strokes([first, last], TABLE[1:3])
    assert len(spline) > 20 and (spline[0] == spline[-1]).all()
    assert 0.6 < np.linalg.norm(spline, axis=1).min() <= np.linalg.norm(spline, axis=1).max() < 1.01


def test_hair_curves():
    curve()
    bpy.ops.object.convert(target="CURVES")
    assert_same_strokes(seen_strokes(), TABLE)


@pytest.mark.skipif(bpy.app.version < (5, 2), reason="scripts cannot add annotation strokes")
def test_annotations_are_used_when_no_sketch_is_selected():
    notes = bpy.context.scene.annotation = bpy.data.annotations.new("Notes")
    for strokes, hide in ((TABLE, False), (BOX, True)):
        layer = notes.layers.new("Note")
        layer.annotation_hide, frame = hide, layer.frames.new(1)
        for points in strokes:
            stroke = frame.strokes.new()
            stroke.points.add(len(points))
            stroke.points.foreach_set("co", points.ravel())
    bpy.ops.mesh.primitive_cube_add()
    assert_same_strokes(seen_strokes(), TABLE)
    assert_solid_on(generate(), TABLE)


def test_annotations_of_an_old_file():
    path = Path(__file__).parents[4] / "shared/sketches/legacy-blend/latk_logo.blend"
    if not path.exists():
        pytest.skip("needs the reference sketches")
    bpy.ops.wm.open_mainfile(filepath=str(path), load_ui=False)
    select()
    assert len(seen_strokes()) > 5
    assert len(generate().data.polygons) > 1000


@KINDS
def test_selected_strokes(make):
    obj = make()
    if make is pencil:
        for index, stroke in enumerate(drawing_of(obj).strokes):
            stroke.select = index in (0, 2)
    elif make is curve:
        for index, spline in enumerate(obj.data.splines):
            spline.points[0].select = index in (0, 2)
    else:
        for vertex in obj.data.vertices:
            vertex.select = vertex.index in (0, 1, 7, 8)
    bpy.context.scene.vrsketch.scope = "SELECTED"
    assert_same_strokes(seen_strokes(), [TABLE[0], TABLE[2]])
