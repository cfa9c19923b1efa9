"""The gaps in Blender's type stubs, so that the rest of the add-on can be checked by name."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, cast

import bpy
import gpu
from bpy.types import Context, Curve, Mesh, Object, Operator


def untyped(value: object) -> Any:
    """For what the stubs lack or misdescribe: other versions' names, subclasses, and what is registered at run time."""
    return value


def mesh_of(obj: Object) -> Mesh:
    return cast(Mesh, obj.data)


def curve_of(obj: Object) -> Curve:
    return cast(Curve, obj.data)


def pencil_of(obj: Object) -> Any:
    """Its class was renamed in Blender 5, and the stubs' `GreasePencil` is that of annotations."""
    return obj.data


def attach(owner: type, name: str, kind: Callable[..., object], /, **options: object) -> None:
    """Register a property on one of Blender's types. The stubs say that `bpy.props` functions return nothing."""
    setattr(owner, name, kind(**options))


def filepath_of(operator: Operator) -> str:
    """What the file browser chose."""
    return untyped(operator).filepath


def operators() -> Any:
    """This add-on's operators."""
    return untyped(bpy.ops).vrsketch


def own_matrix() -> AbstractContextManager[None]:
    """Changes to the GPU's model matrix end with the block."""
    return untyped(gpu.matrix).push_pop()


def overriding(context: Context, **members: object) -> AbstractContextManager[None]:
    return untyped(context).temp_override(**members)
