"""Takes a picture in the headset, and times our work in each frame while drawing into a sketch of 500 strokes."""

import time
from statistics import median

import bpy
import numpy as np
import rig
from player import Player
from scenes import TABLE, draw, drawing_of, module, results

# Where the simulated headset shows both eyes, less the empty sky and floor.
EYES = np.s_[180:480, :960]


def milliseconds(work):
    times = []
    for _ in range(50):
        start = time.thread_time()
        work()
        times.append(1000 * (time.thread_time() - start))
    return median(times)


def generating_ticks(player):
    """What each call of the operator costs the main thread, from the button to the full mesh."""
    operator, times = module("operators.shapes").VRSKETCH_OT_generate_shape, []

    def timed(method):
        def call(self, context, event):
            start = time.thread_time()
            result = method(self, context, event)
            times.append(1000 * (time.thread_time() - start))
            return result

        return call

    operator.invoke, operator.modal = timed(operator.invoke), timed(operator.modal)
    yield from player.click("main")
    del operator.invoke, operator.modal
    ticks = ", ".join(f"{ms:.1f}" for ms in times if ms > 0.3)
    print(f"generating {len(results()[0].data.polygons):,} faces, ticks over 0.3 ms: {ticks}")


def steps():
    rig.install()
    player, table = Player(), [0.6 * (stroke - (0, 0, 0.1)) + (0.15, 0.5, 0) for stroke in TABLE]
    yield from player.start()
    for stroke in table:
        yield from player.draw(stroke)
    yield from player.click("main")
    yield from generating_ticks(player)
    yield from player.press("tube")
    yield from player.draw([(0.3, 0.4, 0.55), (0.35, 0.3, 0.8), (0.5, 0.1, 0.9), (0.65, 0, 0.75)], release=False)
    yield from player.frames()
    rig.screenshot("out/vr.png", rig.screen()[EYES])

    bpy.context.object.vrsketch_layer.role = "SHAPE"
    draw(drawing_of(bpy.context.object), np.cumsum(np.random.default_rng(0).normal(0, 0.02, (500, 50, 3)), axis=1))
    state, session = module("vr.state").state, module("vr.session")
    state.stroke, state.times = state.stroke * 50, state.times * 50
    eyes = []
    handler = bpy.types.SpaceView3D.draw_handler_add(
        lambda: eyes.append(milliseconds(module("vr.overlay").draw)), (), "XR", "POST_VIEW"
    )
    yield from player.frames(1)
    bpy.types.SpaceView3D.draw_handler_remove(handler, "XR")
    tick = milliseconds(lambda: session.tick(bpy.context))
    print(f"each frame: controllers {tick:.2f} ms, and the overlay {median(eyes):.2f} ms an eye")
    yield from player.hold()
    for _ in range(2):
        yield from generating_ticks(player)


rig.run(steps(), modal=True)
