"""Starting and running a VR sketching session, and passing on what its controllers do."""

import contextlib
from typing import Any

import addon_utils
import bpy
from bpy.types import Context, Event, Operator
from mathutils import Matrix, Quaternion, Vector

from .. import backend, live, status
from ..roles import active_role
from ..scene.pencil import active_pencil, begin_sketch, mirror_of
from ..status import redraw
from ..stubs import pencil_of, untyped
from . import actions
from .state import State, state

# In scene units: an empty sketch is taken to be as large as Blender's own primitives.
SKETCH_SIZE = 2.0
# In real metres: the sketch looks this large, and its middle is this far from the eyes, so all of it is within reach.
APPARENT_SIZE = 0.5
FROM_EYES = Vector((0, 0.5, -0.25))
NO_RUNTIME = (
    "No OpenXR runtime with a headset was found. Install SteamVR, Meta Quest Link or Monado, "
    "make it the active OpenXR runtime, and connect the headset"
)


def is_in_vr(context: Context) -> bool:
    return context.window_manager.xr_session_state is not None


def read_poses(context: Context) -> None:
    session, settings = context.window_manager.xr_session_state, context.window_manager.xr_session_settings
    scale = settings.base_scale * getattr(session, "viewer_scale", session.navigation_scale)
    for hand in (0, 1):
        turn = Quaternion(session.controller_aim_rotation_get(context, hand)[:])
        state.poses[hand] = Matrix.LocRotScale(session.controller_aim_location_get(context, hand), turn, (scale,) * 3)


def _place_viewer(context: Context, sketch: bpy.types.Object) -> None:
    size = max(sketch.dimensions[:]) if _has_strokes(sketch) else SKETCH_SIZE
    middle = sketch.matrix_world @ (sum(map(Vector, sketch.bound_box), Vector()) / 8)
    settings = context.window_manager.xr_session_settings
    scale = (size or SKETCH_SIZE) / APPARENT_SIZE
    # From 5.1, Blender multiplies the base pose's scale and place by these.
    view_scale = getattr(settings, "view_scale", None)
    zoom = view_scale * context.scene.unit_settings.scale_length if view_scale else 1
    settings.base_scale = scale / zoom
    settings.base_pose_type, settings.base_pose_angle = "CUSTOM", 0
    settings.base_pose_location = (middle - FROM_EYES * scale) / zoom
    # The selection's outline would make every stroke look thick.
    settings.clip_start, settings.show_selection = 0.02, False
    settings.use_positional_tracking, settings.use_absolute_tracking = True, False
    settings.show_custom_overlays = settings.show_controllers = True


def _has_strokes(sketch: bpy.types.Object) -> bool:
    return any(len(frame.drawing.strokes) for layer in pencil_of(sketch).layers for frame in layer.frames)


