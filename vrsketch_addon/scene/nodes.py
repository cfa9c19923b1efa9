"""Geometry Nodes trees that lay bare the lines among what an object shows."""

import bpy
from bpy.types import NodeTree

from ..stubs import untyped

# These turn lines into faces, so strokes are read without them.
SURFACE_NODES = ("GeometryNodeCurveToMesh", "GeometryNodeFillCurve")


def without_surfaces(tree: NodeTree, copies: dict[NodeTree, NodeTree]) -> NodeTree:
    """A copy of the tree and of its groups, in which curves pass through the nodes that would give them faces."""
    if tree not in copies:
        copies[tree] = copy = untyped(tree.copy())
        for node in copy.nodes:
            node.mute |= node.bl_idname in SURFACE_NODES
            if getattr(node, "node_tree", None):
                node.node_tree = without_surfaces(node.node_tree, copies)
    return copies[tree]


def curves_to_edges() -> NodeTree:
    """A new tree that keeps only curves, instanced or not, as edges. Python cannot read the curves that nodes make."""
    tree = untyped(bpy.data.node_groups).new("Curves to Edges", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    start, end = tree.nodes.new("NodeGroupInput"), tree.nodes.new("NodeGroupOutput")
    kinds = ("SeparateComponents", "JoinGeometry", "CurveToMesh")
    split, join, edges = (tree.nodes.new(f"GeometryNode{kind}") for kind in kinds)
    for source, output, target in (
        (start, 0, split),
        (split, "Instances", join),
        (split, "Curve", join),
        (join, 0, edges),
        (edges, 0, end),
    ):
        tree.links.new(source.outputs[output], target.inputs[0])
    return tree
