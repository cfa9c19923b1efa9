"""The OFF format of mesh collections. trimesh covers concave faces wrongly, and misses that a file is cut short."""

import re

import numpy as np

from ..errors import VRSketchError
from .contents import Contents
from .conventions import check_face_count
from .polygons import Polygons
from .text import points

# The counts of vertices and faces may follow on the same line, and in ModelNet even without a space.
_HEADER = re.compile(r"\s*(?:ST)?C?N?OFF\s*(\d{1,12})\s+(\d{1,12}).*")


def parse(text: str) -> Contents:
    text = re.sub(r"#.*", "", text)
    header = _HEADER.match(text)
    if not header:
        raise VRSketchError("expected 'OFF', and then the numbers of vertices and faces")
    vertex_count, face_count = int(header[1]), int(header[2])
    check_face_count(face_count)
    lines = text.split("\n")
    numbers = [number for number in range(header[0].count("\n") + 2, len(lines) + 1) if lines[number - 1].strip()]
    if len(numbers) < vertex_count + face_count:
        raise VRSketchError("the file is cut short")
    vertices = points([lines[number - 1] for number in numbers[:vertex_count]], numbers[:vertex_count])
    faces = []
    for number in numbers[vertex_count : vertex_count + face_count]:
        count, *words = lines[number - 1].split()
        try:
            # A colour may follow the corners.
            faces.append(np.array(words[: int(count)], dtype=np.int64).reshape(int(count)))
        except (ValueError, OverflowError):
            raise VRSketchError(f"line {number}: expected a count, and then that many vertex numbers") from None
    return Contents(vertices, Polygons.of_rows(faces))
