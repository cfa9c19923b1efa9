import bmesh
import bpy
import numpy as np
import pytest
from scenes import (
    BOX,
    add_strokes,
    curve,
    drawing_of,
    generate,
    pencil,
    results,
    select,
    set_live,
    settle,
    world_vertices,
)

ALONG = np.linspace(0, 1, 20)[:, None]


def line(start, end):
    return np.array(start) * (1 - ALONG) + np.array(end) * ALONG


def ring(centre, radius):
    return centre + radius * np.c_[np.cos(2 * np.pi * ALONG), np.sin(2 * np.pi * ALONG), 0 * ALONG]


HORN = line((0.5, 0, 1), (0.5, 0, 2))
HOLE = ring((-0.5, 0, 1), 0.2)


def cube():
    bpy.ops.mesh.primitive_cube_add()
    return bpy.context.object


def edit(mode="ADD"):
    assert bpy.ops.vrsketch.edit_shape("EXEC_DEFAULT", True, mode=mode) == {"FINISHED"}


def holes(obj):
    """Of a closed mesh in one piece."""
    mesh = bmesh.new()
    mesh.from_mesh(obj.data)
    assert all(edge.is_contiguous for edge in mesh.edges) and mesh.calc_volume(signed=True) > 0
    return 1 - (len(mesh.verts) - len(mesh.edges) + len(mesh.faces)) // 2


def tips(obj, above=1.9):
    """Where the horns stand along X."""
    vertices = world_vertices(obj)
    return sorted({round(float(x) * 2) / 2 for x in vertices[vertices[:, 2] > above, 0]})


def faces(obj):
    """Everything about each face."""
    data = obj.data

    def corner(loop):
        vertex = data.vertices[loop.vertex_index]
        keys = (key.data[vertex.index].co[:] for key in data.shape_keys.key_blocks)
        groups = ((own.group, own.weight) for own in vertex.groups)
        return vertex.co[:], data.uv_layers[0].uv[loop.index].vector[:], *groups, *keys

    return {(face.material_index, *(corner(data.loops[at]) for at in face.loop_indices)) for face in data.polygons}


def test_a_horn_on_suzanne_leaves_the_rest_and_takes_on_its_surroundings():
    bpy.ops.mesh.primitive_monkey_add(location=(3, 0, 0))
    head = bpy.context.object
    head.scale = (-2, 2, 2)
    for name in "ab":
        head.data.materials.append(bpy.data.materials.new(name))
    for face in head.data.polygons:
        face.material_index = face.center.z > 0.5
    head.vertex_groups.new().add([vertex.index for vertex in head.data.vertices if vertex.co.z > 0.5], 0.75, "REPLACE")
    head.shape_key_add()
    for point in head.shape_key_add().data:
        point.co.y += 1
    before = faces(head)
    curve([line((3.7, -0.4, 1.75), (4.4, -0.4, 3.4))])
    edit()
    assert 0 < len(before - faces(head)) < 10 and not head.data.validate()
    tip = max(head.data.vertices, key=lambda vertex: vertex.co.z)
    assert (head.matrix_world @ tip.co)[:] == pytest.approx((4.4, -0.4, 3.4), abs=0.06)
    assert tip.groups[0].weight == pytest.approx(0.75)
    assert (head.data.shape_keys.key_blocks[1].data[tip.index].co - tip.co)[:] == pytest.approx((0, 1, 0), abs=1e-4)
    assert all(face.material_index for face in head.data.polygons if face.center.z > 1)
    edit()
    assert 0 < len(before - faces(head)) < 10 and len(head.data.shape_keys.key_blocks) == 2


def test_uvs_seams_and_custom_normals_go_through_a_cut():
    obj = cube()
    for edge in obj.data.edges:
        edge.use_seam = True
    for loop in obj.data.loops:
        obj.data.uv_layers[0].uv[loop.index].vector = obj.data.vertices[loop.vertex_index].co.xy
    obj.data.shade_smooth()
    obj.data.normals_split_custom_set([face.normal for face in obj.data.polygons for _ in face.vertices])
    curve([ring((1, 0, 3), 0.3)])
    edit("CUT")
    data = obj.data
    for face in (face for face in data.polygons if abs(face.normal.z) > 0.99):
        for at in face.loop_indices:
            assert (data.uv_layers[0].uv[at].vector - data.vertices[data.loops[at].vertex_index].co.xy).length < 1e-4
            assert data.corner_normals[at].vector.dot(face.normal) > 0.999
    seams = [
        data.vertices[edge.vertices[0]].co - data.vertices[edge.vertices[1]].co for edge in data.edges if edge.use_seam
    ]
    assert sum(seam.length for seam in seams) == pytest.approx(24 - 1.2, abs=0.02)


