"""Reading and writing sketches, by the file's extension."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path

from ..errors import VRSketchError
from ..geometry.arrays import Array
from ..geometry.sketch import Sketch
from . import curves, latk, obj, sketch_json, svg, tilt
from .atomic import write_atomically
from .conventions import check_size, file_axes, known_suffix, naming
from .meshes import read_contents
from .text import check_json_size, check_line_count, read_text

# Room for the most points allowed, with times and radii, at full precision.
MAX_BYTES = 256 * 2**20


def _read_json(path: Path) -> Sketch:
    text = read_text(path)
    check_json_size(text)
    return sketch_json.parse(text)


def _read_obj(path: Path) -> Sketch:
    text = read_text(path)
    check_line_count(text)
    return obj.parse(text).sketch()


_READERS: dict[str, Callable[[Path], Sketch]] = {
    ".curves": lambda path: curves.parse(read_text(path)),
    ".json": _read_json,
    ".obj": _read_obj,
    ".tilt": tilt.read,
    ".latk": latk.read,
}
_PRINTERS = {".curves": curves.dump, ".json": sketch_json.dump, ".obj": obj.dump}
# The formats that are looked for in a folder of sketches.
READABLE_SKETCHES = tuple(_READERS)
# These usually hold a picture or a model, and are read as strokes only when one is named.
_READERS[".svg"] = svg.read
_READERS |= dict.fromkeys((".ply", ".glb", ".gltf", ".stl"), lambda path: read_contents(path).sketch())
STROKE_SOURCES = tuple(_READERS)
WRITABLE_SKETCHES = tuple(_PRINTERS)


def read_sketch(path: str | PathLike[str], up: str | None = None) -> Sketch:
    """`up` is "y" or "z", for files that do not follow their format's habit."""
    path = Path(path)
    with naming(path):
        suffix = known_suffix(path, STROKE_SOURCES)
        check_size(path, MAX_BYTES)
        if suffix == ".json" and latk.is_latk(path):
            suffix = ".latk"
        try:
            sketch = _READERS[suffix](path)
        except ModuleNotFoundError as error:
            raise VRSketchError(f"reading it needs {error.name}, which is missing. Use the vrsketch command") from error
        return upright_sketch(sketch, file_axes(suffix, up))


def upright_sketch(sketch: Sketch, axes: Array) -> Sketch:
    return sketch.checked().placed(lambda points: points @ axes)


def write_sketch(sketch: Sketch, path: str | PathLike[str], up: str | None = None) -> None:
    """Only JSON keeps times, radii, labels and roles."""
    path = Path(path)
    with naming(path):
        suffix = known_suffix(path, WRITABLE_SKETCHES)
        axes = file_axes(suffix, up)
        write_atomically(path, _PRINTERS[suffix](sketch.placed(lambda points: points @ axes.T)).encode())
