"""Picking a box of a cage, turning it, undoing that, and splitting the mesh."""

import bpy
import hand
import numpy as np
import rig
from mathutils import Euler
from scenes import parts, shown_vertices, world_vertices


def call(operator, **properties):
    with bpy.context.temp_override(**rig.view3d()):
        operator("INVOKE_DEFAULT", True, **properties)
    yield from hand.settle()


def shape():
    return parts()[0].parent.vrsketch_assembly.follower


def bend():
    return np.abs(shown_vertices(shape()) - world_vertices(shape())).max()


def turn(last_key):
    for kind in ("R", "Y"):
        yield from hand.key(kind)
    for digit in "30":
        hand.send(hand.KEYS[digit], "PRESS", hand.middle(), unicode=digit)
        hand.send(hand.KEYS[digit], "RELEASE", hand.middle())
    yield 0.5
    assert bend() > 0.1
    yield from hand.key(last_key)
    yield 0.5


def undo():
    yield from hand.key("Z", ctrl=True)
    yield 0.5


def steps():
    rig.install()
    yield from hand.key("ESC")
    yield from hand.open_the_tab()
    yield from call(bpy.ops.vrsketch.add_example, example="car")
    sketch = bpy.context.object
    yield from call(bpy.ops.vrsketch.generate_shape)
    yield from call(bpy.ops.vrsketch.generate_parts)
    sketch.hide_set(True)
    view, points = rig.view3d()["area"].spaces.active.region_3d, world_vertices(shape())
    view.view_rotation, view.view_location = Euler((1.25, 0, 0.9)).to_quaternion(), points.mean(axis=0)
    view.view_distance = 1.8 * np.ptp(points, axis=0).max()
    yield 1

    wheel = max(
        (obj for obj in parts() if obj.name.startswith("Wheel")), key=lambda obj: obj.location.x - obj.location.y
    )
    corner = max(world_vertices(wheel), key=lambda at: at[0] - at[1] - at[2])
    yield from hand.key("LEFTMOUSE", tuple(hand.pixel(corner)))
    assert bpy.context.object == wheel
    name = wheel.name

    yield from turn("ESC")
    assert not shape().data.shape_keys
    yield from turn("RET")
    assert bend() > 0.1
    rig.screenshot("out/cage.png")
    yield from undo()
    assert bend() < 1e-4

    # As when a number is typed into the sidebar, the step is stored before the mesh hears of it.
    bpy.data.objects[name].location.z += 0.3
    bpy.ops.ed.undo_push(message="Location")
    yield 1
    assert bend() > 0.1
    yield from undo()
    yield from undo()
    assert bend() < 1e-4 and bpy.data.objects[name].select_get()

    yield from call(bpy.ops.vrsketch.split_parts)
    pieces = bpy.context.selected_objects
    assert sum(obj.name.startswith("Wheel") for obj in pieces) == 4
    for obj in pieces:
        obj.location += (obj.location - view.view_location) / 3
    yield 1
    rig.screenshot("out/pieces.png")


rig.run(steps())
