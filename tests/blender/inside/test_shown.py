"""What the viewport shows counts."""

import bpy
import numpy as np
import pytest
from scenes import (
    TABLE,
    assert_same_strokes,
    assert_solid_on,
    curve,
    generate,
    link,
    parts,
    pencil,
    results,
    seen_strokes,
    select,
    wire,
)

LEG = np.array([(0, 0, 0), (0, 0, 1.0)])


def add_nodes(obj, kind, source, **inputs):
    """A Geometry Nodes modifier that passes the object through one node. `source` makes that node's second input."""
    tree = bpy.data.node_groups.new("Nodes", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    start, node, end, second = map(tree.nodes.new, ("NodeGroupInput", kind, "NodeGroupOutput", source))
    for name, value in inputs.items():
        second.inputs[name].default_value = value
    tree.links.new(start.outputs[0], node.inputs[0])
    tree.links.new(second.outputs[0], node.inputs.get("Instance") or node.inputs["Profile Curve"])
    tree.links.new(node.outputs[0], end.inputs[0])
    obj.modifiers.new("Nodes", "NODES").node_group = tree
    return obj


def instances_on_feet(source, **inputs):
    data = bpy.data.meshes.new("Feet")
    data.from_pydata([(x, y, 0) for x in (-1, 1) for y in (-1, 1)], [], [])
    return add_nodes(link(bpy.data.objects.new("Feet", data)), "GeometryNodeInstanceOnPoints", source, **inputs)


@pytest.mark.parametrize("how", ["exclude", "hide_viewport"])
def test_a_disabled_sketch_keeps_its_mirror_and_place(how, tmp_path):
    sketch = pencil([stroke + (1.1, 0, 0) for stroke in TABLE])
    sketch.location.y = 4
    bpy.ops.vrsketch.toggle_mirror()
    wanted = seen_strokes()
    generate()
    collection = bpy.data.collections.new("Sketches")
    bpy.context.scene.collection.children.link(collection)
    collection.objects.link(sketch)
    bpy.context.scene.collection.objects.unlink(sketch)
    setattr(bpy.context.view_layer.layer_collection.children[0] if how == "exclude" else collection, how, True)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    results()[0].select_set(True)
    assert_same_strokes(seen_strokes(), wanted)


def test_instanced_meshes_count_for_parts_and_mesh_to_sketch():
    feet = instances_on_feet("GeometryNodeMeshCube", Size=(0.3, 0.3, 2))
    bpy.ops.vrsketch.generate_parts()
    assert sum(part.vrsketch_part.height > 1.9 for part in parts()) == 4
    select(feet)
    bpy.ops.vrsketch.mesh_to_sketch()
    np.testing.assert_allclose(np.ptp(np.concatenate(seen_strokes()), axis=0), (2.3, 2.3, 2), atol=0.1)


def test_instanced_curves():
    instances_on_feet("GeometryNodeCurvePrimitiveLine")
    assert_same_strokes(seen_strokes(), [LEG + (x, y, 0) for x in (-1, 1) for y in (-1, 1)])


@pytest.mark.parametrize("make", [pencil, curve, wire])
def test_a_collection_instance(make):
    sketch, collection = make(), bpy.data.collections.new("Table")
    collection.objects.link(sketch)
    bpy.context.scene.collection.objects.unlink(sketch)
    instance = link(bpy.data.objects.new("Instance", None))
    instance.instance_type, instance.instance_collection, instance.location = "COLLECTION", collection, (5, 0, 0)
    assert_solid_on(generate(), [stroke + (5, 0, 0) for stroke in TABLE])


def test_strokes_under_curve_to_mesh():
    add_nodes(curve(), "GeometryNodeCurveToMesh", "GeometryNodeCurvePrimitiveCircle", Radius=0.05)
    assert_same_strokes(seen_strokes(), TABLE)
    assert len(bpy.data.objects) == len(bpy.data.node_groups) == 1


def test_text_is_its_outlines():
    bpy.ops.object.text_add()
    bpy.context.object.data.body = "LO"
    assert len(seen_strokes()) == 3


def test_mirror_does_not_double_a_stroke_on_its_plane():
    outline = np.array([(0, np.cos(angle), np.sin(angle)) for angle in np.linspace(0, 2 * np.pi, 20)])
    pencil([outline, LEG + (0.5, 0, 0)])
    bpy.ops.vrsketch.toggle_mirror()
    assert_same_strokes(seen_strokes(), [outline, LEG + (0.5, 0, 0), LEG - (0.5, 0, 0)])
