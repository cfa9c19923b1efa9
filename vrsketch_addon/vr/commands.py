"""What the palette's and the controllers' buttons do."""

import bpy
from bpy.types import Context

from .. import live, status
from ..edit_records import edit_mode, is_locked_at_hand, set_edit_mode
from ..properties import record_of
from ..roles import ROLES
from ..scene.edits import edited_mesh
from ..scene.pencil import mirror_of, next_sketch, toggle_mirror
from ..scene.results import results_from
from ..stubs import operators
from . import actions, palette
from .pen import THICKER, choose_role, current_sketch, erase_nearest, extend_stroke, finish_stroke, scale_thickness
from .state import HANDS, state

# A stroke ends when the trigger is pulled less than this. It starts at a deeper pull, so a tremble does not break it.
RELEASED = 0.25


def note_press(action: str) -> None:
    """Called in VR's own context, which is the only safe place to undo. All else waits for `follow_controllers`."""
    name = palette.touched() if action == actions.DRAW else action.title()
    if state.drawing:
        return
    state.message = ""
    if name is None:
        state.drawing = True
    elif name != "Undo":
        state.commands.append(name)
    else:
        try:
            bpy.ops.ed.undo()
        except RuntimeError:
            state.message = "Nothing to undo"
        state.undone_on_desktop = False


def follow_controllers(context: Context) -> None:
    while state.commands:
        _run_command(context, state.commands.pop(0))
    if not state.drawing:
        return
    at, session = state.poses[state.main_hand].translation.copy(), context.window_manager.xr_session_state
    state.drawing = (
        session.action_state_get(context, actions.OUR_SET, actions.DRAW, HANDS[state.main_hand])[0] > RELEASED
    )
    if state.drawing:
        if not state.erasing:
            extend_stroke(context, at)
    elif erase_nearest(context, at) if state.erasing else finish_stroke(context):
        bpy.ops.ed.undo_push(message="Erase in VR" if state.erasing else "Draw in VR")


def lit_edit(context: Context) -> str | None:
    """The button of the edit that strokes now make, if they make one."""
    return edit_mode(context.scene).title() if is_locked_at_hand(context) or edited_mesh(context) else None


def _choose_edit(context: Context, name: str) -> None:
    """It locks the sketch's shape. Pressed again, it unlocks it."""
    if not edited_mesh(context):
        operators().lock_shape("EXEC_DEFAULT", True, lock=lit_edit(context) != name)
    set_edit_mode(context.scene, name.upper())


def _generate(context: Context, variation: int = 0) -> None:
    if status.running:
        return
    if edited_mesh(context):
        operators().edit_shape("INVOKE_DEFAULT", True)
    else:
        operators().generate_shape("INVOKE_DEFAULT", True, variation=variation)


def _run_command(context: Context, name: str) -> None:
    sketch = current_sketch(context)
    try:
        if name in ("Generate", "Next"):
            _generate(context, int(name == "Next"))
        elif name in palette.EDITS:
            _choose_edit(context, name)
        elif name in ROLES:
            choose_role(context, sketch, name)
            bpy.ops.ed.undo_push(message="Start Layer")
        elif name in ("Thicker", "Thinner"):
            scale_thickness(context, sketch, THICKER if name == "Thicker" else 1 / THICKER)
            bpy.ops.ed.undo_push(message=name)
        elif name == "Erase":
            state.erasing = not state.erasing
        elif name == "Live":
            live.switch(context, not live.state.on)
        elif name == "Recenter":
            bpy.ops.wm.xr_navigation_reset()
        elif name == "Save Pair":
            operators().save_training_pair()
            state.message = "Pair saved"
        elif name == "Mirror":
            toggle_mirror(sketch)
            bpy.ops.ed.undo_push(message="Mirror")
        elif name == "Keep":
            _keep(context, sketch)
    except RuntimeError as error:
        state.message = status.operator_error(error)


def _keep(context: Context, sketch: bpy.types.Object) -> None:
    """Leave the shape where it is, at full quality, and put a new sketch in the old one's place."""
    results = results_from(context, {sketch.session_uid})
    if not results or any(record_of(obj).is_preview for obj in results):
        _generate(context)
    new = next_sketch(context, sketch)
    new.matrix_world = sketch.matrix_world
    if mirror_of(sketch):
        toggle_mirror(new)
    state.sketch = new.session_uid
    bpy.ops.ed.undo_push(message="Keep and New Sketch")
