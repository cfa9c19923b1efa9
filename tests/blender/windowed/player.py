"""A scripted person in the simulated headset."""

import bpy
import rig
from mathutils import Vector
from scenes import is_busy, module

REST = {"left": (-0.16, 1.47, -0.3), "right": (0.2, 1.45, -0.4)}


class Player:
    def __init__(self):
        self.pads, self.eyes = rig.Controllers(), 0
        self.main, self.off = "right", "left"
        bpy.types.SpaceView3D.draw_handler_add(self.count_eye, (), "XR", "POST_VIEW")

    def count_eye(self):
        self.eyes += 1

    def frames(self, count=2):
        goal = self.eyes + 2 * count
        yield from rig.until(lambda: self.eyes >= goal, "headset frames")

    def hold(self, main=(), off=()):
        hands = {self.main: main, self.off: off}
        self.pads.send(**{name: {"at": REST[name], **dict(hand)} for name, hand in hands.items()})
        yield from self.frames()

    def start(self):
        self.pads.send()
        with bpy.context.temp_override(**rig.view3d()):
            bpy.ops.vrsketch.vr_session("INVOKE_DEFAULT")
        yield from self.frames(3)

    def stop(self):
        with bpy.context.temp_override(**rig.view3d()):
            bpy.ops.vrsketch.vr_session("INVOKE_DEFAULT")
        yield from rig.until(lambda: not module("vr.state").state.running, "the end of the session")

    def reach(self, point):
        """Where a hand must be to touch a point of the world, judged from where the head is."""
        session = bpy.context.window_manager.xr_session_state
        x, y, z = (Vector(point) - session.viewer_pose_location) / module("vr.state").state.metre
        return x, 1.6 + z, -y

    def draw(self, points, release=True):
        for point in points:
            yield from self.hold({"at": self.reach(point), "trigger": 1})
        if release:
            yield from self.hold({"at": self.reach(points[-1])})

    def press(self, name):
        palette = module("vr.palette")
        yield from self.draw([palette.matrix() @ Vector((*palette.CENTRES[name], 0))])
        yield from self.settle()

    def click(self, hand):
        yield from self.hold(**{hand: {"a": True}})
        yield from self.hold()
        yield from self.settle()

    def settle(self):
        yield from self.frames(1)
        yield from rig.until(lambda: not is_busy(), "the engine")
