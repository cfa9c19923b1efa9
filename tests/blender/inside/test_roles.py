"""Layers have roles and sliders, which stay with them."""

import bpy
import numpy as np
import pytest
from scenes import draw, generate, module, pencil, results, set_live, settle, world_vertices

PROFILE = [(0, 0, 0), (0.5, 0, 0), (0.5, 0, 1)]
ROD = [(0, 2, 0), (0, 2.2, 1)]


def draw_as(role, stroke, **sliders):
    obj = bpy.context.object
    bpy.ops.vrsketch.start_layer(role=role)
    for name, value in sliders.items():
        setattr(obj.vrsketch_layer, name, value)
    draw(obj.data.layers.active.current_frame().drawing, [stroke])
    obj.data.update_tag()


def seen():
    return module("scene.targets").whole_sketch(bpy.context)


def size_of(obj):
    return np.ptp(world_vertices(obj), axis=0)


def test_an_empty_layer_changes_its_role_and_a_used_one_is_left():
    bpy.ops.vrsketch.new_sketch()
    draw_as("REVOLVE", PROFILE)
    draw_as("TUBE", ROD, thickness=0.1)
    layers = bpy.context.object.data.layers
    assert [layer.name for layer in layers] == ["Revolve", "Tube"] and layers[0].tint_color != layers[1].tint_color
    bpy.ops.vrsketch.choose_layer(name="Revolve")
    assert bpy.context.object.vrsketch_layer.role == "REVOLVE" and not bpy.context.object.vrsketch_layer.thickness


def test_roles_stay_with_their_layers(tmp_path):
    obj = pencil()
    draw_as("TUBE", ROD, thickness=0.1)
    draw_as("REVOLVE", PROFILE)
    layers = obj.data.layers
    layers[0].hide, layers["Tube"].name = True, "Handle"
    layers.move_top(layers["Handle"])
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert seen().roles.tolist() == ["revolve", "tube"] and seen().thicknesses == pytest.approx([0, 0.1])


def test_sliders_and_the_center_line_go_with_the_object():
    obj = pencil([])
    draw_as("REVOLVE", [(0.3, 0, 0), (0.5, 0, 0.5), (0.3, 0, 1)])
    draw_as("TUBE", ROD, thickness=0.1, spread=0.3)
    obj.location, obj.scale = (7, 3, 0), (2, 2, 2)
    generate()
    assert not bpy.data.materials, "a role's colour is not the shape's"
    vase, *rods = sorted(results(), key=lambda result: result.location.y)
    np.testing.assert_allclose([size_of(vase)[:2], vase.location[:2]], [(2, 2), (7, 3)], atol=0.05)
    assert np.ptp(np.concatenate([world_vertices(rod) for rod in rods])[:, 0]) == pytest.approx(0.8, abs=0.02)


def test_live_follows_a_slider_and_hollow():
    obj = pencil([])
    draw_as("EXTRUDE", [*PROFILE, (0, 0, 1), PROFILE[0]], thickness=0.2)
    set_live(True)
    obj.vrsketch_layer.thickness = 0.6
    settle()
    (result,) = results()
    assert size_of(result)[1] == pytest.approx(0.6, abs=0.01)
    bpy.context.scene.vrsketch.use_hollow, bpy.context.scene.vrsketch.wall = True, 0.05
    settle()
    assert (result.matrix_world @ result.ray_cast((0, 0, 5), (0, 0, -1))[1]).z == pytest.approx(0.05, abs=0.01)


def test_a_file_has_the_same_roles_as_the_scene(tmp_path):
    pencil().location.x = 4
    draw_as("EXTRUDE", PROFILE, thickness=0.2, spread=0.5, bevel=0.3)
    draw_as("REVOLVE", PROFILE)
    before = seen()
    bpy.ops.vrsketch.export_sketch(filepath=str(tmp_path / "a.json"))
    bpy.ops.vrsketch.import_sketch(filepath=str(tmp_path / "a.json"))
    assert seen().roles.tolist() == before.roles.tolist() and before.is_exact.sum() == 2
    for name in ("points", "thicknesses", "spreads", "bevels", "pivots"):
        np.testing.assert_allclose(getattr(seen(), name), getattr(before, name), atol=1e-5)


@pytest.mark.parametrize("name", ["mug", "kitchen_chair", "horse", "car", "sword"])
def test_the_tutorials_examples_are_one_object_each(name):
    bpy.context.scene.cursor.location = (10, 5, 0)
    bpy.ops.vrsketch.add_example(example=name)
    result = generate()
    assert (
        results() == [result] and size_of(result).max() < 3 and result.vrsketch.settings.use_hollow == (name == "mug")
    )


def test_next_object_finishes_this_one_and_starts_beside_it():
    bpy.ops.vrsketch.new_sketch()
    first = bpy.context.object
    draw_as("REVOLVE", PROFILE)
    bpy.context.scene.vrsketch.use_hollow = True
    set_live(True)
    bpy.ops.vrsketch.next_object()
    settle()
    (result,) = results()
    assert not result.vrsketch.is_preview and result.vrsketch.settings.use_hollow and not first.visible_get()
    assert (np.array(bpy.context.object.location[:2]) > 1).all() and not bpy.context.scene.vrsketch.use_hollow
