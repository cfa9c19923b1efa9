"""Turn 3D strokes into a mesh.

Names are imported when first used: Blender needs the light ones at start-up, and only `generate` needs PyTorch.
"""

from __future__ import annotations

import warnings
from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import VRSketchError
from .options import Options, Style, checked_seeds
from .startup import importing_libraries

if TYPE_CHECKING:
    from collections.abc import Iterable
    from os import PathLike

    from numpy.typing import ArrayLike

    from .assembly.parts import Parts
    from .formats import read_mesh, read_sketch, write_mesh, write_sketch
    from .geometry.mesh import Mesh
    from .geometry.sketch import Sketch

__all__ = [
    "Mesh",
    "Options",
    "Sketch",
    "Style",
    "VRSketchError",
    "edit",
    "find_parts",
    "generate",
    "generate_variations",
    "read_mesh",
    "read_sketch",
    "sketch_mesh",
    "split_parts",
    "write_mesh",
    "write_sketch",
]
__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    if name == "assembly":
        return import_module(".assembly", __name__)
    if name not in __all__:
        raise AttributeError(f"module 'vrsketch' has no attribute {name!r}")
    home = {"Mesh": ".geometry.mesh", "Sketch": ".geometry.sketch"}.get(name, ".formats")
    return getattr(import_module(home, __name__), name)


def generate(
    sketch: Sketch | Iterable[ArrayLike],
    seed: int = 0,
    *,
    model: str | PathLike[str] | None = None,
    device: str = "auto",
    **options: Any,
) -> Mesh:
    """Make a watertight mesh on a sketch, or on a list of (n, 3) strokes with Z up. See `Options` for the options."""
    return generate_variations(sketch, [seed], model=model, device=device, **options)[0]


def generate_variations(
    sketch: Sketch | Iterable[ArrayLike],
    seeds: Iterable[int],
    *,
    model: str | PathLike[str] | None = None,
    device: str = "auto",
    **options: Any,
) -> list[Mesh]:
    """Like `generate` for each of the seeds, but the sketch is read once and the shapes are denoised together."""
    with importing_libraries():
        from .engine import Engine
        from .geometry.sketch import Sketch

    strokes = sketch if isinstance(sketch, Sketch) else Sketch.from_strokes(sketch)
    checked = checked_seeds(seeds)
    return Engine(model, device, warnings.warn).variations(strokes, Options(**options), checked)


def edit(
    mesh: Mesh,
    sketch: Sketch | Iterable[ArrayLike],
    mode: str = "add",
    *,
    model: str | PathLike[str] | None = None,
    device: str = "auto",
    **options: Any,
) -> Mesh:
    """A copy of a mesh, with a part that the strokes "add", "cut" or "reshape". All else stays exactly as it is."""
    with importing_libraries():
        from .engine import Engine
        from .geometry.sketch import Sketch

        strokes = sketch if isinstance(sketch, Sketch) else Sketch.from_strokes(sketch)
        patch, notes = Engine(model, device, warnings.warn).edit(mesh, strokes, mode, Options(**options))
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return patch.applied(mesh)


def sketch_mesh(mesh: Mesh, seed: int = 0, **style: Any) -> Sketch:
    """Draw a mesh as a person might. See `Style` for the options."""
    from .synthesis.sketcher import draw_mesh

    return draw_mesh(mesh, Style(seed=seed, **style))


def find_parts(mesh: Mesh, seed: int = 0) -> Parts:
    """Fit a ShapeAssembly program to a mesh. The result has its `text`, its `placement` and its `boxes()`."""
    from .assembly.decompose import from_mesh

    return from_mesh.find_parts(mesh, seed)


def split_parts(mesh: Mesh, parts: Parts | None = None, seed: int = 0) -> Mesh:
    """Cut a closed mesh into a closed piece for each part. The pieces are the result's `layers`, with their names."""
    from .assembly.pieces import split_mesh

    return split_mesh(mesh, (parts or find_parts(mesh, seed)).boxes())
