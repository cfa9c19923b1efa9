"""A horn, a hole and a higher skull for Suzanne, with the mouse and Live."""

import bpy
import numpy as np
import rig
from hand import draw, key, open_the_tab, orbit, press, settle
from scenes import module, world_vertices


def head():
    return bpy.data.objects["Suzanne"]


def height():
    return world_vertices(head())[:, 2].max()


def steps():
    rig.install()
    yield from key("ESC")
    with bpy.context.temp_override(**rig.view3d()):
        bpy.ops.mesh.primitive_monkey_add()
        head().data.shade_smooth()
    yield from open_the_tab()
    yield from press("draw_on_mesh")
    yield 1
    yield from draw([(0.45, 0, 0.8), (0.7, 0, 1.1), (0.8, 0, 1.6)])
    yield from settle()
    assert height() > 1.5, module("live").state.message

    yield from key("Z", ctrl=True)
    yield from settle()
    assert height() < 1 and len(head().data.polygons) == 500
    yield from key("Z", ctrl=True, shift=True)
    yield from settle()
    assert height() > 1.5

    for mode, points in (
        ("CUT", [(0.13 * np.cos(angle), 0, 0.62 + 0.13 * np.sin(angle)) for angle in np.linspace(0, 2 * np.pi, 16)]),
        ("RESHAPE", [(-0.7, 0, 0.65), (-0.55, 0, 1.05), (-0.35, 0, 1.15), (-0.1, 0, 0.98)]),
    ):
        faces, bpy.context.scene.vrsketch_edit_mode = len(head().data.polygons), mode
        yield from draw(points)
        yield from settle()
        assert len(head().data.polygons) > faces and height() > 1.5, module("live").state.message
    yield from orbit(-40, -15)
    yield 1
    rig.screenshot("out/editing.png")


rig.run(steps())
