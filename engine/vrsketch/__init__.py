"""Turn 3D strokes into a mesh.

Importing this package needs only NumPy. PyTorch is loaded by the first call of `generate`.
"""

from collections.abc import Iterable
from os import PathLike
from typing import Any

from numpy.typing import ArrayLike

from .errors import VRSketchError
from .formats import read_mesh, read_sketch, write_mesh, write_sketch
from .mesh import Mesh
from .options import Options, Style
from .sketch import Sketch

__all__ = ["Mesh", "Options", "Sketch", "Style", "VRSketchError", "generate", "read_mesh", "read_sketch", "sketch_mesh", "write_mesh", "write_sketch"]
__version__ = "0.1.0"


def generate(
    sketch: Sketch | Iterable[ArrayLike],
    seed: int = 0,
    *,
    model: str | PathLike[str] | None = None,
    device: str = "auto",
    **options: Any,
) -> Mesh:
    """Make a watertight mesh on a sketch, or on a list of (n, 3) strokes with Z up. See `Options` for the options."""
    from .generation import load_generator

    strokes = sketch if isinstance(sketch, Sketch) else Sketch.from_strokes(sketch)
    return load_generator(model, device).generate(strokes, Options(seed=seed, **options))


def sketch_mesh(mesh: Mesh, seed: int = 0, **style: Any) -> Sketch:
    """Draw a mesh as a person might. See `Style` for the options."""
    from .synthesis.sketcher import draw_mesh

    return draw_mesh(mesh, Style(seed=seed, **style))
