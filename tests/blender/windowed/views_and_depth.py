"""Front and side drawings, their variations, and the ways to give a stroke its depth, by mouse and keys."""

import time

import bpy
import hand
import numpy as np
import rig
from figures import arc, closed, front, side
from scenes import module, results, seen_strokes, world_vertices


def outlook():
    return module("mouse.state").outlook


def cursor():
    return bpy.context.scene.cursor.location


def two_views():
    yield from hand.press("new_sketch")
    yield 0.5
    half = (0, 0), (0.4, 0.02), (0.72, 0.35), (0.8, 0.8), (0.6, 1.25), (0.24, 1.5), (0.2, 1.85), (0.36, 2.1), (0, 2.1)
    yield from hand.draw(front(*half, *((-x, z) for x, z in half[-2::-1])))
    yield from hand.settle()
    assert list(outlook().views) == [1] and len(results()) == 1
    yield from hand.press("'SIDE'")
    np.testing.assert_allclose(outlook().guides[0], [(2, 0), (2, 2.1)], atol=0.02)
    half = (0, 0), (0.25, 0.02), (0.38, 0.35), (0.4, 0.8), (0.34, 1.25), (0.2, 1.5), (0.2, 1.85), (0.36, 2.1), (0, 2.1)
    yield from hand.draw(side(*half, *((-y, z) for y, z in half[-2::-1])))
    yield from hand.settle()
    assert sorted(outlook().views) == [0, 1] and not outlook().in_3d
    np.testing.assert_allclose(np.ptp(world_vertices(*results()), axis=0), (1.6, 0.8, 2.1), atol=0.15)
    yield from hand.press("four_views")
    yield 1
    rig.screenshot("out/views.png")
    regions = [region for region in rig.view3d()["area"].regions if region.type == "WINDOW"]
    in_front = next(region for region in regions if region.data.view_matrix[2][1] < -0.99)
    yield from hand.press("role='TUBE'")
    yield from hand.draw(front(*arc(-0.45, 1.45, 0.45, 0.4, 60, 250)), in_front)
    assert np.abs(seen_strokes()[-1][:, 1]).max() < 1e-4 < np.ptp(seen_strokes()[-1][:, 0]) - 0.5
    yield from hand.press("four_views")
    yield from hand.settle()


def variations():
    gallery = module("variations.gallery")
    assert not gallery.gallery.icons
    x, y = yield from hand.find("use_hollow")
    yield from hand.key("LEFTMOUSE", (x, y - 2 * hand.ROW))
    yield from rig.until(lambda: len(gallery.gallery.icons) == gallery.PAGE, "the thumbnails")
    pictures = {tuple(preview.image_pixels) for preview in gallery._previews.values()}
    assert len(pictures) == gallery.PAGE and all(0.1 < np.mean(np.not_equal(each, 0)) < 0.9 for each in pictures)
    yield 0.5
    rig.screenshot("out/variations.png")
    yield from hand.press("number=3")
    yield from hand.settle()
    assert [(obj.vrsketch.settings.seed, obj.vrsketch.is_preview) for obj in results()] == [(2, False)]
    yield from hand.key("LEFTMOUSE", (x, y - 2 * hand.ROW))


def next_object():
    last = bpy.context.object
    yield from hand.press("next_object")
    yield from hand.settle()
    assert not last.visible_get() and bpy.context.mode == "PAINT_GREASE_PENCIL" and len(results()) == 1
    assert bpy.context.scene.vrsketch.seed == 0 and min(bpy.context.object.location[:2]) > 2


def the_plane_is_never_edge_on():
    origin = np.array(bpy.context.object.location)
    yield from hand.press("'SIDE'")
    yield from hand.key("NUMPAD_1")
    yield 0.5
    yield from hand.draw(origin + front((0, 1), (0.5, 1.5)))
    np.testing.assert_allclose(seen_strokes()[0][[0, -1]], origin + front((0, 1), (0.5, 1.5)), atol=0.03)
    yield from hand.key("Z", ctrl=True)


def moving_the_plane():
    origin = np.array(bpy.context.object.location)
    for _ in range(3):
        yield from hand.key("WHEELUPMOUSE", ctrl=True)
    np.testing.assert_allclose(cursor(), origin + (0, 0.3, 0), atol=1e-5)
    yield from hand.type_into("vrsketch_depth", 0)
    # The blue arrow lifts the top plane.
    grip = hand.pixel(origin + (-1.05 * 1.44, 0, 0)) + (0, 40)
    yield from hand.drag(np.linspace(grip, grip + hand.pixel(origin + (0, 0, 1)) - hand.pixel(origin), 5))
    np.testing.assert_allclose(cursor(), origin + (0, 0, 1), atol=0.03)
    assert bpy.context.mode == "PAINT_GREASE_PENCIL"


def legs_take_their_depth_from_the_top():
    origin = np.array(bpy.context.object.location)
    corners = origin + [(-0.8, -0.5, 1), (0.8, -0.5, 1), (0.8, 0.5, 1), (-0.8, 0.5, 1)]
    yield from hand.press("'TOP'")
    yield 0.5
    yield from hand.draw(closed(*corners))
    yield from hand.press("'FRONT'")
    yield from hand.orbit(-50, -55)
    for corner in corners:
        yield from hand.draw([corner, corner - (0, 0, 0.9)])
        yield from hand.settle()
    yield from hand.key("Z", ctrl=True)
    yield from hand.settle()
    assert len(seen_strokes()) == 4
    np.testing.assert_allclose(seen_strokes()[-1][0], corners[2], atol=0.08)
    yield from hand.key("Z", ctrl=True, shift=True)
    yield from hand.settle()
    for corner, leg in zip(corners, seen_strokes()[1:], strict=True):
        np.testing.assert_allclose(leg[[0, -1]], [corner, corner - (0, 0, 0.9)], atol=0.08)


def a_stroke_rises_from_the_shape():
    start = np.array(bpy.context.object.location) + (0.3, -0.2, 1)
    yield from hand.draw([start, start + (0, 0, 1)])
    yield from hand.settle()
    np.testing.assert_allclose(seen_strokes()[-1][[0, -1]], [start, start + (0, 0, 1)], atol=0.09)
    rig.screenshot("out/depth.png")


def steps():
    rig.install()
    yield from hand.key("ESC")
    yield from hand.open_the_tab()
    for step in (
        two_views,
        variations,
        next_object,
        the_plane_is_never_edge_on,
        moving_the_plane,
        legs_take_their_depth_from_the_top,
        a_stroke_rises_from_the_shape,
    ):
        print(time.strftime("%X"), step.__name__)
        yield from step()


rig.run(steps())
