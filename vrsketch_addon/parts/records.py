"""What parts store in .blend files. An empty holds the program, and is the parent of the boxes."""

from collections.abc import Callable
from typing import Any

import bpy
from bpy.props import (
    CollectionProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Context, Object, PropertyGroup

from vrsketch import VRSketchError

from ..properties import VRSKETCH_Source
from ..status import sentence


def assembly_of(obj: Object | None) -> Object | None:
    """The empty that holds the program, given that empty or one of its parts."""
    holder = obj.parent if obj and obj.vrsketch_part.key else obj
    return holder if holder and holder.vrsketch_assembly.version else None


def _showing_errors(holder: Object | None, work: Callable[[], None]) -> None:
    """A property cannot report, so its errors go to the panel."""
    if holder:
        holder.vrsketch_assembly.message = ""
        try:
            work()
        except VRSketchError as error:
            holder.vrsketch_assembly.message = sentence(error)


def _follower_changed(record: Any, context: Context) -> None:
    from .follower import bind

    _showing_errors(record.id_data, lambda: bind(record.id_data))


def _slider(name: str, axis: int) -> Any:
    def set_size(part: Any, size: float) -> None:
        from .sliders import resize

        _showing_errors(assembly_of(part.id_data), lambda: resize(part.id_data, axis, size))

    return FloatProperty(
        name=name,
        description="Resize this part along its own axis. Attached and mirrored parts follow",
        subtype="DISTANCE",
        min=0,
        step=1,
        precision=3,
        options=set(),
        get=lambda part: part.size[axis],
        set=set_size,
    )


class VRSKETCH_Part(PropertyGroup):
    """`key` names its cuboid. `size` and `pose` are what the program last gave it, without the user's own changes."""

    key: StringProperty()
    size: FloatVectorProperty(size=3)
    pose: FloatVectorProperty(size=(4, 4), subtype="MATRIX")
    width: _slider("Width", 0)
    depth: _slider("Depth", 1)
    height: _slider("Height", 2)


class VRSKETCH_Assembly(PropertyGroup):
    """`applied` is the text that last ran, and `generated` the one that came from `sources`.

    `unit` is the length of one of the program's units. The `bound_` values are those of when the follower was chosen.
    """

    version: IntProperty()
    text: PointerProperty(type=bpy.types.Text)
    applied: StringProperty()
    generated: StringProperty()
    generated_matrix: FloatVectorProperty(size=(4, 4), subtype="MATRIX")
    sources: CollectionProperty(type=VRSKETCH_Source)
    unit: FloatProperty(default=1)
    message: StringProperty()
    follower: PointerProperty(
        name="Mesh",
        description="Let this mesh follow the parts, through a shape key",
        type=Object,
        poll=lambda _, obj: obj.type == "MESH" and not obj.vrsketch_part.key,
        update=_follower_changed,
    )
    bound_text: StringProperty()
    bound_matrix: FloatVectorProperty(size=(4, 4), subtype="MATRIX")
    bound_key: StringProperty()


CLASSES = (VRSKETCH_Part, VRSKETCH_Assembly)


def register() -> None:
    Object.vrsketch_part = PointerProperty(type=VRSKETCH_Part)
    Object.vrsketch_assembly = PointerProperty(type=VRSKETCH_Assembly)


def unregister() -> None:
    del Object.vrsketch_assembly
    del Object.vrsketch_part