class VRSKETCH_OT_vr_session(Operator):
    """Draw with a VR headset and controllers, or stop doing so"""

    bl_idname = "vrsketch.vr_session"
    bl_label = "Sketch in VR"

    def execute(self, context: Context) -> set[str]:
        if is_in_vr(context):
            return bpy.ops.wm.xr_session_toggle()
        if not bpy.app.build_options.xr_openxr or bpy.app.background:
            self.report({"ERROR"}, "This Blender has no VR support. Use a windowed build for Windows or Linux")
            return {"CANCELLED"}
        left_handed = backend.preferences().left_handed
        vars(state).update(vars(State(main_hand=int(not left_handed))))
        if not self._start_blenders_session(context):
            self.report({"ERROR"}, NO_RUNTIME)
            return {"CANCELLED"}
        from . import overlay

        backend.warm_up()
        sketch = active_pencil(context) or begin_sketch(context)
        context.view_layer.update()
        _place_viewer(context, sketch)
        bpy.ops.ed.undo_push(message=self.bl_label)
        state.running, state.sketch = True, sketch.session_uid
        self._overlay = bpy.types.SpaceView3D.draw_handler_add(overlay.draw, (), "XR", "POST_VIEW")
        # Not `bpy.app.timers`: after a VR frame, older Blenders give those no context.
        self._timer = context.window_manager.event_timer_add(0.01, window=context.window)
        _ACTIVE.append(self)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[str]:
        if not is_in_vr(context):
            from .pen import finish_stroke

            if finish_stroke(context):
                bpy.ops.ed.undo_push(message="Draw in VR")
            self.cancel(context)
            return {"FINISHED", "PASS_THROUGH"}
        if state.undone_on_desktop:
            state.undone_on_desktop = False
            bpy.ops.wm.xr_session_toggle()
            self.report({"WARNING"}, "VR has been stopped. During a session, undo with the controller")
        elif event.type == "TIMER":
            tick(context)
        return {"PASS_THROUGH"}

    def cancel(self, context: Context) -> None:
        if self in _ACTIVE:
            _ACTIVE.remove(self)
            state.running = False
            bpy.types.SpaceView3D.draw_handler_remove(self._overlay, "XR")
            context.window_manager.event_timer_remove(self._timer)
            redraw(context)

    def _start_blenders_session(self, context: Context) -> bool:
        def create_actions(*_: Any) -> None:
            actions.create_actions(bpy.context, state.main_hand, backend.preferences().controllers.lower())

        # Its handler makes the map that ours copies, so it must be on the list first.
        if "viewport_vr_preview" not in context.preferences.addons:
            addon_utils.enable("viewport_vr_preview", default_set=True)
        untyped(context.scene).vr_actions_enable = True
        bpy.app.handlers.xr_session_start_pre.append(create_actions)
        with contextlib.suppress(RuntimeError):
            bpy.ops.wm.xr_session_toggle()
        bpy.app.handlers.xr_session_start_pre.remove(create_actions)
        return is_in_vr(context)


_ACTIVE: list[VRSKETCH_OT_vr_session] = []


def tick(context: Context) -> None:
    from .commands import follow_controllers, lit_edit
    from .pen import pen_radius

    read_poses(context)
    follow_controllers(context)
    if not state.stroke:
        live.tick(context)
    if sketch := active_pencil(context):
        state.role, state.radius = active_role(sketch) or "shape", pen_radius(sketch)
    switches = {"Erase": state.erasing, "Live": live.state.on, "Mirror": mirror_of(active_pencil(context))}
    state.lit = {name for name, on in switches.items() if on} | {lit_edit(context) or "", state.role}
    job = status.current_job()
    state.status = job.stage if job else status.last_error or live.state.message or f"Engine: {backend.state()}"


class VRSKETCH_OT_vr_press(Operator):
    """Note a press on a controller, for the session to act on"""

    # It ends at once: opening a file crashes Blender while an operator that a controller started is running.
    bl_idname = actions.OPERATOR
    bl_label = "VR Press"
    bl_options = {"INTERNAL"}

    def invoke(self, context: Context, event: Event) -> set[str]:
        from .commands import note_press

        if event.type == "XR_ACTION" and state.running:
            read_poses(context)
            note_press(event.xr.action)
        return {"FINISHED"}


CLASSES = (VRSKETCH_OT_vr_session, VRSKETCH_OT_vr_press)


@bpy.app.handlers.persistent
def _note_undo(*_: Any) -> None:
    """Newer Blenders give VR its own context. An undo elsewhere leaves freed data in it, which crashes them."""
    state.undone_on_desktop = state.running and bpy.app.version >= (5, 1)


_UNDO_HANDLERS = (bpy.app.handlers.undo_post, bpy.app.handlers.redo_post)


def register() -> None:
    for handlers in _UNDO_HANDLERS:
        handlers.append(_note_undo)


def unregister() -> None:
    for handlers in _UNDO_HANDLERS:
        handlers.remove(_note_undo)
    for operator in list(_ACTIVE):
        operator.cancel(bpy.context)
        # Our map would go on naming an operator that no longer exists.
        bpy.context.window_manager.xr_session_state.active_action_set_set(bpy.context, actions.STOCK_SET)
