"""What a layer's strokes mean, and the layer's sliders.

They are attributes of the Grease Pencil's layers, so they stay with a layer that is renamed, moved or duplicated.
"""

from dataclasses import dataclass
from typing import Any

import bpy
from bpy.props import EnumProperty, FloatProperty, PointerProperty
from bpy.types import Context, Object

from .stubs import attach, pencil_of, untyped


@dataclass(frozen=True)
class Role:
    description: str
    color: tuple[float, float, float]
    icon: str


# Files store a role's position here, so new ones go at the end.
ROLES = {
    "shape": Role("Draw outlines and lines, and let the model decide the shape", (0.9, 0.35, 0.05), "COLORSET_02_VEC"),
    "tube": Role("Make a round rod along each stroke", (0.1, 0.65, 0.1), "COLORSET_03_VEC"),
    "inflate": Role("Blow each outline up like a cushion", (0.95, 0.25, 0.55), "COLORSET_05_VEC"),
    "extrude": Role("Make a flat slab of each outline", (0.08, 0.3, 0.95), "COLORSET_04_VEC"),
    "revolve": Role("Turn half an outline about the center line", (0.9, 0.75, 0.02), "COLORSET_09_VEC"),
    "cut": Role("Cut a hole with an outline, or a groove with a line", (0.9, 0.02, 0.02), "COLORSET_01_VEC"),
}
ROLE_ITEMS = [
    (name.upper(), name.title(), role.description, role.icon, number)
    for number, (name, role) in enumerate(ROLES.items())
]
SLIDERS = ("thickness", "spread", "bevel")
_PREFIX = "vrsketch_"


def role_of(data: Any, layer: Any) -> str:
    """A role from a newer release counts as Shape."""
    return dict(enumerate(ROLES)).get(_read(data, layer, "role"), "shape")


def sliders_of(data: Any, layer: Any) -> dict[str, float]:
    return {name: _read(data, layer, name) for name in SLIDERS}


def set_role(data: Any, layer: Any, role: str) -> None:
    """A layer that is still named after its role takes the new role's name."""
    if layer.name.partition(".")[0] == role_of(data, layer).title() != role.title():
        layer.name = role.title()
    _write(data, layer, "role", list(ROLES).index(role))
    layer.tint_color = ROLES[role].color
    layer.tint_factor = float(role != "shape")


def add_layer(context: Context, obj: Object, role: str, sliders: dict[str, float] | None = None) -> Any:
    """A new active layer."""
    data = pencil_of(obj)
    layer = data.layers.new(role.title(), set_active=True)
    layer.frames.new(min(context.scene.frame_start, context.scene.frame_current))
    for name, value in (sliders or {}).items():
        _write(data, layer, name, value)
    set_role(data, layer, role)
    return layer


def start_layer(context: Context, obj: Object, role: str) -> None:
    """Let the next strokes have this role, and sliders of their own."""
    data = pencil_of(obj)
    layer = data.layers.active
    if layer and not any(len(frame.drawing.strokes) for frame in layer.frames if frame.drawing):
        set_role(data, layer, role)
    else:
        add_layer(context, obj, role)


def active_role(obj: Object | None) -> str | None:
    layer = pencil_of(obj).layers.active if obj and obj.type == "GREASEPENCIL" else None
    return role_of(pencil_of(obj), layer) if layer else None


def _read(data: Any, layer: Any, name: str) -> Any:
    found = data.attributes.get(_PREFIX + name)
    return found.data[list(data.layers).index(layer)].value if found and layer else 0


def _write(data: Any, layer: Any, name: str, value: float) -> None:
    found = data.attributes.get(_PREFIX + name)
    found = found or data.attributes.new(_PREFIX + name, "INT" if name == "role" else "FLOAT", "LAYER")
    found.data[list(data.layers).index(layer)].value = value
    data.update_tag()


def _of_active_layer(name: str) -> dict[str, Any]:
    """The getter and setter of a property that stands for an attribute."""

    def get(group: Any) -> float:
        data = pencil_of(group.id_data)
        return _read(data, data.layers.active, name) if active_role(group.id_data) else 0

    def set_(group: Any, value: Any) -> None:
        data = pencil_of(group.id_data)
        if active_role(group.id_data) and name == "role":
            set_role(data, data.layers.active, list(ROLES)[value])
        elif active_role(group.id_data):
            _write(data, data.layers.active, name, value)

    return {"get": get, "set": set_, "options": set()}


class VRSKETCH_Layer(bpy.types.PropertyGroup):
    """The active layer of a Grease Pencil object."""

    role: EnumProperty(name="Role", items=ROLE_ITEMS, **_of_active_layer("role"))
    thickness: FloatProperty(
        name="Thickness",
        description="Make tubes, cushions and slabs this thick, or cuts this deep. Zero judges by the strokes",
        subtype="DISTANCE",
        min=0,
        step=1,
        **_of_active_layer("thickness"),
    )
    spread: FloatProperty(
        name="Spread",
        description="Make a pair of each, this far apart on either side of the drawing, as for legs and wheels",
        subtype="DISTANCE",
        min=0,
        step=1,
        **_of_active_layer("spread"),
    )
    bevel: FloatProperty(
        name="Bevel",
        description="Slope the slab's rim, from square (0) to a knife's edge (1)",
        subtype="FACTOR",
        min=0,
        max=1,
        **_of_active_layer("bevel"),
    )


CLASSES = (VRSKETCH_Layer,)


def register() -> None:
    attach(Object, "vrsketch_layer", PointerProperty, type=VRSKETCH_Layer)


def unregister() -> None:
    del untyped(Object).vrsketch_layer
