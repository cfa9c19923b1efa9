"""From install to a chair, as a new user would, and then what such a user does wrong."""

import signal
import time
from pathlib import Path

import bpy
import numpy as np
import rig
from hand import draw, key, settle
from mathutils import Euler
from scenes import TABLE, assert_solid_on, is_busy, module, results, seen_strokes, wire, world_vertices

SEAT = [(0, -0.5, 0), (0.5, -0.5, 0), (0.5, 0.5, 0), (0, 0.5, 0)]
BACK = [(0, 0.5, 1.1), (0.48, 0.5, 1.1), (0.48, 0.5, 0.55), (0, 0.5, 0.55)]


def call(operator, **properties):
    """As a button does: invoked, with an undo step."""
    with bpy.context.temp_override(**rig.view3d()):
        return operator("INVOKE_DEFAULT", True, **properties)


def look_from_the_side(path):
    space = rig.view3d()["area"].spaces.active
    space.region_3d.view_rotation, space.region_3d.view_perspective = Euler((1.2, 0, 0.6)).to_quaternion(), "PERSP"
    yield 1.5
    rig.screenshot(path)


def draw_a_chair():
    call(bpy.ops.vrsketch.new_sketch)
    call(bpy.ops.vrsketch.toggle_mirror)
    view = rig.view3d()["region"].data
    view.view_distance, view.view_location = 5, (0.3, 0, 0.1)
    call(bpy.ops.vrsketch.drawing_plane, plane="TOP")
    yield 1
    yield from draw(SEAT)
    call(bpy.ops.vrsketch.drawing_plane, plane="FRONT")
    bpy.context.scene.cursor.location.y = 0.5
    yield 0.5
    yield from draw([(0.48, 0.5, 0.55), (0.46, 0.5, 0), (0.46, 0.5, -0.9)])
    yield from draw(BACK)
    bpy.context.scene.cursor.location.y = -0.46
    yield from draw([(0.46, -0.46, 0), (0.46, -0.46, -0.9)])
    yield from settle()
    assert len(seen_strokes()) == 8
    assert_solid_on(results()[0], seen_strokes())
    assert results()[0].vrsketch.is_preview
    yield from look_from_the_side("out/live.png")


def undo_takes_back_a_stroke_not_a_preview():
    yield from key("Z", ctrl=True)
    yield from settle()
    assert len(seen_strokes()) == 6
    _, y, z = world_vertices(results()[0]).T
    assert not ((y < -0.3) & (z < -0.6)).any()
    yield from key("Z", ctrl=True, shift=True)
    yield from settle()
    assert len(seen_strokes()) == 8 and len(results()) == 1


def generate_is_one_undo_step():
    assert call(bpy.ops.vrsketch.generate_shape) == {"RUNNING_MODAL"}
    yield from settle()
    assert len(results()) == 1 and not results()[0].vrsketch.is_preview
    yield from look_from_the_side("out/chair.png")
    yield from key("Z", ctrl=True)
    assert len(seen_strokes()) == 8 and all(obj.vrsketch.is_preview for obj in results())
    yield from settle()
    bpy.context.window_manager.vrsketch_live = False
    yield from settle()
    assert [obj.vrsketch.is_preview for obj in results()] == [False]


def draw_on_the_surface():
    call(bpy.ops.vrsketch.drawing_plane, plane="SURFACE")
    yield from draw([(0.1, -0.2, 0), (0.3, 0.1, 0)])
    assert np.abs(seen_strokes()[4][:, 2]).max() < 0.08


def one_undo_step_from_edit_mode():
    call(bpy.ops.object.mode_set, mode="OBJECT")
    bpy.data.batch_remove(list(bpy.data.objects))
    wire()
    call(bpy.ops.ed.undo_push)
    call(bpy.ops.object.editmode_toggle)
    call(bpy.ops.vrsketch.generate_shape)
    yield from settle()
    assert len(results()) == 1 and bpy.context.object.mode == "EDIT"
    yield from key("Z", ctrl=True)
    assert not results() and len(seen_strokes()) == len(TABLE)
    yield from key("Z", ctrl=True, shift=True)
    assert_solid_on(results()[0], TABLE)
    yield from key("Z", ctrl=True)
    call(bpy.ops.object.mode_set, mode="OBJECT")


