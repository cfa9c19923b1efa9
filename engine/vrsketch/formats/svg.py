"""SVG outlines, as a flat drawing that stands upright: seen from the front, with the page's foot at the origin."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from ..errors import VRSketchError
from ..geometry.arrays import Array
from ..geometry.sketch import Sketch
from .conventions import check_point_count, check_size

# The parser takes several seconds for this much path data.
MAX_BYTES = 16 * 2**20
# An SVG pixel is a 96th of an inch.
METRES_PER_PIXEL = 0.0254 / 96
# An arc can be a whole circle, which this many segments follow within 1% of its radius.
SEGMENTS_PER_CURVE = 24
# What is inside these is not drawn where it stands.
TEMPLATES = {"marker", "mask", "symbol"}


def read(path: Path) -> Sketch:
    from svgelements import SVG

    check_size(path, MAX_BYTES)
    content = path.read_bytes()
    try:
        page = SVG.parse(io.BytesIO(_with_templates_defined(content)), reify=False, on_error="raise")
        width, height = float(page.width), float(page.height)
        strokes, total = [], 0
        for shape in _shapes(page):
            if not _is_background(shape, width, height):
                for outline in _outlines(shape):
                    strokes.append(np.c_[outline[:, 0], np.zeros(len(outline)), height - outline[:, 1]])
                    check_point_count(total := total + len(outline))
    except ElementTree.ParseError as error:
        raise VRSketchError(f"this is not valid SVG: {error}") from error
    except VRSketchError:
        raise
    except Exception as error:  # svgelements raises whatever its parsing happens to hit
        raise VRSketchError("this is not a readable SVG drawing") from error
    if not strokes:
        raise VRSketchError("the drawing has no visible outlines. Convert any text or pictures to paths")
    return Sketch.from_strokes(stroke * METRES_PER_PIXEL for stroke in strokes)


def _with_templates_defined(content: bytes) -> bytes:
    """svgelements draws templates unless they are inside `defs`, and Illustrator and Figma put them outside."""
    root = ElementTree.fromstring(content)
    for element in [element for element in root.iter() if element.tag.rpartition("}")[2] in TEMPLATES]:
        group = ElementTree.Element("g", element.attrib)
        group.extend(list(element))
        element.clear()
        element.tag = "defs"
        element.append(group)
    return ElementTree.tostring(root)


def _shapes(group: Any) -> Iterator[Any]:
    """The shapes that can be seen, in the order of painting."""
    from svgelements import Shape

    for element in group:
        if _is_zero(element.values.get("opacity", 1)):
            continue
        if isinstance(element, list):
            yield from _shapes(element)
        elif isinstance(element, Shape) and (_is_painted(element, "fill") or _is_painted(element, "stroke")):
            yield element


def _is_zero(value: object) -> bool:
    return not str(value).strip("0.% ")


def _is_painted(shape: Any, part: str) -> bool:
    values = shape.values
    is_hidden = values.get("visibility") in ("hidden", "collapse") or _is_zero(values.get(f"{part}-opacity", 1))
    return values.get(part) not in (None, "none", "transparent") and not is_hidden


def _is_background(shape: Any, width: float, height: float) -> bool:
    """A filled rectangle behind the whole page, as many drawing programs add."""
    from svgelements import Rect

    if not isinstance(shape, Rect) or _is_painted(shape, "stroke") or not (box := shape.bbox()):
        return False
    return bool(np.allclose(np.clip(box, 0, (width, height) * 2), (0, 0, width, height), atol=width * 1e-3))


def _outlines(shape: Any) -> Iterator[Array]:
    """(n, 2) for each subpath, in pixels of the page."""
    from svgelements import Linear, Move

    runs: list[list[Array]] = []
    for segment in shape.segments(transformed=False):
        if isinstance(segment, Move):
            runs.append([np.array([tuple(segment.end)])])
        elif isinstance(segment, Linear):
            runs[-1].append(np.array([tuple(segment.end)]))
        else:
            runs[-1].append(np.array(segment.npoint(np.linspace(0, 1, SEGMENTS_PER_CURVE + 1)[1:])))
    matrix = shape.transform
    for points in (np.concatenate(run) for run in runs if len(run) > 1):
        # A fill closes its outline, even where the path does not.
        if not _is_painted(shape, "stroke") and not np.allclose(points[0], points[-1]):
            points = np.concatenate([points, points[:1]])
        yield points @ np.array([[matrix.a, matrix.b], [matrix.c, matrix.d]]) + (float(matrix.e), float(matrix.f))
