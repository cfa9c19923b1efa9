"""The `.curves` format: a line `v N` opens a stroke, and each other line is a point."""

from ..errors import VRSketchError
from ..geometry.sketch import Sketch
from .text import check_line_count, point


def parse(text: str) -> Sketch:
    """N is not relied on, as edits leave it stale."""
    check_line_count(text)
    strokes: list[list[tuple[float, float, float]]] = []
    for number, line in enumerate(text.split("\n"), 1):
        words = line.partition("#")[0].split()
        if not words:
            continue
        if words[0] in ("v", "V") and len(words) <= 2:
            strokes.append([])
        elif strokes:
            strokes[-1].append(point(number, words))
        else:
            raise VRSketchError(f"line {number}: expected a line such as 'v 12' to open the first stroke")
    return Sketch.from_strokes(strokes)


def dump(sketch: Sketch) -> str:
    return "".join(
        f"v {len(stroke)}\n" + "".join(f"{x!r} {y!r} {z!r}\n" for x, y, z in stroke.tolist())
        for stroke in sketch.strokes
    )
