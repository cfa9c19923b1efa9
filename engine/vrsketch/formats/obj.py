"""Wavefront OBJ: faces, polylines, and the free-form curves of Rhino, Gravity Sketch and Blender.

Mesh libraries skip the curves, and Blender could not import them.
"""

import re
from bisect import bisect
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from ..errors import VRSketchError
from ..geometry.arrays import Array
from ..geometry.sketch import Sketch
from .contents import Contents
from .conventions import check_face_count, check_point_count
from .nurbs import MAX_DEGREE, SEGMENTS_PER_SPAN, bezier_knots, sample_nurbs
from .polygons import Polygons
from .text import points

_KEYWORDS = {"v", "f", "l", "cstype", "deg", "curv", "parm", "surf"}


@dataclass
class _Statements:
    """The lines that start with one keyword: their numbers, and what follows the keyword."""

    numbers: list[int] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)

    def before(self, line: int) -> list[str]:
        """The words of the last one above a line."""
        index = bisect(self.numbers, line) - 1
        return self.texts[index].split() if index >= 0 else []

    def after(self, line: int) -> list[str]:
        index = bisect(self.numbers, line)
        return self.texts[index].split() if index < len(self.texts) else []


def parse(text: str) -> Contents:
    check_face_count(text.count("\nf "))
    found = _statements(text)
    if found["surf"].numbers and not (found["curv"].numbers or found["l"].numbers):
        raise VRSketchError(
            f"line {found['surf'].numbers[0]}: NURBS surfaces cannot be read: export them as a polygon mesh"
        )
    vertices = points(found["v"].texts, found["v"].numbers)
    corners, counts = _indices(found["f"], found["v"])
    if len(counts) and counts[-1] < 3 and not text.endswith("\n"):
        raise VRSketchError(f"line {found['f'].numbers[-1]}: the file is cut short")
    joints, lengths = _indices(found["l"], found["v"])
    curves = _curves(found, vertices)
    joints = np.concatenate([joints, len(vertices) + np.arange(len(curves.points))])
    lengths = np.concatenate([lengths, curves.counts])
    inner = np.delete(np.arange(len(joints)), np.cumsum(lengths) - 1)
    # Polylines and curves take turns as they do in the file, which is the order of drawing.
    inner = inner[np.argsort(np.repeat(found["l"].numbers + found["curv"].numbers, lengths - 1), kind="stable")]
    edges = np.stack([joints[inner], joints[inner + 1]], axis=1)
    return Contents(np.concatenate([vertices, curves.points]), Polygons.of(corners, counts), edges)


def _statements(text: str) -> dict[str, _Statements]:
    found: dict[str, _Statements] = defaultdict(_Statements)
    begun: list[str] = []
    for number, line in enumerate(re.sub(r"#.*", "", text).split("\n"), 1):
        line = line.rstrip()
        # A backslash continues a long statement. One at the end of a name, such as a Windows folder's, does not.
        if line.endswith("\\") and (begun or line.split()[0] in _KEYWORDS):
            begun.append(line[:-1])
            continue
        if begun:
            line, begun = " ".join([*begun, line]), []
        words = line.split(None, 1)
        if words and words[0] in _KEYWORDS:
            if len(words) == 1:
                raise VRSketchError(f"line {number}: expected something after {words[0]!r}")
            found[words[0]].numbers.append(number)
            found[words[0]].texts.append(words[1])
    return found


def _indices(statements: _Statements, vertices: _Statements) -> tuple[Array, Array]:
    """The vertices that the statements list, counted from zero, and how many each lists."""
    # After a slash come the numbers of texture coordinates and normals.
    rows = re.sub(r"/\S*", "", "\n".join(statements.texts)).split("\n") if statements.texts else []
    counts = np.fromiter((len(row.split()) for row in rows), np.int64)
    try:
        indices = np.fromiter((int(word) for row in rows for word in row.split()), np.int64)
        if not counts.all():
            raise ValueError("a statement lists no vertices")
    except (ValueError, OverflowError):
        bad = next(index for index, row in enumerate(rows) if not re.fullmatch(r"(\s*[-+]?\d{1,18}\b)+\s*", row))
        raise VRSketchError(f"line {statements.numbers[bad]}: expected vertex numbers, such as 1 2 3") from None
    lines = np.repeat(np.array(statements.numbers, dtype=np.int64), counts)
    # Negative numbers count back from the last vertex so far.
    indices = np.where(indices < 0, np.searchsorted(vertices.numbers, lines) + indices, indices - 1)
    if (missing := (indices < 0) | (indices >= len(vertices.numbers))).any():
        raise VRSketchError(f"line {lines[missing][0]}: this refers to a vertex that does not exist")
    return indices, counts


def _curves(found: dict[str, _Statements], vertices: Array) -> Sketch:
    """A statement is `curv START END VERTEX...`. Its type and degree come before it, and its knots after."""
    numbers, parts = found["curv"].numbers, [text.split(None, 2) for text in found["curv"].texts]
    indices, counts = _indices(_Statements(numbers, ["".join(words[2:]) for words in parts]), found["v"])
    strokes, total = [], 0
    for number, words, controls in zip(numbers, parts, np.split(indices, np.cumsum(counts)), strict=False):
        try:
            kind = found["cstype"].before(number)
            degree = int(found["deg"].before(number)[0])
            knots = np.array(found["parm"].after(number)[1:], dtype=np.float64)
            if kind[-1] not in ("bspline", "bezier"):
                raise VRSketchError(f"curves of type {kind[-1][:20]!r} cannot be read: export NURBS or polylines")
            check_point_count(total + len(np.unique(knots)) * (1 if degree == 1 else SEGMENTS_PER_SPAN))
            if kind[-1] == "bezier":
                knots = bezier_knots(knots, min(degree, MAX_DEGREE))
            # A rational curve's weight is the fourth number of each vertex.
            fourth = (found["v"].texts[index].split()[3:] if "rat" in kind else [] for index in controls)
            weights = np.array([rest[0] if len(rest) == 1 else 1 for rest in fourth], dtype=np.float64)
            strokes.append(sample_nurbs(vertices[controls], weights, knots, degree, float(words[0]), float(words[1])))
        except (ValueError, IndexError):
            raise VRSketchError(f"line {number}: a curve needs 'cstype', 'deg' and 'parm u', with numbers") from None
        except VRSketchError as error:
            raise VRSketchError(f"line {number}: {error}") from None
        total += len(strokes[-1])
    return Sketch.from_strokes(strokes)


def dump(sketch: Sketch) -> str:
    lines = [f"v {x!r} {y!r} {z!r}\n" for x, y, z in sketch.points.tolist()]
    for start, end in zip(sketch.starts.tolist(), sketch.ends.tolist(), strict=True):
        indices = range(start + 1, end + 2) if end > start else (start + 1, start + 1)
        lines.append(f"l {' '.join(map(str, indices))}\n")
    return "".join(lines)
