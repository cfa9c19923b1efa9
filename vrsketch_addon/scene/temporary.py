"""Objects that exist only so that Blender can evaluate them."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy
from bpy.types import Context, Object
from mathutils import Matrix


@contextmanager
def temporary(obj: Object, context: Context | None = None) -> Iterator[Object]:
    """Remove the object afterwards, and data that only it uses. With a context it is in the scene meanwhile."""
    try:
        if context:
            obj.hide_viewport = False
            context.scene.collection.objects.link(obj)
        yield obj
    finally:
        bpy.data.batch_remove([obj, obj.data] if obj.data and obj.data.users == 1 else [obj])
        if context:
            # Until then the view layer lists None in the object's place.
            context.view_layer.update()


@contextmanager
def in_sight(context: Context, obj: Object) -> Iterator[Object]:
    """The object, or a stand-in for it. Blender updates neither modifiers nor transforms of one that is disabled."""
    if obj.visible_get():
        yield obj
    else:
        with temporary(obj.copy(), context) as copy:
            yield copy


def evaluated(context: Context, obj: Object) -> Object:
    return obj.evaluated_get(context.evaluated_depsgraph_get())


def world_matrix(context: Context, obj: Object) -> Matrix:
    with in_sight(context, obj) as shown:
        return evaluated(context, shown).matrix_world.copy()
