"""Our action map: a copy of the stock one, so that it binds the same controllers and navigates the same way."""

from typing import Any

from bpy.types import Context

# The names of VR Scene Inspection's action set and of ours, of the actions that ours adds, and of what they all run.
STOCK_SET = "blender_default"
OUR_SET = "vrsketch"
DRAW = "draw"
GENERATE = "generate"
UNDO = "undo"
OPERATOR = "vrsketch.vr_press"


def create_actions(context: Context, main_hand: int, controllers: str) -> None:
    session = context.window_manager.xr_session_state
    ours = session.actionmaps.new_from_actionmap(session, session.actionmaps.find(session, STOCK_SET))
    ours.name = OUR_SET
    items = ours.actionmap_items
    # Newer Blenders put a camera's viewfinder on the same buttons.
    for name in [item.name for item in items if item.name.startswith("viewfinder_")]:
        items.remove(items.find(name))

    _add(items, "teleport", DRAW, main_hand)
    _keep_hand(items.find("teleport"), 1 - main_hand)
    for name, hand in ((GENERATE, main_hand), (UNDO, 1 - main_hand)):
        _add(items, "nav_reset", name, hand)
    items.remove(items.find("nav_reset"))

    session.action_set_create(context, ours)
    for item in items:
        session.action_create(context, ours, item)
        for binding in item.bindings:
            # Some controllers are bound only if asked for, here or in VR Scene Inspection: other runtimes refuse them.
            if binding.name == controllers or getattr(context.scene, f"vr_actions_enable_{binding.name}", True):
                session.action_binding_create(context, ours, item, binding)
    session.controller_pose_actions_set(context, OUR_SET, "controller_grip", "controller_aim")
    session.active_action_set_set(context, OUR_SET)


def _add(items: Any, like: str, name: str, hand: int) -> Any:
    item = items.new_from_item(items.find(like))
    item.name, item.op, item.op_mode = name, OPERATOR, "PRESS"
    item.haptic_name, item.haptic_match_user_paths, item.haptic_mode = "haptic", True, "PRESS"
    item.haptic_duration, item.haptic_amplitude = 0.02, 0.4
    _keep_hand(item, hand)
    return item


def _keep_hand(item: Any, hand: int) -> None:
    item.user_paths.remove(item.user_paths[1 - hand])
    for binding in item.bindings:
        binding.component_paths.remove(binding.component_paths[1 - hand])
