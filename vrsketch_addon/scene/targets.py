"""Deciding which shapes the selection asks for."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from bpy.types import Context, Object

from vrsketch import Sketch, VRSketchError
from vrsketch.geometry.arrays import Array

from ..edit_records import edits_of
from ..properties import FORMAT_VERSION, VRSKETCH_Record, VRSKETCH_Settings, record_of, scene_settings
from ..stubs import untyped
from .identity import Roster, digest
from .strokes import Layer, is_sketch, read_annotations, read_object

# A part that starts with this is the layer of the name that follows.
LAYER = "layer:"
# A part that starts with this is the strokes whose indices follow.
STROKES = "strokes:"
# Blender's coordinates cannot tell one unit from the next along a stroke this long.
ENDLESS = 1e8


@dataclass(frozen=True)
class Target:
    """Strokes to make shapes from. It holds no reference into Blender, as undo or deletion may come before they do.

    `sources` are the sketch objects' session ids, and `part` says which of their strokes count: all if it is empty.
    `marks` is the roster of those strokes, and `roster` that of all.
    `only` has the ids of the results that are to change, where the others of this sketch are to stay.
    """

    sketch: Sketch
    marks: Roster
    sources: tuple[int, ...]
    part: str
    settings: dict[str, Any]
    roster: Roster | None = None
    only: tuple[int, ...] = ()

    @cached_property
    def digest(self) -> str:
        return digest(self.sketch)


def selected_sketches(context: Context) -> list[Object]:
    """In the order they were made. An object being drawn on counts, whether it is selected or not."""
    objects = context.view_layer.objects
    chosen = {*objects.selected, *([objects.active] if objects.active and objects.active.mode != "OBJECT" else [])}
    sketches = (obj for obj in chosen if not _is_made(obj) and is_sketch(context, obj))
    return sorted(sketches, key=lambda obj: obj.session_uid)


def _is_made(obj: Object) -> bool:
    """A result or a part. A part that is shown as a cage has only edges, but is no sketch."""
    return bool(record_of(obj).version or untyped(obj).vrsketch_part.key)


def read_layers(context: Context, sources: list[Object]) -> list[Layer]:
    layers = [layer for obj in sources for layer in read_object(context, obj)] if sources else read_annotations(context)
    return [layer for layer in layers if len(layer.sketch)]


def whole_sketch(context: Context) -> Sketch:
    layers = read_layers(context, selected_sketches(context))
    if not layers:
        raise VRSketchError("Select a sketch that has strokes")
    return Sketch.join([layer.sketch for layer in layers]).checked()


def whole_target(context: Context) -> Target:
    """All strokes of the selected sketches, or of a selected mesh's last edit. There may be none left."""
    sources, selected = selected_sketches(context), context.view_layer.objects.selected
    if not sources and (used := next((edits_of(obj).used for obj in selected if edits_of(obj).used), None)):
        sources = [own.object for own in used[-1].sources if own.object and own.object.name in context.scene.objects]
    layers, settings = read_layers(context, sources), scene_settings(context.scene)
    if layers:
        return _target(layers, sources, "", settings)
    if not sources:
        raise VRSketchError("Select a sketch along with the mesh")
    return Target(Sketch.join([]), Roster.of([]), tuple(obj.session_uid for obj in sources), "", settings.snapshot())


def find_targets(context: Context) -> list[Target]:
    """The selected sketches, or else the sketches of the selected results, or else the annotations."""
    sources = selected_sketches(context)
    results = [obj for obj in context.view_layer.objects.selected if record_of(obj).version]
    if results and not sources:
        return merged(target_of(context, result) for result in results)
    settings = scene_settings(context.scene)
    groups = [[obj] for obj in sources] if sources and settings.scope == "LAYERS" else [sources]
    targets = [target for group in groups for target in _targets_in(read_layers(context, group), group, settings)]
    if not targets and sources:
        raise VRSketchError("The sketch has no visible strokes on this frame. Draw some first")
    if not targets:
        raise VRSketchError("Select a Grease Pencil object, a curve or a mesh of edges, or press New Sketch")
    return targets


