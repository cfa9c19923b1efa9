"""The manual's five objects, each from an empty scene, by mouse and keys alone.

It leaves the manual's pictures and the Example menu's sketches in out/.
"""

import os
import time
from pathlib import Path

import bmesh
import bpy
import hand
import numpy as np
import rig
from figures import arc, closed, front, side
from mathutils.bvhtree import BVHTree
from scenes import results, seen_strokes, world_vertices

OUT = Path("out").absolute()


def layer(role, **sliders):
    yield from hand.press(f"role='{role}'")
    for name, value in sliders.items():
        yield from hand.type_into(f"vrsketch_layer.{name}", value)


class Solid:
    """The one result, to be probed with rays."""

    def __init__(self):
        (obj,) = results()
        mesh = bmesh.new()
        mesh.from_mesh(obj.data)
        mesh.transform(obj.matrix_world)
        assert all(edge.is_contiguous for edge in mesh.edges) and not obj.vrsketch.is_preview
        self.tree, self.vertices = BVHTree.FromBMesh(mesh), world_vertices(obj)

    def spans(self, start, direction):
        """The stretches of a ray that are inside, as distances from its start."""
        start, direction, hits = np.array(start, float), np.array(direction, float), [0.0]
        while (hit := self.tree.ray_cast(start + (hits[-1] + 1e-4) * direction, direction))[0]:
            hits.append(hits[-1] + 1e-4 + hit[3])
        return np.reshape(hits[1:], (-1, 2))

    def across(self, y, z):
        """The widths of what a line from left to right passes through."""
        return np.ptp(self.spans((-5, y, z), (1, 0, 0)), axis=1)


def mug():
    yield from layer("REVOLVE")
    yield from hand.draw(front((0, 0.2), (0.5, 0.2), (0.6, 0.26), (0.64, 0.4), (0.66, 1.7)))
    yield from layer("TUBE", thickness=0.17)
    yield from hand.draw(front(*arc(0.64, 0.98, 0.52, 0.44, 90, -90)))
    yield from hand.press("use_hollow")
    solid = yield from finish("mug", 3)
    rim = solid.vertices[solid.vertices[:, 2] > 1.6]
    assert np.ptp(rim[:, 0]) / np.ptp(rim[:, 1]) < 1.02, "round"
    assert 5 - solid.spans((0, 0, 5), (0, 0, -1))[0, 0] < 0.5, "hollow and open"
    assert len(solid.across(0, 0.98)) == 3 and not len(solid.spans((0.85, -5, 0.98), (0, 1, 0))), "an open handle"


def chair():
    yield from hand.press("'SIDE'")
    yield from layer("EXTRUDE", thickness=1.1, bevel=0.1)
    yield from hand.draw(side(*closed((-0.6, 1), (0.55, 1), (0.55, 1.14), (-0.6, 1.14))))
    yield from hand.draw(side(*closed((0.48, 1.6), (0.6, 1.58), (0.7, 2.2), (0.58, 2.22))))
    yield from layer("TUBE", thickness=0.12, spread=0.9)
    yield from hand.draw(side((-0.48, 1.05), (-0.55, 0)))
    yield from hand.draw(side((0.66, 2.1), (0.48, 1.05), (0.64, 0)))
    solid = yield from finish("chair", 8)
    assert len(solid.across(-0.52, 0.4)) == len(solid.across(0.58, 0.4)) == 2, "four legs"
    assert solid.across(0, 1.07)[0] > 1 and solid.across(0.59, 1.9)[0] > 1, "a seat and a back"


def horse():
    yield from hand.press("'SIDE'")
    yield from layer("INFLATE")
    head = (-0.62, 1.45), (-0.8, 1.72), (-0.98, 1.6), (-1.14, 1.5), (-1.26, 1.54), (-1.26, 1.66), (-0.98, 2.02)
    ear = (-0.9, 2.08), (-0.88, 2.26), (-0.76, 2.08), (-0.55, 1.92), (-0.36, 1.66), (-0.16, 1.52)
    back = (0.25, 1.46), (0.6, 1.54), (0.85, 1.46), (0.96, 1.25), (0.88, 1), (0.6, 0.9), (0.1, 0.84), (-0.35, 0.88)
    yield from hand.draw(side(*closed(*head, *ear, *back, (-0.56, 1.02), (-0.62, 1.22))))
    yield from layer("INFLATE", spread=0.34)
    fore = (-0.5, 1.2), (-0.5, 0.85), (-0.47, 0.5), (-0.46, 0.14), (-0.52, 0), (-0.34, 0), (-0.35, 0.5), (-0.26, 0.85)
    yield from hand.draw(side(*closed(*fore, (-0.22, 1.2), (-0.36, 1.32))))
    hind = (0.46, 1.25), (0.5, 0.9), (0.72, 0.52), (0.73, 0.14), (0.67, 0), (0.85, 0), (0.88, 0.54), (0.82, 0.85)
    yield from hand.draw(side(*closed(*hind, (0.88, 1.22), (0.68, 1.4))))
    yield from layer("INFLATE")
    tail = (0.84, 1.44), (1.05, 1.46), (1.22, 1.25), (1.28, 0.9), (1.2, 0.55), (1.08, 0.9), (1.06, 1.22), (0.86, 1.3)
    yield from hand.draw(side(*closed(*tail)))
    solid = yield from finish("horse", 4)
    assert len(solid.across(-0.41, 0.3)) == len(solid.across(0.8, 0.3)) == 2, "four separate legs"
    assert not len(solid.across(0.2, 0.5)) and len(solid.across(0.2, 1.2)) == 1


