"""Boxes as a cage around a mesh: in sight and easy to pick, but in no render and no export."""

from typing import Any

import bpy
from bpy.types import Modifier, NodeTree, Object

from ..stubs import untyped

# What a part has as a cage, and as a solid box.
CAGE = {"display_type": "WIRE", "show_in_front": True, "hide_render": True}
SOLID = {"display_type": "TEXTURED", "show_in_front": False, "hide_render": False}
# The name of the modifier and of its node group, and the property that marks that group as ours.
NAME = "Part Cage"
MARK = "vrsketch_cage"


class GltfFilter:
    """The glTF exporter ignores modifiers by default, but asks each add-on which objects to keep."""

    def gather_tree_filter_tag_hook(self, tree: Any, settings: Any) -> None:
        for node in tree.nodes.values():
            if isinstance(node.blender_object, Object) and cage_modifiers(node.blender_object):
                node.keep_tag = False


def show_as_cage(obj: Object, on: bool) -> None:
    """Exporters write every mesh in sight, even one that is not rendered. So a modifier turns a cage into curves."""
    for name, value in (CAGE if on else SOLID).items():
        setattr(obj, name, value)
    for modifier in cage_modifiers(obj):
        obj.modifiers.remove(modifier)
    if on:
        untyped(obj.modifiers.new(NAME, "NODES")).node_group = _node_group()


def cage_modifiers(obj: Object) -> list[Modifier]:
    return [each for each in obj.modifiers if MARK in (getattr(each, "node_group", None) or ())]


def _node_group() -> NodeTree:
    if found := next((group for group in bpy.data.node_groups if group.get(MARK) and group.is_editable), None):
        return found
    group = untyped(bpy.data.node_groups).new(NAME, "GeometryNodeTree")
    group[MARK] = True
    for side in ("INPUT", "OUTPUT"):
        group.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    given, curves, result = map(group.nodes.new, ("NodeGroupInput", "GeometryNodeMeshToCurve", "NodeGroupOutput"))
    given.location.x, result.location.x = -200, 200
    group.links.new(given.outputs[0], curves.inputs[0])
    group.links.new(curves.outputs[0], result.inputs[0])
    return group