def test_edits_follow_each_other_and_the_last_can_be_redrawn():
    obj, sketch = cube(), pencil([HOLE])
    edit("ADD")
    assert holes(obj) == 0
    edit("CUT")
    assert holes(obj) == 1 and world_vertices(obj)[:, 2].max() == 1
    add_strokes(sketch, [HORN])
    edit("ADD")
    assert holes(obj) == 1 and tips(obj) == [0.5]
    drawing_of(sketch).remove_strokes(indices=[1])
    add_strokes(sketch, [line((0, 0.6, 1), (0, 0.6, 2))[::2].tolist() + [(0, 0.6, 2)]])
    edit("ADD")
    assert holes(obj) == 1 and tips(obj) == [0]
    drawing_of(sketch).remove_strokes(indices=[1])
    sketch.data.update_tag()
    edit("ADD")
    assert holes(obj) == 1 and tips(obj) == [] and len(bpy.data.meshes) == 1


def test_work_on_the_mesh_since_the_last_edit_is_never_taken_back():
    obj, sketch = cube(), pencil([HORN])
    edit()
    obj.vertex_groups.new().add([0], 0.5, "REPLACE")
    drawing_of(sketch).remove_strokes(indices=[0])
    add_strokes(sketch, [HORN[::-2] - (1, 0, 0)])
    edit()
    assert tips(obj) == [-0.5, 0.5] and obj.data.vertices[0].groups[0].weight == 0.5


def test_an_edit_is_one_undo_step_and_is_saved(tmp_path):
    cube()
    sketch = pencil([HORN])
    bpy.ops.ed.undo_push()
    edit()
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    obj, sketch = bpy.data.objects["Cube"], bpy.data.objects["Pencil"]
    sketch.location.x = -1
    edit()
    assert tips(obj) == [-0.5]


def test_draw_on_mesh_starts_a_sketch_through_its_middle():
    obj = cube()
    obj.location = (4, 5, 6)
    bpy.context.view_layer.update()
    bpy.ops.vrsketch.draw_on_mesh()
    sketch = bpy.context.object
    assert sketch.location == obj.location and sketch.mode == "PAINT_GREASE_PENCIL"
    add_strokes(sketch, [HORN])
    edit()
    assert tips(obj, 7.9) == [4.5]


def test_mistakes_change_nothing():
    obj, sketch = cube(), curve([HORN + 9])
    with pytest.raises(RuntimeError, match="miss the mesh"):
        edit()
    select(sketch)
    with pytest.raises(RuntimeError, match="Select the mesh"):
        edit()
    select(obj)
    with pytest.raises(RuntimeError, match="Select a sketch"):
        edit()
    curve([ring((0, 0, 0), 3)])
    with pytest.raises(RuntimeError, match="leave nothing"):
        edit("CUT")
    assert len(obj.data.polygons) == 6 and len(bpy.data.meshes) == 1


def on_top():
    points = np.concatenate(BOX)
    top = np.append(points[:, :2].mean(axis=0), points[:, 2].max())
    return line(top, top + (0, 0, 1)), top[2]


@pytest.mark.parametrize("how", ["lock", "sculpt"])
def test_a_locked_or_sculpted_result_is_edited_in_place(how):
    sketch = pencil(BOX)
    result = generate()
    if how == "lock":
        bpy.ops.vrsketch.lock_shape()
    else:
        result.data.vertices[0].co.z -= 0.01
    (horn, height), before = on_top(), world_vertices(result)
    add_strokes(sketch, [horn])
    generate()
    after = world_vertices(result)
    assert results() == [result] and after[:, 2].max() > height + 0.95 and holes(result) == 0
    assert {*map(tuple, before[before[:, 2] < height - 0.2])} <= {*map(tuple, after)}
    assert generate() == result and (world_vertices(result) == after).all()
    bpy.ops.vrsketch.lock_shape(lock=False)
    generate()
    assert len(results()) == 2 and (world_vertices(result) == after).all()


def test_live_edits_a_selected_mesh_stroke_by_stroke():
    obj, sketch = cube(), pencil([HORN])
    set_live(True)
    assert tips(obj) == [0.5] and not results()
    bpy.context.scene.vrsketch_edit_mode = "CUT"
    add_strokes(sketch, [HOLE])
    settle()
    assert tips(obj) == [0.5] and holes(obj) == 1
    drawing_of(sketch).remove_strokes(indices=[1])
    sketch.data.update_tag()
    settle()
    set_live(False)
    assert tips(obj) == [0.5] and holes(obj) == 0


def test_live_takes_rings_together_and_does_not_redo_what_was_undone():
    sketch = pencil(BOX)
    set_live(True)
    bpy.ops.vrsketch.lock_shape()
    (result,), (horn, height) = results(), on_top()
    assert not result.vrsketch.is_preview
    for at in (0, 8):
        add_strokes(sketch, [ring(horn[at], 0.15)])
        bpy.ops.ed.undo_push()
        settle()
    assert world_vertices(result)[:, 2].max() == pytest.approx(horn[8, 2], abs=0.01) and results() == [result]
    bpy.ops.ed.undo()
    settle()
    assert (
        world_vertices(results()[0])[:, 2].max() < height + 0.3
        and len(drawing_of(bpy.data.objects["Pencil"]).strokes) == len(BOX) + 2
    )
    set_live(False)
