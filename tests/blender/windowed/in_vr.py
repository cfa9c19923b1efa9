"""Draws a table with scripted controllers, and uses every control."""

import os
import time
from pathlib import Path

import bpy
import numpy as np
import rig
from player import Player
from scenes import TABLE, assert_solid_on, module, preferences, results, seen_strokes, world_vertices

FOLDER = Path(os.environ["BLENDER_TEST_FOLDER"])
LOWERED_TABLE = [0.7 * (stroke - (0, 0, 0.3)) for stroke in TABLE]


def draw_and_generate(player):
    for stroke in LOWERED_TABLE:
        yield from player.draw(stroke)
    np.testing.assert_allclose(np.concatenate(seen_strokes()), np.concatenate(LOWERED_TABLE), atol=1e-3)
    strokes = bpy.context.object.data.layers[0].frames[0].drawing.strokes
    assert strokes[0].points[-1].delta_time > 0 and strokes[1].time_start > strokes[0].time_start
    yield from player.click("main")
    assert_solid_on(results()[0], LOWERED_TABLE)
    yield from player.draw([(0.3, 0, 0.5), (0.4, 0, 0.9), (0.7, 0, 1.1)], release=False)
    yield from player.hold()
    yield from player.click("off")
    assert len(seen_strokes()) == 5 and len(results()) == 1


def palette_buttons(player):
    first = world_vertices(results()[0])
    yield from player.press("Next")
    assert len(results()) == 1 and not np.array_equal(world_vertices(results()[0]), first)
    yield from player.press("Mirror")
    assert len(seen_strokes()) == 9, "the top is its own image"
    yield from player.press("Undo")
    assert len(seen_strokes()) == 5

    yield from player.press("Live")
    yield from player.press("Erase")
    yield from player.draw([LOWERED_TABLE[1].mean(axis=0)])
    yield from player.press("Erase")
    np.testing.assert_allclose(seen_strokes()[1], LOWERED_TABLE[2], atol=1e-3)
    yield from player.draw([(0, 0, 0.49), (0, 0, 1.2)])
    yield from player.settle()
    assert results()[0].vrsketch.is_preview and world_vertices(results()[0])[:, 2].max() > 1.1
    yield from player.press("Live")

    yield from player.settle()
    yield from player.press("Add")
    low = {(*vertex,) for vertex in world_vertices(results()[0]) if vertex[2] < 0.2}
    yield from player.draw([(0.3, 0.1, 0.49), (0.3, 0.1, 1.5)])
    yield from player.press("Generate")
    vertices = world_vertices(results()[0])
    assert "Add" in module("vr.state").state.lit and vertices[:, 2].max() > 1.45 and low <= {*map(tuple, vertices)}

    old = bpy.context.object
    yield from player.press("Keep")
    assert bpy.context.object != old and not results()[0].vrsketch.is_preview
    yield from player.draw(LOWERED_TABLE[1])
    yield from player.press("Generate")
    assert len(seen_strokes()) == 1 and len(results()) == 2


def roles(player):
    yield from player.press("tube")
    yield from player.press("Thicker")
    yield from player.draw([(0, 0, 0), (0, 0, 0.5)])
    (target,) = module("scene.targets").find_targets(bpy.context)
    sketch, metre = target.sketch, module("vr.state").state.metre
    assert sketch.roles[-1] == "tube" and "tube" in module("vr.state").state.lit
    np.testing.assert_allclose([sketch.thicknesses[-1], 2 * sketch.radii[-1]], 0.0225 * metre, rtol=1e-3)
    yield from player.press("shape")
    yield from player.press("Erase")
    yield from player.draw([(0, 0, 0.25)])
    yield from player.press("Erase")
    assert len(seen_strokes()) == 1


