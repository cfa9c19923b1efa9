"""Point clouds as text, as scanners and spreadsheets write them: a point on each line, perhaps under a header."""

import re

from ..errors import VRSketchError
from .contents import Contents
from .text import points

# The first line of points, which has at least three numbers in a row and nothing before them.
_FIRST_ROW = re.compile(r"^[ \t;,]*(?=[-+.\d][-+.,;\deE \t]*$)(?:[-+.\deE]+[,; \t]+){2}[-+.\d].*", re.MULTILINE)
# A comma is a decimal mark if it stands between digits, in a line whose columns are parted by something else.
_DECIMAL_COMMA = re.compile(r"^(?=.*\d,\d)(?=.*\d(?:,?[ \t]+|[ \t]*;[ \t]*)[-+\d])", re.MULTILINE)
# Such as 0,15,-2,5,1,75: three decimal fractions, or a point and its colour.
_SIX_WHOLE_NUMBERS = re.compile(r"\s*[-+]?\d+,\d+,[-+]?\d+,\d+,[-+]?\d+,\d+\s*")


def parse(text: str) -> Contents:
    text = text.replace('"', "")
    first = _FIRST_ROW.search(text)
    if not first:
        raise VRSketchError("expected a line of three numbers, such as 0.5 -1 2.25, for each point")
    header, body = text[: first.start()], re.sub(r"(#|//).*", "", text[first.start() :])
    if _DECIMAL_COMMA.search(body):
        body = re.sub(r"(?<=\d),(?=\d)", ".", body)
    elif "." not in body and _SIX_WHOLE_NUMBERS.fullmatch(first[0]):
        raise VRSketchError(f"the commas in {first[0][:60]!r} may be decimal marks or part columns: use decimal points")
    lines = body.replace(",", " ").replace(";", " ").split("\n")
    numbers = [number for number, line in enumerate(lines, header.count("\n") + 1) if line.strip()]
    rows = [line for line in lines if line.strip()]
    width = len(rows[0].split())
    for number, row in zip(numbers, rows, strict=True):
        if len(row.split()) != width:
            raise VRSketchError(f"line {number}: expected {width} numbers, as for the first point, found {row[:60]!r}")
    return Contents(points(rows, numbers, _columns(header, width)))


def _columns(header: str, width: int) -> list[int]:
    """Where the last line of the header says that x, y and z are, or else the first three."""
    title = re.sub(r"\(.*?\)|\[.*?\]", "", header.rstrip(" \t\n;,").rpartition("\n")[2].lower())
    names = re.findall(r"[^\s,;/#]+", title) if not re.search(r"[,;\t]", title) else re.split(r"[,;\t]", title)
    names = [name.strip(" /#") for name in names if name.strip()]
    return [names.index(axis) for axis in "xyz"] if len(names) == width and set("xyz") <= set(names) else [0, 1, 2]
