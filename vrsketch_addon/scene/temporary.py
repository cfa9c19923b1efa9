"""Objects that exist only so that Blender can evaluate them."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy
from bpy.types import Context, Object


@contextmanager
def temporary(obj: Object, context: Context | None = None) -> Iterator[Object]:
    """Remove the object and its data afterwards. With a context it is in the scene meanwhile, so modifiers work."""
    try:
        if context:
            context.scene.collection.objects.link(obj)
        yield obj
    finally:
        bpy.data.batch_remove([obj, obj.data])
