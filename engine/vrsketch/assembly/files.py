"""Program files. A program's placement is in a file beside it, so that other tools can read the program itself."""

import json
from os import PathLike
from pathlib import Path

import numpy as np

from ..errors import VRSketchError
from ..formats import MESH_SUFFIXES, write_mesh
from ..formats.atomic import write_together
from ..formats.conventions import check_size, known_suffix, naming
from ..geometry.arrays import Array
from .language.text import parse
from .parts import Parts, upright

# Of the placement file.
FORMAT_VERSION = 1
WRITABLE_PARTS = (".txt", *MESH_SUFFIXES)
# Several times the size of a program with the most lines allowed.
MAX_BYTES = 2**23


def read_parts(path: str | PathLike[str]) -> Parts:
    path = Path(path)
    with naming(path):
        check_size(path, MAX_BYTES)
        text = path.read_text("utf-8-sig")
        parse(text)
    beside = _placement_path(path)
    return Parts(text, _read_placement(beside) if beside.exists() else upright())


def write_parts(parts: Parts, path: str | PathLike[str], up: str | None = None) -> None:
    """The program, or a mesh of its boxes."""
    path = Path(path)
    with naming(path):
        if known_suffix(path, WRITABLE_PARTS) != ".txt":
            write_mesh(parts.boxes().mesh().checked(), path, up)
            return
        files, beside = {path: parts.text.encode()}, _placement_path(path)
        if beside.exists() or (parts.placement != upright()).any():
            files[beside] = json.dumps({"version": FORMAT_VERSION, "matrix": parts.placement.tolist()}).encode()
        write_together(files)


def _placement_path(program: Path) -> Path:
    return program.with_suffix(".placement.json")


def _read_placement(path: Path) -> Array:
    with naming(path):
        check_size(path, MAX_BYTES)
        try:
            stored = json.loads(path.read_bytes())
            if stored["version"] > FORMAT_VERSION:
                raise VRSketchError("this placement needs a newer VRSketch")
            matrix = np.array(stored["matrix"], dtype=np.float64).reshape(4, 4)
        except (ValueError, KeyError, TypeError, RecursionError, OverflowError):
            raise VRSketchError('expected JSON with a "version", and a "matrix" of 4 by 4 numbers') from None
        if not np.isfinite(matrix).all() or np.linalg.matrix_rank(matrix[:3, :3]) < 3:
            raise VRSketchError("the matrix flattens the shape, or is not finite")
        return matrix