def car():
    yield from hand.press("'SIDE'")
    yield from layer("EXTRUDE", thickness=1.1, bevel=0.2)
    roof = (-1.3, 0.56), (-1.2, 0.68), (-0.6, 0.76), (-0.25, 1.16), (0.6, 1.16), (0.92, 0.78), (1.25, 0.72), (1.3, 0.55)
    yield from hand.draw(side(*closed((-1.3, 0.25), *roof, (1.3, 0.25))))
    yield from layer("EXTRUDE", thickness=0.24, spread=1)
    for y in (-0.78, 0.78):
        yield from hand.draw(side(*arc(y, 0.28, 0.28, 0.28)))
    yield from layer("CUT")
    yield from hand.draw(side(*closed((-0.43, 0.78), (0.1, 0.78), (0.1, 1.06), (-0.19, 1.06))))
    yield from hand.draw(side(*closed((0.2, 0.78), (0.76, 0.78), (0.54, 1.06), (0.2, 1.06))))
    solid = yield from finish("car", 6)
    assert len(solid.across(-0.78, 0.1)) == len(solid.across(0.78, 0.1)) == 2, "four wheels"
    assert not len(solid.across(0, 0.1)) and solid.across(0, 0.5)[0] > 1


def sword():
    yield from layer("EXTRUDE", thickness=0.07, bevel=1)
    yield from hand.draw(front(*closed((-0.13, 0.6), (-0.12, 2.05), (0, 2.35), (0.12, 2.05), (0.13, 0.6))))
    yield from layer("TUBE", thickness=0.11)
    yield from hand.draw(front((-0.42, 0.72), (-0.25, 0.63), (0, 0.6), (0.25, 0.63), (0.42, 0.72)))
    yield from layer("REVOLVE")
    yield from hand.draw(front((0, 0.6), (0.055, 0.58), (0.07, 0.38), *arc(0, 0.1, 0.11, 0.1, 62, -90)[::4]))
    solid = yield from finish("sword", 4)
    middle, edge = (np.ptp(solid.spans((x, -5, 1.4), (0, 1, 0))) for x in (0, 0.11))
    assert edge < middle / 2 and middle < solid.across(0, 1.4)[0] / 3, "a flat blade with edges"
    assert abs(np.ptp(solid.spans((0, -5, 0.38), (0, 1, 0))) / solid.across(0, 0.38)[0] - 1) < 0.1, "a round grip"


def finish(name, most_strokes):
    assert len(seen_strokes()) <= most_strokes
    yield from hand.settle()
    assert results()[0].vrsketch.is_preview
    yield from hand.press("generate_shape()")
    yield from hand.settle()
    is_side = abs(rig.view3d()["region"].data.view_matrix[2][0]) > 0.5
    drawn = yield from picture()
    yield from hand.orbit(90 if is_side else -60, -55 if name == "mug" else -35)
    yield 0.5
    rig.screenshot(OUT / f"{name}-window.png")
    bpy.ops.vrsketch.export_sketch(filepath=str(OUT / f"{name}.json"))
    yield from hand.key("TAB", ctrl=True)
    yield from hand.key("FOUR")
    yield from hand.key("H")
    yield from hand.key("A")
    yield from hand.key("NUMPAD_PERIOD")
    yield from hand.key("NUMPAD_MINUS")
    yield from hand.key("A", alt=True)
    rig.screenshot(OUT / f"{name}.png", np.hstack([drawn, (yield from picture())]))
    yield from hand.key("H", alt=True)
    return Solid()


def picture():
    """The middle of the viewport, at half size."""
    yield from hand.move((hand.sidebar().x + 100, hand.sidebar().y + hand.sidebar().height - 10))
    yield 0.7
    return rig.screen()[84:690, 310:970].reshape(303, 2, 330, 2, 3).mean(axis=(1, 3))


def steps():
    rig.install()
    yield from hand.key("ESC")
    yield from hand.open_the_tab()
    yield from hand.key("ACCENT_GRAVE", ctrl=True)
    OUT.mkdir(exist_ok=True)
    for make in (mug, chair, horse, car, sword):
        if make.__name__ not in os.environ.get("BLENDER_TEST_ONLY", make.__name__):
            continue
        print(time.strftime("%X"), make.__name__)
        yield from hand.press("new_sketch")
        yield 0.5
        yield from make()
        yield from hand.key("A")
        yield from hand.key("DEL")
        assert not bpy.context.scene.objects


rig.run(steps())