def navigation(player):
    session, state = bpy.context.window_manager.xr_session_state, module("vr.state").state
    stock = session.actionmaps.find(session, "blender_default").actionmap_items
    ours = session.actionmaps.find(session, "vrsketch").actionmap_items
    assert len(stock.find("teleport").user_paths) == 2 and stock.find("nav_reset") and not stock.find("draw")
    assert [b.profile for b in ours.find("draw").bindings] == [b.profile for b in stock.find("teleport").bindings]
    assert ours.find("draw").haptic_amplitude > 0

    metre = state.metre
    for spread, squeeze in ((0.1, 1), (0.1, 1), (0.15, 1), (0.2, 1), (0.2, 0)):
        yield from player.hold(*({"at": (side * spread, 1.3, -0.4), "squeeze": squeeze} for side in (1, -1)))
    assert abs(state.metre / metre - 1) > 0.2
    with bpy.context.temp_override(**rig.view3d()):
        bpy.ops.mesh.primitive_plane_add(size=500, location=(0, 0, -4))
    grab = [{"at": (x, 1.3, -0.4), "squeeze": 1} for x in (-0.2, -0.3, -0.4)]
    for moves in (grab, [{"stick": (0, 1)}] * 2, [{"trigger": 1, "pitch": -0.8}] * 2 + [{"pitch": -0.8}]):
        before = session.navigation_location.copy()
        for hand in [*moves, {}]:
            yield from player.hold(off=hand)
        assert (session.navigation_location - before).length > 0.01, moves
    bpy.data.objects.remove(bpy.context.object)
    line = np.array(session.viewer_pose_location) + state.metre * np.array([(0.1, 0.5, 0), (0.2, 0.5, 0.1)])
    yield from player.draw(line)
    np.testing.assert_allclose(seen_strokes()[-1], line, atol=1e-3)
    yield from player.press("Recenter")
    assert session.navigation_location.length == 0


def snapping(player):
    yield from player.press("Keep")
    with bpy.context.temp_override(**rig.view3d()):
        bpy.ops.mesh.primitive_uv_sphere_add(radius=0.5)
    bpy.context.scene.vrsketch_reference, preferences().pairs = bpy.context.object, str(FOLDER / "pairs")
    yield from player.draw([(0.7, -0.1, 0.2), (0.2, -0.7, 0), (-0.4, -0.4, -0.3)])
    np.testing.assert_allclose(np.linalg.norm(np.concatenate(seen_strokes()), axis=1), 0.5, atol=0.01)
    yield from player.press("Save Pair")
    assert sorted(path.suffix for path in (FOLDER / "pairs").iterdir()) == [".json", ".off"]
    bpy.context.scene.vrsketch_reference = None


def assert_half_a_metre_across_and_ahead(sketch):
    metre, eyes = module("vr.state").state.metre, bpy.context.window_manager.xr_session_state.viewer_pose_location
    middle = np.mean(sketch.bound_box, axis=0)
    np.testing.assert_allclose([max(sketch.dimensions), (middle - eyes)[1]], 0.5 * metre, rtol=0.05)


def interruptions(player):
    line = np.array([(0.1, 0, 0), (0.3, 0, 0.3)])
    yield from player.draw(line, release=False)
    yield from player.hold({"at": (0, 0, 0), "trigger": 1, "active": False})
    yield from player.hold()
    np.testing.assert_allclose(seen_strokes()[-1], line, atol=1e-3)

    yield from player.draw(line + 0.2, release=False)
    yield from player.stop()
    assert len(seen_strokes()) == 3

    yield from player.start()
    yield from player.draw(line + 0.4)
    with bpy.context.temp_override(**rig.view3d()):
        bpy.ops.ed.undo()
    yield from rig.until(lambda: not module("vr.state").state.running, "the end of the session")
    assert len(seen_strokes()) == 3

    preferences().left_handed, player.main, player.off = True, "left", "right"
    preferences().controllers, bpy.context.scene.unit_settings.scale_length = "REVERB_G2", 0.01
    yield from player.start()
    assert_half_a_metre_across_and_ahead(bpy.context.object)
    yield from player.draw(line)
    assert len(seen_strokes()) == 4
    bpy.ops.wm.save_as_mainfile(filepath=str(FOLDER / "saved.blend"))
    yield from player.draw(line - 0.1, release=False)


def after_opening_a_file():
    """Opening a file ends modal operators, and with them the steps above, so these run on a timer."""
    yield 2
    assert len(seen_strokes()) == 4 and not module("vr.state").state.running


def steps():
    rig.install()
    player = Player()
    yield from player.start()
    for step in (draw_and_generate, palette_buttons, roles, navigation, snapping, interruptions):
        print(time.strftime("%X"), step.__name__)
        yield from step(player)
    rig.run(after_opening_a_file())
    bpy.app.timers.register(lambda: bpy.ops.wm.open_mainfile(filepath=str(FOLDER / "saved.blend")) and None)
    yield 60


rig.run(steps(), modal=True)
