"""Live changes a result when its strokes or settings change, and at no other time."""

import bpy
import numpy as np
import pytest
from scenes import (
    BOX,
    TABLE,
    add_strokes,
    assert_solid_on,
    draw,
    drawing_of,
    generate,
    module,
    pencil,
    results,
    select,
    set_live,
    settle,
    world_vertices,
)


def test_live_mode_ends_on_the_newest_strokes():
    live, sketch = module("live"), pencil(TABLE[:1])
    bpy.context.window_manager.vrsketch_live = True
    for leg in TABLE[1:]:
        live.tick(bpy.context)
        draw(drawing_of(sketch), [leg])
        sketch.data.update_tag()
        bpy.context.view_layer.update()
        assert len(live.state.pending) <= 1
    settle()
    (result,) = results()
    assert_solid_on(result, TABLE)
    assert sketch.show_in_front and result.vrsketch.is_preview

    generate(variation=1)
    settle()
    assert not result.vrsketch.is_preview
    bpy.context.scene.vrsketch.seed = 2
    live.note_change()
    settle()
    assert result.vrsketch.is_preview

    drawing_of(sketch).remove_strokes()
    sketch.data.update_tag()
    bpy.context.view_layer.update()
    settle()
    assert not results()


def test_an_older_sketch_keeps_its_mesh_and_its_settings():
    settings, older = bpy.context.scene.vrsketch, pencil()
    settings.seed, settings.topology, settings.face_count = 3, "BUDGET", 800
    result = generate()
    before = world_vertices(result)
    select(pencil([stroke + 5 for stroke in BOX]))
    settings.seed, settings.topology = 0, "DENSE"
    set_live(True)
    select(older)
    settle()
    np.testing.assert_array_equal(world_vertices(result), before)
    assert not result.vrsketch.is_preview and settings.seed == 3

    add_strokes(older, [[(0, 0, 1), (0, 0, 2)]])
    settle()
    assert result.vrsketch.is_preview
    set_live(False)
    assert not any(obj.vrsketch.is_preview for obj in results())
    assert result.vrsketch.settings.seed == 3 and len(result.data.polygons) <= 800


def test_an_undo_of_something_else_leaves_a_finished_mesh():
    pencil()
    before = world_vertices(generate())
    set_live(True)
    bpy.ops.ed.undo_push()
    bpy.context.scene.cursor.location.x = 1
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    settle()
    np.testing.assert_array_equal(world_vertices(*results()), before)


@pytest.mark.parametrize("had_result", [False, True])
def test_undo_and_redo_over_a_draft(had_result):
    sketch = pencil()
    if had_result:
        generate()
    # Several steps in which neither the scene nor the result changes, so that undo does not read them back.
    for x in (0, 0, 0, 0, 3):
        sketch.location.x = x
        bpy.ops.ed.undo_push()
    set_live(True)
    for step, x in ((bpy.ops.ed.undo, 0), (bpy.ops.ed.redo, 3), (bpy.ops.ed.undo, 0)):
        step()
        assert all(obj.data in bpy.data.meshes[:] for obj in results())
        settle()
        assert_solid_on(*results(), [stroke + (x, 0, 0) for stroke in TABLE])


def test_undoing_a_move_of_sketch_and_draft_leaves_one_draft():
    sketch, result = pencil(), generate()
    for x in (0, 0, 3):
        sketch.location.x = x
        result.location.x += x
        bpy.ops.ed.undo_push()
    add_strokes(sketch, [[(0, 0, 1), (0, 0, 2)]])
    set_live(True)
    bpy.ops.ed.undo()
    settle()
    assert len(results()) == 1 and world_vertices(results()[0])[:, 0].max() < 1.1
