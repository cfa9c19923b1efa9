"""What a user may do to a generated mesh."""

import bpy
from scenes import link


def empty():
    obj = link(bpy.data.objects.new("Empty", None))
    obj.select_set(False)
    return obj


def move_vertex(obj):
    obj.data.vertices[0].co.z += 0.1


def move_object(obj):
    obj.location.x += 3


def move_by_parent(obj):
    obj.parent = empty()
    obj.parent.location.x = 3


def move_by_constraint(obj):
    constraint = obj.constraints.new("COPY_LOCATION")
    constraint.target = empty()
    constraint.target.location.y = 2


def mark_seam(obj):
    obj.data.edges[0].use_seam = True


def mark_for_freestyle(obj):
    if bpy.app.version < (5, 0):
        obj.data.edges[0].use_freestyle_mark = True
    else:
        obj.data.attributes.new("freestyle_edge", "BOOLEAN", "EDGE").data[0].value = True


def paint_mask(obj):
    obj.data.attributes.new(".sculpt_mask", "FLOAT", "POINT").data[0].value = 1


def paint_face_set(obj):
    obj.data.attributes.new(".sculpt_face_set", "INT", "FACE").data[0].value = 2


def add_mesh_property(obj):
    obj.data["weight"] = 3


def add_uv_map(obj):
    obj.data.uv_layers.new(name="Mine")


def add_vertex_group(obj):
    obj.vertex_groups.new()


def add_shape_key(obj):
    obj.shape_key_add()


def hide(obj):
    obj.hide_set(True)


# After each of these a new mesh would lose something, so the result stays and another appears.
OF_THE_MESH = (
    move_vertex,
    move_object,
    move_by_parent,
    move_by_constraint,
    mark_seam,
    mark_for_freestyle,
    paint_mask,
    paint_face_set,
    add_mesh_property,
    add_uv_map,
    add_vertex_group,
    add_shape_key,
    hide,
)


def rename(obj):
    obj.name = "Mine"


def add_property(obj):
    obj["price"] = 3


def add_modifier(obj):
    obj.modifiers.new("Mine", "SMOOTH")


def add_child(obj):
    empty().parent = obj


def file_elsewhere(obj):
    collection = bpy.data.collections.new("Mine")
    bpy.context.scene.collection.children.link(collection)
    collection.objects.link(obj)


# These outlast a new mesh, so the result may get one, but is never deleted.
OF_THE_OBJECT = (rename, add_property, add_modifier, add_child, file_elsewhere)
