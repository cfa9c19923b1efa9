"""VRSketch: draw a few strokes in 3D and get an editable mesh.

The modules that are loaded here import NumPy only inside their functions, which keeps enabling quick.
"""

import bpy

from . import backend, edit_records, live, panels, preferences, properties, roles
from .mouse import handles, overlay, watcher
from .operators import collecting, diagnostics, edits, exchange, shapes, sketching
from .parts import cage, controls, moves, records
from .parts import operators as part_operators
from .variations import gallery
from .vr import session

# The glTF exporter looks for this name in each add-on.
glTF2ExportUserExtension = cage.GltfFilter

_MODULES = (
    properties,
    roles,
    edit_records,
    records,
    controls,
    moves,
    preferences,
    backend,
    live,
    shapes,
    edits,
    sketching,
    exchange,
    collecting,
    diagnostics,
    part_operators,
    watcher,
    overlay,
    handles,
    gallery,
    session,
    panels,
)


def register() -> None:
    for module in _MODULES:
        for cls in getattr(module, "CLASSES", ()):
            bpy.utils.register_class(cls)
        if hasattr(module, "register"):
            module.register()


def unregister() -> None:
    for module in reversed(_MODULES):
        if hasattr(module, "unregister"):
            module.unregister()
        for cls in reversed(getattr(module, "CLASSES", ())):
            bpy.utils.unregister_class(cls)
