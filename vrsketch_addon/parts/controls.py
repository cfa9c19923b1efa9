"""The properties of parts that act when they are set: the sliders, and the mesh that follows."""

from collections.abc import Callable
from typing import Any

import bpy
from bpy.props import FloatProperty, PointerProperty
from bpy.types import Context, Object

from vrsketch import VRSketchError

from ..status import sentence
from ..stubs import attach, untyped
from .records import VRSKETCH_Assembly, VRSKETCH_Part, assembly_of, part_of, program_of


def _showing_errors(holder: Object | None, work: Callable[[], None]) -> None:
    """A property cannot report, so its errors go to the panel."""
    if holder:
        program_of(holder).message = ""
        try:
            work()
        except VRSketchError as error:
            program_of(holder).message = sentence(error)


def _follower_changed(record: Any, context: Context) -> None:
    from .follower import bind
    from .upgrade import upgrade_assembly

    upgrade_assembly(record.id_data)
    _showing_errors(record.id_data, lambda: bind(record.id_data))


def _slider(name: str, axis: int) -> Any:
    def get_size(part: Any) -> float:
        from .placement import seen_size

        return seen_size(part.id_data, axis)

    def set_size(part: Any, size: float) -> None:
        from .sliders import resize

        _showing_errors(assembly_of(part.id_data), lambda: resize(part.id_data, axis, size))

    return untyped(FloatProperty)(
        name=name,
        description="Resize this part along its own axis. Attached and mirrored parts follow",
        subtype="DISTANCE",
        min=0,
        step=1,
        precision=3,
        options=set(),
        get=get_size,
        set=set_size,
    )


@bpy.app.handlers.persistent
def _upgrade_file(*_: Any) -> None:
    # By name, so that an original comes before its duplicates.
    for holder in sorted((obj for obj in bpy.data.objects if program_of(obj).version == 1), key=lambda obj: obj.name):
        from .upgrade import upgrade_assembly

        upgrade_assembly(holder)


def register() -> None:
    for axis, name in enumerate(("Width", "Depth", "Height")):
        setattr(VRSKETCH_Part, name.lower(), _slider(name, axis))
    attach(
        VRSKETCH_Assembly,
        "follower",
        PointerProperty,
        name="Mesh",
        description="Let this mesh follow the parts, through a shape key",
        type=Object,
        poll=lambda _, obj: obj.type == "MESH" and not part_of(obj).key,
        update=_follower_changed,
    )
    bpy.app.handlers.load_post.append(_upgrade_file)


def unregister() -> None:
    bpy.app.handlers.load_post.remove(_upgrade_file)
