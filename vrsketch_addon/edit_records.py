"""What a .blend file stores of the edits of a mesh. Enum numbers are stored, so they must never change."""

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from .properties import VRSKETCH_Source, record_of
from .stubs import attach, untyped

MODES = [
    ("ADD", "Add", "Grow a part from a line, an arc, an outline, rings or a sketch of it", 0),
    ("CUT", "Cut", "Make a hole with a closed stroke, a groove with an open one, or take out a volume", 1),
    ("RESHAPE", "Reshape", "Make a part of the mesh follow new lines", 2),
]


class VRSKETCH_UsedStrokes(bpy.types.PropertyGroup):
    """The strokes of some sketches that a mesh already shows. With no sources, they are annotations."""

    sources: CollectionProperty(type=VRSKETCH_Source)
    # See `scene.identity`.
    roster: StringProperty()


class VRSKETCH_Edits(bpy.types.PropertyGroup):
    # For a result: further strokes of its sketch edit it, and do not make it anew.
    is_locked: BoolProperty()
    used: CollectionProperty(type=VRSKETCH_UsedStrokes)
    # The last edit, which can be drawn again: its strokes end the last of `used`, and `before` is what it changed.
    last_count: IntProperty()
    last_mode: EnumProperty(items=MODES)
    # Where those strokes lay on the mesh: the corners of their box, and their middle.
    last_place: FloatVectorProperty(size=9)
    matrix: FloatVectorProperty(size=(4, 4), subtype="MATRIX")
    before: PointerProperty(type=bpy.types.Mesh)
    # A checksum of the mesh as that edit left it. If the user has worked on it since, there is no going back.
    after: StringProperty()


def edits_of(obj: bpy.types.Object) -> VRSKETCH_Edits:
    return untyped(obj).vrsketch_edits


def is_locked_at_hand(context: bpy.types.Context) -> bool:
    """Whether a selected result, or one of a selected sketch, is locked."""
    selected = set(context.view_layer.objects.selected)
    locked = (obj for obj in context.scene.objects if edits_of(obj).is_locked)
    return any(obj in selected or any(own.object in selected for own in record_of(obj).sources) for obj in locked)


def edit_mode(scene: bpy.types.Scene) -> str:
    return untyped(scene).vrsketch_edit_mode


def set_edit_mode(scene: bpy.types.Scene, mode: str) -> None:
    untyped(scene).vrsketch_edit_mode = mode


CLASSES = (VRSKETCH_UsedStrokes, VRSKETCH_Edits)


def register() -> None:
    attach(bpy.types.Object, "vrsketch_edits", PointerProperty, type=VRSKETCH_Edits)
    attach(bpy.types.Scene, "vrsketch_edit_mode", EnumProperty, name="Edit", items=MODES)


def unregister() -> None:
    del untyped(bpy.types.Scene).vrsketch_edit_mode
    del untyped(bpy.types.Object).vrsketch_edits
