"""JSON sketches: ours, with a version, times, radii, labels and roles, and the paper's bare list of strokes."""

import json
from dataclasses import replace
from typing import Any

import numpy as np

from ..errors import VRSketchError
from ..geometry.arrays import Array
from ..geometry.sketch import LABELS, SLIDERS, Sketch

# Version 2 added the labels and the roles.
FORMAT_VERSION = 2
# Arrays of text give every stroke the room of the longest.
LONGEST_LABEL = 255


def parse(text: str) -> Sketch:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise VRSketchError(f"this is not valid JSON: {error}") from None
    if isinstance(document, dict):
        if document.get("version", FORMAT_VERSION) not in range(1, FORMAT_VERSION + 1):
            raise VRSketchError(
                f"this VRSketch reads sketches up to version {FORMAT_VERSION}, not {document['version']!r}"
            )
        document = document.get("strokes")
    if not isinstance(document, list):
        raise VRSketchError('expected a list of strokes, or an object with "strokes"')
    strokes = [stroke if isinstance(stroke, dict) else {"points": stroke} for stroke in document]
    sketch = Sketch.from_strokes(stroke.get("points", np.nan) for stroke in strokes)
    drawn = np.array([len(stroke["points"]) and np.size(stroke["points"][0]) for stroke in strokes], dtype=bool)
    given = {key for stroke in strokes for key in stroke}
    per_stroke = {name: _texts(strokes, key)[drawn] for name, key in LABELS.items() if key in given}
    per_stroke |= {name: _numbers(strokes, key, ())[drawn] for name, key in SLIDERS.items() if key in given}
    if "role" in given:
        per_stroke["roles"] = np.char.lower(per_stroke["roles"])
    if "pivot" in given:
        per_stroke["pivots"] = _numbers(strokes, "pivot", (3,))[drawn]
    return replace(sketch, times=_per_point(strokes, "times"), radii=_per_point(strokes, "radii"), **per_stroke)


def _texts(strokes: list[dict[str, Any]], key: str) -> Array:
    for number, stroke in enumerate(strokes, 1):
        if not isinstance(text := stroke.get(key, ""), str) or len(text) > LONGEST_LABEL:
            raise VRSketchError(f'stroke {number} needs a text of at most {LONGEST_LABEL} characters in "{key}"')
    return np.array([stroke.get(key, "") for stroke in strokes], dtype=str)


def _numbers(strokes: list[dict[str, Any]], key: str, shape: tuple[int, ...]) -> Array:
    values = np.zeros((len(strokes), *shape))
    for index, stroke in enumerate(strokes):
        try:
            values[index] = np.array(stroke.get(key, values[index]), dtype=np.float64).reshape(shape)
        except (TypeError, ValueError, OverflowError):
            raise VRSketchError(f'stroke {index + 1} needs {"[x, y, z]" if shape else "a number"} in "{key}"') from None
    return values


def _per_point(strokes: list[dict[str, Any]], key: str) -> Array | None:
    if not any(key in stroke for stroke in strokes):
        return None
    columns = []
    for number, stroke in enumerate(strokes, 1):
        try:
            columns.append(np.array(stroke.get(key, []), dtype=np.float64).reshape(len(stroke["points"])))
        except (TypeError, ValueError, OverflowError):
            raise VRSketchError(f'stroke {number} needs one number in "{key}" for each point') from None
    return np.concatenate(columns)


def dump(sketch: Sketch) -> str:
    columns = {"points": sketch.points, "times": sketch.times, "radii": sketch.radii}
    strokes = [
        {key: values[start : end + 1].tolist() for key, values in columns.items() if values is not None}
        for start, end in zip(sketch.starts, sketch.ends, strict=True)
    ]
    keys = LABELS | SLIDERS | {"pivots": "pivot"}
    for name, values in sketch.per_stroke.items():
        for stroke, value in zip(strokes, values.tolist(), strict=True):
            if value:
                stroke[keys[name]] = value
    return json.dumps({"version": FORMAT_VERSION, "strokes": strokes}) + "\n"
