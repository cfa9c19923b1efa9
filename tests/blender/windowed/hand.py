"""A hand on the mouse and the keys. It looks at Blender to aim, but acts through events alone."""

from itertools import pairwise

import bpy
import numpy as np
import rig
from bpy_extras.view3d_utils import location_3d_to_region_2d
from scenes import is_busy

# In pixels: a little under the height of a button, and how far the mouse moves between two events of a stroke.
ROW = 18
STRIDE = 14
# Across the sidebar, as shares of its width: these meet every button of a row.
COLUMNS = (0.2, 0.7, 0.45, 0.8, 0.09)
KEYS = dict(zip("0123456789", "ZERO ONE TWO THREE FOUR FIVE SIX SEVEN EIGHT NINE".split(), strict=True))  # noqa: SIM905
KEYS |= {".": "PERIOD", "-": "MINUS"}

_seen = {}


def sidebar():
    return next(region for region in rig.view3d()["area"].regions if region.type == "UI")


def middle():
    region = rig.view3d()["region"]
    return region.x + region.width / 3, region.y + region.height / 2


def send(kind, value, at, **keys):
    rig.view3d()["window"].event_simulate(kind, value, x=round(at[0]), y=round(at[1]), **keys)


def move(at):
    send("MOUSEMOVE", "NOTHING", (at[0] + 1, at[1]))
    send("MOUSEMOVE", "NOTHING", at)
    yield


def key(kind, at=None, **keys):
    at = at or middle()
    yield from move(at)
    for value in ("PRESS", "RELEASE"):
        send(kind, value, at, **keys)
        yield
    yield 0.2


def drag(path, button="LEFTMOUSE"):
    yield from move(path[0])
    yield 0.1
    send(button, "PRESS", path[0])
    yield
    for number, at in enumerate(path[1:]):
        send("MOUSEMOVE", "NOTHING", at)
        # Each wait costs a redraw.
        if number % 8 == 0:
            yield
    yield
    send(button, "RELEASE", path[-1])
    yield 0.2


def pixel(point, region=None):
    region = region or rig.view3d()["region"]
    return np.add(location_3d_to_region_2d(region, region.data, point), (region.x, region.y))


def draw(points, region=None):
    """Trace the places on the screen where these points are seen."""
    corners = [pixel(point, region) for point in points]
    sides = (np.linspace(a, b, 1 + int(np.hypot(*(b - a)) / STRIDE), endpoint=False) for a, b in pairwise(corners))
    yield from drag([*np.concatenate(list(sides)), corners[-1]])


def orbit(right, up):
    start = np.array(middle())
    yield from drag(np.linspace(start, start + (right, up), 6), "MIDDLEMOUSE")


def settle():
    yield 0.3
    yield from rig.until(lambda: not is_busy(), "the engine")
    yield 0.2


def open_the_tab():
    yield from key("SPACE", ctrl=True)
    yield from key("N")
    yield 0.5
    region = sidebar()
    for y in range(region.y + region.height - ROW, region.y, -2 * ROW):
        if region.active_panel_category != "VRSketch":
            yield from key("LEFTMOUSE", (region.x + region.width - 10, y))


def under_the_mouse():
    """The operator call or the property that the button stands for, as its tooltip would say."""
    with bpy.context.temp_override(**rig.view3d() | {"region": sidebar()}):
        if bpy.ops.ui.copy_python_command_button.poll():
            bpy.ops.ui.copy_python_command_button()
            return bpy.context.window_manager.clipboard
        return bpy.context.property[1] if bpy.context.property else ""


class RIG_OT_look(bpy.types.Operator):
    """Notes what is under the mouse at each press of F13, so that a whole sweep needs no redraw."""

    bl_idname, bl_label = "rig.look", "Look"

    def execute(self, context):
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context, event):
        if event.type == "F13":
            _seen[event.mouse_x, event.mouse_y] = under_the_mouse()
        return {"FINISHED"} if event.type == "F14" else {"PASS_THROUGH"}


bpy.utils.register_class(RIG_OT_look)


def sweep(places):
    with bpy.context.temp_override(**rig.view3d()):
        bpy.ops.rig.look()
    for x, y in places:
        # The first move leaves the last button, and the second enters the next.
        send("MOUSEMOVE", "NOTHING", (x + 1, y))
        send("MOUSEMOVE", "NOTHING", (x, y))
        send("F13", "RELEASE", (x, y))
    send("F14", "RELEASE", places[-1])
    yield from rig.until(lambda: "RIG_OT_look" not in rig.view3d()["window"].modal_operators, "the sweep")


def find(words):
    """Run the mouse over the sidebar to find the button whose call or property has these words."""
    region = sidebar()
    rows = range(region.y + region.height - ROW, region.y, -ROW)
    everywhere = [(round(region.x + share * region.width), y) for share in COLUMNS for y in rows]
    for is_stale in (False, True):
        if is_stale:
            yield from sweep(everywhere)
        # Between buttons Blender names the last one, so only a button's first place is sure.
        for at in [at for at in everywhere if words in _seen.get(at, "")]:
            yield from move(at)
            yield
            if words in under_the_mouse():
                return at
    raise AssertionError(f"The sidebar has no button for {words}")


def press(words):
    yield from key("LEFTMOUSE", (yield from find(words)))


def type_into(words, number):
    at = yield from find(words)
    yield from key("RET", at)
    for letter in str(number):
        send(KEYS[letter], "PRESS", at, unicode=letter)
        send(KEYS[letter], "RELEASE", at)
    yield from key("RET", at)
