"""What the line-based formats share."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..errors import VRSketchError
from ..geometry.arrays import Array
from ..geometry.sketch import MAX_POINTS
from .conventions import check_point_count

# A point of a sketch takes at most a line of its own, a line for its stroke or edge, and a blank one.
LINES_PER_POINT = 3
# The most commas and opening brackets that a point takes in JSON: in Latk's, with a pressure, a strength and a colour.
MARKS_PER_POINT = 12
# Drops white space, and turns whatever can start a number into a zero.
_OUTLINE = str.maketrans("-123456789", "0" * 10, " \t\n")


def read_text(path: Path) -> str:
    """Only names and comments can be other than ASCII, and they are not needed."""
    text = path.read_text("utf-8-sig", errors="replace")
    # Some exporters end their text with a zero byte.
    if "\0" in (text := text.rstrip("\0")):
        raise VRSketchError("this is not UTF-8 text; save it as UTF-8")
    return text


def check_line_count(text: str) -> None:
    if text.count("\n") > LINES_PER_POINT * MAX_POINTS:
        raise VRSketchError(f"the file is too long for the limit of {MAX_POINTS:,} points")


def check_json_size(text: str) -> None:
    """Parsed JSON takes ten times the memory of its text, so the points are counted first."""
    check_point_count(sum(map(text.count, ",[{")) // MARKS_PER_POINT)
    if text.count("[") > MAX_POINTS:
        outline = text.encode("ascii", "ignore").decode().translate(_OUTLINE)
        check_point_count(outline.count("[0") - sum(outline.count(f'{key}":[0') for key in ("times", "radii", "color")))


def point(line_number: int, words: Sequence[str]) -> tuple[float, float, float]:
    try:
        x, y, z = words
        return float(x), float(y), float(z)
    except ValueError:
        found = " ".join(words)[:60]
        raise VRSketchError(
            f"line {line_number}: expected three numbers such as 0.5 -1 2.25, found {found!r}"
        ) from None


def points(lines: Sequence[str], line_numbers: Sequence[int], columns: Sequence[int] = (0, 1, 2)) -> Array:
    """(n, 3), from three columns of lines that are not blank."""
    if not lines:
        return np.zeros((0, 3))
    try:
        return np.loadtxt(lines, usecols=columns, ndmin=2, comments=None)
    except ValueError:
        # Many times slower, but it names the line.
        rows = ([words[column] for column in columns if column < len(words)] for words in map(str.split, lines))
        return np.array([point(number, words) for number, words in zip(line_numbers, rows, strict=True)])
