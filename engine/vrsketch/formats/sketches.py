"""Reading and writing sketches, by the file's extension."""

from os import PathLike
from pathlib import Path

from ..geometry.sketch import Sketch
from . import sketch_json, sketch_text, tilt
from .atomic import write_atomically
from .conventions import check_size, file_axes, known_suffix, naming

MAX_BYTES = 256 * 2**20
_PARSERS = {".curves": sketch_text.parse_curves, ".json": sketch_json.parse, ".obj": sketch_text.parse_obj}
_PRINTERS = {".curves": sketch_text.print_curves, ".json": sketch_json.dump, ".obj": sketch_text.print_obj}
READABLE_SKETCHES = (*_PARSERS, ".tilt")
WRITABLE_SKETCHES = tuple(_PRINTERS)


def read_sketch(path: str | PathLike[str], up: str | None = None) -> Sketch:
    """`up` is "y" or "z", for files that do not follow their format's habit."""
    path = Path(path)
    with naming(path):
        suffix = known_suffix(path, READABLE_SKETCHES)
        check_size(path, MAX_BYTES)
        sketch = tilt.read(path) if suffix == ".tilt" else _PARSERS[suffix](path.read_text("utf-8-sig"))
        return sketch.moved(sketch.checked().points @ file_axes(suffix, up))


def write_sketch(sketch: Sketch, path: str | PathLike[str], up: str | None = None) -> None:
    """Only JSON keeps times and radii."""
    path = Path(path)
    with naming(path):
        suffix = known_suffix(path, WRITABLE_SKETCHES)
        write_atomically(path, _PRINTERS[suffix](sketch.moved(sketch.points @ file_axes(suffix, up).T)).encode())