def target_of(context: Context, result: Object) -> Target:
    record = record_of(result)
    if record.version > FORMAT_VERSION:
        raise VRSketchError(f"{result.name} was made by a newer VRSketch")
    sources = [source.object for source in record.sources]
    if not all(obj and obj.name in context.scene.objects for obj in sources):
        raise VRSketchError(f"The sketch of {result.name} has been deleted. Select another sketch")
    layers = read_layers(context, sources)
    part = current_part(record, Roster.of(layers)) if record.part else ""
    if not len(_strokes_of(layers, part)):
        raise VRSketchError(f"The strokes of {result.name} have been erased or hidden")
    return replace(_target(layers, sources, part, record.settings), only=(result.session_uid,))


def merged(targets: Iterable[Target]) -> list[Target]:
    """Results of the same strokes and settings need only one run."""
    found: dict[Any, Target] = {}
    for target in targets:
        key = (target.sources, target.part, *target.settings.values())
        found[key] = replace(target, only=found[key].only + target.only) if key in found else target
    return list(found.values())


def current_part(record: VRSKETCH_Record, roster: Roster | None) -> str:
    """The record's part as it is called now, when strokes may have been erased and layers renamed."""
    if not (record.part and record.roster and roster) or record.part.removeprefix(LAYER) in roster.layers:
        return record.part
    earlier = Roster.from_text(record.roster)
    origins = roster.origins(earlier)
    if record.part.startswith(STROKES):
        wanted = set(_indices(record.part))
        return _strokes_part(index for index, origin in enumerate(origins) if origin in wanted)
    names = (
        LAYER + name
        for name, origin in zip(roster.layers, origins, strict=True)
        if origin >= 0 and LAYER + earlier.layers[origin] == record.part and name not in earlier.layers
    )
    return next(names, record.part)


def _targets_in(layers: list[Layer], sources: list[Object], settings: VRSKETCH_Settings) -> list[Target]:
    if not layers:
        return []
    parts = [""]
    if settings.scope == "LAYERS":
        parts = list(dict.fromkeys(layer.name and LAYER + layer.name for layer in layers))
    elif settings.scope == "SELECTED":
        selected = np.flatnonzero(np.concatenate([layer.selected for layer in layers]))
        if not len(selected):
            raise VRSketchError("No strokes are selected. Select some in Edit Mode")
        parts = [_strokes_part(selected)]
    return [_target(layers, sources, part, settings) for part in parts]


def _target(layers: list[Layer], sources: list[Object], part: str, settings: VRSKETCH_Settings) -> Target:
    sketch = _strokes_of(layers, part).checked()
    if sketch.lengths.max() > ENDLESS:
        raise VRSketchError("A stroke runs off without end, as it does on a plane seen edge-on. Undo or erase it")
    ids = tuple(obj.session_uid for obj in sources)
    roster = Roster.of(layers)
    return Target(sketch, roster.take(_in_part(layers, part)), ids, part, settings.snapshot(), roster if part else None)


def _strokes_of(layers: list[Layer], part: str) -> Sketch:
    sketch = Sketch.join([layer.sketch for layer in layers])
    return sketch.take(_in_part(layers, part)) if part else sketch


def _in_part(layers: list[Layer], part: str) -> Array:
    """Indices among the strokes of all layers."""
    is_in = [not part.startswith(LAYER) or part == LAYER + layer.name for layer in layers]
    strokes = np.flatnonzero(np.repeat(is_in, [len(layer.sketch) for layer in layers])) if layers else np.arange(0)
    return np.intersect1d(strokes, _indices(part)).astype(np.int64) if part.startswith(STROKES) else strokes


def _strokes_part(indices: Iterable[int]) -> str:
    return STROKES + " ".join(map(str, indices))


def _indices(part: str) -> list[int]:
    return [int(word) for word in part.removeprefix(STROKES).split()]
