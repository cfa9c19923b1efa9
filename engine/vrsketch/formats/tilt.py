"""Tilt Brush and Open Brush files: a short header, then a zip whose `data.sketch` lists the strokes."""

import io
import struct
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import VRSketchError
from ..geometry.sketch import MAX_POINTS, Sketch

MAX_UNZIPPED_BYTES = 128 * 2**20
SENTINEL = 0xC576A5CD
HAS_SCALE, HAS_PRESSURE, HAS_TIME = 0b10, 0b01, 0b10


def read(path: Path) -> Sketch:
    try:
        with zipfile.ZipFile(path) as archive:
            if archive.getinfo("data.sketch").file_size > MAX_UNZIPPED_BYTES:
                raise VRSketchError(f"its strokes unzip to more than the limit of {MAX_UNZIPPED_BYTES // 2**20} MB")
            with archive.open("data.sketch") as member:
                return _parse(io.BytesIO(member.read(MAX_UNZIPPED_BYTES)))
    except (zipfile.BadZipFile, zlib.error, struct.error, KeyError, ValueError, EOFError, RuntimeError) as error:
        raise VRSketchError("this is not an Open Brush sketch, or it is damaged") from error


def _parse(stream: io.BytesIO) -> Sketch:
    def take(layout: str) -> tuple[Any, ...]:
        return struct.unpack(layout, stream.read(struct.calcsize(layout)))

    sentinel, extra_header = take("<I8xI")
    if sentinel != SENTINEL:
        raise ValueError("wrong sentinel")
    stream.read(extra_header)
    strokes, times, radii = [], [], []
    total = 0
    for _ in range(*take("<I")):
        size, stroke_fields, point_fields = take("<20xfII")
        for bit in (1 << place for place in range(32) if stroke_fields >> place & 1):
            # Fields of the low 16 bits take four bytes, and the others give their length.
            value = stream.read(4 if bit < 2**16 else take("<I")[0])
            if bit == HAS_SCALE:
                size *= struct.unpack("<f", value)[0]
        (count,) = take("<I")
        total += max(count, 1)
        if total > MAX_POINTS:
            raise VRSketchError(f"the sketch has more than the limit of {MAX_POINTS:,} points")
        width = 7 + point_fields.bit_count()
        table = np.frombuffer(stream.read(4 * width * count), "<f4").reshape(count, width)
        strokes.append(table[:, :3])
        radii.append(size / 2 * (table[:, 7] if point_fields & HAS_PRESSURE else np.ones(count)))
        if point_fields & HAS_TIME:
            times.append(table.view("<u4")[:, 7 + (point_fields & HAS_PRESSURE)] / 1000)
    sketch = Sketch.from_strokes(strokes).checked()
    timed = len(times) == len(strokes)
    return Sketch(sketch.points, sketch.counts, np.concatenate(times) if timed else None, np.concatenate(radii))
