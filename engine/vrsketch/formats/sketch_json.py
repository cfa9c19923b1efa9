"""JSON sketches: ours, with a version, times and radii, and the paper's bare list of strokes."""

import json
from dataclasses import replace
from typing import Any

import numpy as np

from ..errors import VRSketchError
from ..geometry.arrays import Array
from ..geometry.sketch import Sketch

FORMAT_VERSION = 1


def parse(text: str) -> Sketch:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise VRSketchError(f"this is not valid JSON: {error}") from None
    if isinstance(document, dict):
        if document.get("version", FORMAT_VERSION) != FORMAT_VERSION:
            raise VRSketchError(
                f"this VRSketch reads sketches of version {FORMAT_VERSION}, not {document['version']!r}"
            )
        document = document.get("strokes")
    if not isinstance(document, list):
        raise VRSketchError('expected a list of strokes, or an object with "strokes"')
    strokes = [stroke if isinstance(stroke, dict) else {"points": stroke} for stroke in document]
    sketch = Sketch.from_strokes(stroke.get("points", np.nan) for stroke in strokes)
    return replace(sketch, times=_per_point(strokes, "times"), radii=_per_point(strokes, "radii"))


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
    return json.dumps({"version": FORMAT_VERSION, "strokes": strokes}) + "\n"
