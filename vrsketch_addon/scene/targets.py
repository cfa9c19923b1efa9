"""Deciding which shapes the selection asks for."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Context, Object

from vrsketch import Sketch, VRSketchError

from ..properties import FORMAT_VERSION, active_settings
from .strokes import Layer, is_sketch, read_annotations, read_object

LAYER, STROKES = "layer:", "strokes:"


@dataclass(frozen=True)
class Target:
    """One shape to make. It holds no reference into Blender, as undo or deletion may come before the shape does.

    `sources` are the sketch objects' session ids, and `part` says which of their strokes count: all if it is empty.
    """

    sketch: Sketch
    sources: tuple[int, ...]
    part: str
    settings: dict[str, Any]


def selected_sketches(context: Context) -> list[Object]:
    """In the order they were made. An object being drawn on counts, whether it is selected or not."""
    objects = context.view_layer.objects
    chosen = {*objects.selected, *([objects.active] if objects.active and objects.active.mode != "OBJECT" else [])}
    return sorted((obj for obj in chosen if is_sketch(obj) and not obj.vrsketch.version), key=lambda o: o.session_uid)


def read_layers(context: Context, sources: list[Object]) -> list[Layer]:
    layers = [layer for obj in sources for layer in read_object(context, obj)] if sources else read_annotations(context)
    return [layer for layer in layers if len(layer.sketch)]


def whole_sketch(context: Context) -> Sketch:
    layers = read_layers(context, selected_sketches(context))
    if not layers:
        raise VRSketchError("Select a sketch that has strokes")
    return Sketch.join([layer.sketch for layer in layers]).checked()


def find_targets(context: Context) -> list[Target]:
    """The selected sketches, or else the sketches of the selected results, or else the annotations."""
    sources = selected_sketches(context)
    results = [obj for obj in context.view_layer.objects.selected if obj.vrsketch.version]
    if results and not sources:
        return [_target_of(context, result) for result in results]
    settings, layers = active_settings(context), read_layers(context, sources)
    if not layers and sources:
        raise VRSketchError("The sketch has no visible strokes on this frame. Draw some first")
    if not layers:
        raise VRSketchError("Select a Grease Pencil object, a curve or a mesh of edges, or press New Sketch")
    parts = [""]
    if settings.scope == "LAYERS":
        parts = list(dict.fromkeys(LAYER + layer.name for layer in layers))
    elif settings.scope == "SELECTED":
        selected = np.flatnonzero(np.concatenate([layer.selected for layer in layers]))
        if not len(selected):
            raise VRSketchError("No strokes are selected. Select some in Edit Mode")
        parts = [STROKES + " ".join(map(str, selected))]
    return [_target(layers, sources, part, settings) for part in parts]


def _target_of(context: Context, result: Object) -> Target:
    record = result.vrsketch
    if record.version > FORMAT_VERSION:
        raise VRSketchError(f"{result.name} was made by a newer VRSketch")
    sources = [source.object for source in record.sources]
    if not all(obj and obj.name in context.scene.objects for obj in sources):
        raise VRSketchError(f"The sketch of {result.name} has been deleted. Select another sketch")
    return _target(read_layers(context, sources), sources, record.part, record.settings)


def _target(layers: list[Layer], sources: list[Object], part: str, settings: Any) -> Target:
    sketch = Sketch.join([layer.sketch for layer in layers if not part.startswith(LAYER) or part == LAYER + layer.name])
    if part.startswith(STROKES):
        sketch = sketch.take(np.flatnonzero(np.isin(np.arange(len(sketch)).astype(str), part[len(STROKES) :].split())))
    return Target(sketch.checked(), tuple(obj.session_uid for obj in sources), part, settings.snapshot())
