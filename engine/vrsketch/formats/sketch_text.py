"""The line-based sketch formats: `.curves` and OBJ polylines."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from ..errors import VRSketchError
from ..geometry.chains import chain_edges
from ..geometry.sketch import MAX_POINTS, Sketch


def _rows(text: str) -> Iterator[tuple[int, list[str]]]:
    # A point takes at most a line of its own, a line for its stroke or edge, and a blank one.
    if text.count("\n") > 3 * MAX_POINTS:
        raise VRSketchError(f"the file is too long for the limit of {MAX_POINTS:,} points")
    for number, line in enumerate(text.split("\n"), 1):
        if words := line.partition("#")[0].split():
            yield number, words


def _point(number: int, words: list[str]) -> tuple[float, float, float]:
    try:
        x, y, z = words
        return float(x), float(y), float(z)
    except ValueError:
        found = " ".join(words)[:60]
        raise VRSketchError(f"line {number}: expected three numbers such as 0.5 -1 2.25, found {found!r}") from None


def parse_curves(text: str) -> Sketch:
    """A line `v N` opens a stroke, and each other line is a point. N is not relied on, as edits leave it stale."""
    strokes: list[list[tuple[float, float, float]]] = []
    for number, words in _rows(text):
        if words[0] in ("v", "V") and len(words) <= 2:
            strokes.append([])
        elif strokes:
            strokes[-1].append(_point(number, words))
        else:
            raise VRSketchError(f"line {number}: expected a line such as 'v 12' to open the first stroke")
    return Sketch.from_strokes(strokes)


def print_curves(sketch: Sketch) -> str:
    return "".join(
        f"v {len(stroke)}\n" + "".join(f"{x!r} {y!r} {z!r}\n" for x, y, z in stroke.tolist())
        for stroke in sketch.strokes
    )


def parse_obj(text: str) -> Sketch:
    vertices = []
    edges: list[tuple[int, int]] = []
    for number, words in _rows(text.replace("\\\n", " ")):
        if words[0] == "v":
            vertices.append(_point(number, words[1:4]))
        elif words[0] == "l":
            try:
                indices = [int(word.partition("/")[0]) for word in words[1:]]
            except ValueError:
                raise VRSketchError(f"line {number}: expected vertex numbers after 'l'") from None
            if not all(0 < abs(index) <= len(vertices) for index in indices):
                raise VRSketchError(f"line {number}: this refers to a vertex that does not exist")
            edges += pairwise(index - 1 if index > 0 else len(vertices) + index for index in indices)
    if not edges:
        raise VRSketchError("the file has no polylines ('l' lines), so it is not a sketch")
    return chain_edges(np.array(vertices), np.array(edges))


def print_obj(sketch: Sketch) -> str:
    lines = [f"v {x!r} {y!r} {z!r}\n" for x, y, z in sketch.points.tolist()]
    for start, end in zip(sketch.starts.tolist(), sketch.ends.tolist(), strict=True):
        indices = range(start + 1, end + 2) if end > start else (start + 1, start + 1)
        lines.append(f"l {' '.join(map(str, indices))}\n")
    return "".join(lines)
