"""What parts store in .blend files. An empty holds the program, and is the parent of the boxes."""

from typing import TYPE_CHECKING

import bpy
from bpy.props import (
    CollectionProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Object, PropertyGroup

from ..properties import VRSKETCH_Source
from ..stubs import attach, untyped

FORMAT_VERSION = 2


class VRSKETCH_Part(PropertyGroup):
    """`controls` adds the sliders."""

    # Names its cuboid. Other objects have none.
    key: StringProperty()
    # What the program last gave it, without the user's own changes.
    size: FloatVectorProperty(size=3)
    pose: FloatVectorProperty(size=(4, 4), subtype="MATRIX")
    # From a unit cube to the box in the mesh's coordinates, when last seen.
    frame: FloatVectorProperty(size=(4, 4), subtype="MATRIX")
    # How VRSketch left the object. See `scene.ownership`.
    fingerprint: StringProperty()
    label: StringProperty()
    # On a mesh that follows parts, their empty. A duplicate of that empty names the same mesh, but does not lead it.
    leader: PointerProperty(type=Object)


class VRSKETCH_Assembly(PropertyGroup):
    version: IntProperty()
    text: PointerProperty(type=bpy.types.Text)
    # The text that last ran.
    applied: StringProperty()
    # The text that came from `sources`, and how VRSketch left the empty then.
    generated: StringProperty()
    generated_matrix: FloatVectorProperty(size=(4, 4), subtype="MATRIX")
    label: StringProperty()
    sources: CollectionProperty(type=VRSKETCH_Source)
    # The length of one of the program's units.
    unit: FloatProperty(default=1)
    # From the layout's space to the empty's, when last seen. They differ once the empty's transform has been applied.
    space: FloatVectorProperty(size=(4, 4), subtype="MATRIX")
    message: StringProperty()
    # The text when the follower was chosen, the matrix from its mesh to the layout, and its shape key's name.
    bound_text: StringProperty()
    bound_matrix: FloatVectorProperty(size=(4, 4), subtype="MATRIX")
    bound_key: StringProperty()
    # How the user had moved each box when the follower was chosen, and when it last followed. See `moves_of`.
    bound_moves: StringProperty(default="{}")
    moves: StringProperty(default="{}")
    if TYPE_CHECKING:
        # `controls` adds this.
        follower: Object | None


def part_of(obj: Object) -> VRSKETCH_Part:
    return untyped(obj).vrsketch_part


def program_of(holder: Object) -> VRSKETCH_Assembly:
    return untyped(holder).vrsketch_assembly


def assembly_of(obj: Object | None) -> Object | None:
    """The empty that holds the program, given that empty or one of its parts."""
    holder = obj.parent if obj and part_of(obj).key else obj
    return holder if holder and program_of(holder).version else None


def parts_of(holder: Object) -> list[Object]:
    return [obj for obj in holder.children if part_of(obj).key and obj.type == "MESH" and obj.users_collection]


CLASSES = (VRSKETCH_Part, VRSKETCH_Assembly)


def register() -> None:
    attach(Object, "vrsketch_part", PointerProperty, type=VRSKETCH_Part)
    attach(Object, "vrsketch_assembly", PointerProperty, type=VRSKETCH_Assembly)


def unregister() -> None:
    del untyped(Object).vrsketch_assembly
    del untyped(Object).vrsketch_part
