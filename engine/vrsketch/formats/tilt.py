"""Tilt Brush and Open Brush files: a zip or a folder, with strokes in `data.sketch` and layers in `metadata.json`."""

import io
import json
import struct
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import VRSketchError
from ..geometry.arrays import Array
from ..geometry.sketch import Sketch
from .archives import MAX_UNZIPPED_BYTES, unzip_first
from .conventions import check_point_count, check_size
from .sketch_json import LONGEST_LABEL

# The files are in decimetres.
METRES_PER_UNIT = 0.1
# The first four bytes of `data.sketch`.
SENTINEL = 0xC576A5CD
# The bits that say which optional fields a stroke has.
HAS_SCALE = 1 << 1
HAS_LAYER = 1 << 4
# The bits that say which optional fields its points have.
HAS_PRESSURE = 1 << 0
HAS_TIME = 1 << 1
# Before its optional fields, a point has a position and a quaternion.
POINT_NUMBERS = 7


@dataclass(frozen=True)
class _Stroke:
    layer: int
    points: Array
    radii: Array
    times: Array | None
    color: str
    layer_name: str = ""


def read(path: Path) -> Sketch:
    try:
        layers = json.loads(_member(path, "metadata.json").decode("utf-8-sig", "replace") or "{}").get("Layers") or []
        drawn = list(_strokes(io.BytesIO(_member(path, "data.sketch"))))
        placed = (_on_layer(stroke, layers[stroke.layer] if stroke.layer < len(layers) else {}) for stroke in drawn)
        strokes = [stroke for stroke in placed if stroke and len(stroke.points)]
    except (struct.error, ValueError, TypeError, LookupError, AttributeError, RecursionError, OverflowError) as error:
        raise VRSketchError("this is not an Open Brush sketch, or it is damaged") from error
    if not strokes and any(len(stroke.points) for stroke in drawn):
        raise VRSketchError("all of its strokes are on hidden layers")
    sketch = Sketch.from_strokes(stroke.points * METRES_PER_UNIT for stroke in strokes).checked()
    times = [stroke.times for stroke in strokes if stroke.times is not None]
    radii = np.concatenate([stroke.radii for stroke in strokes]) * METRES_PER_UNIT
    return replace(
        sketch,
        times=np.concatenate(times) if len(times) == len(strokes) else None,
        radii=radii,
        colors=np.array([stroke.color for stroke in strokes]),
        layers=np.array([stroke.layer_name for stroke in strokes]) if layers else None,
    )


def _member(path: Path, name: str) -> bytes:
    """Empty if there is none."""
    if not path.is_dir():
        return unzip_first(path, lambda member: member == name) or b""
    if not (path / name).is_file():
        return b""
    check_size(path / name, MAX_UNZIPPED_BYTES)
    return (path / name).read_bytes()


def _on_layer(stroke: _Stroke, layer: dict[str, Any]) -> _Stroke | None:
    """The stroke where its layer puts it, or None if that is hidden."""
    if not layer.get("Visible", True):
        return None
    stroke = replace(stroke, layer_name=str(layer.get("Name") or "")[:LONGEST_LABEL])
    shift, quaternion, scale = layer.get("Transform") or ([], [], 0)
    # Layers that were saved before they could be moved have no transform, or one of all zeros.
    if not scale:
        return stroke
    axis, points = np.array(quaternion[:3], dtype=np.float64), stroke.points
    turned = points + 2 * np.cross(axis, np.cross(axis, points) + quaternion[3] * points)
    return replace(stroke, points=turned * scale + shift, radii=stroke.radii * abs(scale))


def _strokes(stream: io.BytesIO) -> Iterator[_Stroke]:
    def take(layout: str) -> tuple[Any, ...]:
        return struct.unpack(layout, stream.read(struct.calcsize(layout)))

    sentinel, extra_header = take("<I8xI")
    if sentinel != SENTINEL:
        raise ValueError("wrong sentinel")
    stream.read(extra_header)
    total = 0
    for _ in range(*take("<I")):
        *channels, size, stroke_fields, point_fields = take("<4x3f4xfII")
        color = "#" + bytes(round(255 * min(1, max(0, channel))) for channel in channels).hex()
        layer = 0
        for bit in (1 << place for place in range(32) if stroke_fields >> place & 1):
            # Fields of the low 16 bits take four bytes, and the others give their length.
            value = stream.read(4 if bit < 2**16 else take("<I")[0])
            if bit == HAS_SCALE:
                size *= struct.unpack("<f", value)[0]
            elif bit == HAS_LAYER:
                layer = int.from_bytes(value, "little")
        (count,) = take("<I")
        total += max(count, 1)
        check_point_count(total)
        width = POINT_NUMBERS + point_fields.bit_count()
        table = np.frombuffer(stream.read(4 * width * count), "<f4").reshape(count, width)
        pressures = table[:, POINT_NUMBERS] if point_fields & HAS_PRESSURE else np.ones(count)
        time_column = POINT_NUMBERS + (point_fields & HAS_PRESSURE)
        times = table.view("<u4")[:, time_column] / 1000 if point_fields & HAS_TIME else None
        yield _Stroke(layer, table[:, :3].astype(np.float64), size / 2 * pressures, times, color)