def start_a_stalled_job():
    backend = module("backend")
    backend.start()
    yield from rig.until(lambda: backend.worker.device, "the engine")
    backend.worker.process.send_signal(signal.SIGSTOP)
    call(bpy.ops.vrsketch.generate_shape)
    yield 0.5
    assert is_busy()
    return backend.worker.process


def interruptions():
    process = yield from start_a_stalled_job()
    rig.screenshot("out/working.png")
    yield from key("ESC")
    assert not is_busy() and not results() and process.poll() is not None

    process = yield from start_a_stalled_job()
    process.kill()
    yield from settle()
    assert not results() and "The engine stopped" in module("backend").state()
    yield from key("ESC")

    process = yield from start_a_stalled_job()
    call(bpy.ops.object.delete, confirm=False)
    process.send_signal(signal.SIGCONT)
    yield from settle()
    assert not results()
    yield from key("ESC")
    yield from key("Z", ctrl=True)

    process = yield from start_a_stalled_job()
    yield from key("Z", ctrl=True, shift=True)
    yield from key("Z", ctrl=True)
    process.send_signal(signal.SIGCONT)
    yield from settle()
    assert_solid_on(results()[0], TABLE)

    yield from start_a_stalled_job()
    bpy.ops.wm.read_homefile(use_empty=True, load_ui=False)
    yield 0.5
    assert not is_busy() and not results()


def drop_a_file():
    call(bpy.ops.vrsketch.import_sketch, directory=str(Path("examples").absolute()), files=[{"name": "table.curves"}])
    yield 0.3
    assert len(seen_strokes()) == 5
    bpy.data.batch_remove(list(bpy.data.objects))


def edit_parts():
    bpy.context.scene.cursor.location = (0, 0, -0.9)
    call(bpy.ops.vrsketch.add_example, example="chair")
    sketch = bpy.context.object
    for operator in (bpy.ops.vrsketch.generate_shape, bpy.ops.vrsketch.generate_parts):
        assert call(operator) == {"RUNNING_MODAL"}
        yield from settle()
    sketch.hide_set(True)
    seat = bpy.context.object.vrsketch_part
    width = seat.width
    seat.width *= 1.7
    call(bpy.ops.ed.undo_push)
    call(bpy.ops.vrsketch.edit_program)
    rig.view3d()["area"].spaces.active.region_3d.view_location = (1.2, 0.8, 0.1)
    yield from look_from_the_side("out/parts.png")
    editor = next(area for area in rig.view3d()["window"].screen.areas if area.type == "TEXT_EDITOR")
    with bpy.context.temp_override(window=rig.view3d()["window"], area=editor):
        assert "reflect" in bpy.context.edit_text.as_string() and bpy.ops.vrsketch.run_program() == {"FINISHED"}
    yield from key("Z", ctrl=True)
    record = bpy.context.object.parent.vrsketch_assembly
    assert bpy.context.object.vrsketch_part.width == width and record.text.as_string() == record.generated
    assert not record.follower.data.shape_keys
    bpy.data.batch_remove(list(bpy.data.objects))


def no_headset():
    try:
        call(bpy.ops.vrsketch.vr_session)
    except RuntimeError as error:
        assert "OpenXR runtime" in str(error) and not bpy.data.objects
    else:
        raise AssertionError("VR started without a runtime")
    yield from key("ESC")


def open_the_panel():
    area = rig.view3d()["area"]
    area.spaces.active.show_region_ui = True
    yield 1
    next(region for region in area.regions if region.type == "UI").active_panel_category = "VRSketch"


def steps():
    rig.install()
    yield from key("ESC")
    for step in (
        open_the_panel,
        draw_a_chair,
        undo_takes_back_a_stroke_not_a_preview,
        generate_is_one_undo_step,
        draw_on_the_surface,
        one_undo_step_from_edit_mode,
        interruptions,
        drop_a_file,
        edit_parts,
        no_headset,
    ):
        print(time.strftime("%X"), step.__name__)
        yield from step()


rig.run(steps())
