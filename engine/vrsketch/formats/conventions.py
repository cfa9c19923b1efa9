"""What all formats share: their axes, and errors that name the file."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from ..errors import VRSketchError
from ..geometry.arrays import Array

Y_UP = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])
_FIXED = {".glb": Y_UP, ".tilt": np.array([[1, 0, 0], [0, 0, 1], [0, 1, 0]])}


def file_axes(suffix: str, up: str | None) -> Array:
    """The matrix for `file_points @ matrix` to be Z up. Its transpose goes back."""
    if up not in (None, "y", "z"):
        raise VRSketchError(f"up must be y or z, not {up!r}")
    y_up = up == "y" or (up is None and suffix == ".obj")
    return _FIXED.get(suffix, Y_UP if y_up else np.eye(3))


def known_suffix(path: Path, known: Collection[str]) -> str:
    if path.suffix.lower() not in known:
        raise VRSketchError(f"the file name must end in one of {', '.join(known)}")
    return path.suffix.lower()


def check_size(path: Path, limit: int) -> None:
    if path.stat().st_size > limit:
        raise VRSketchError(f"the file is larger than the limit of {limit // 2**20} MB")


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Report what goes wrong inside as one line that starts with the file."""
    try:
        yield
    except VRSketchError as error:
        if str(error).startswith(f"{path}: "):
            raise
        raise VRSketchError(f"{path}: {error}") from error
    except UnicodeDecodeError as error:
        raise VRSketchError(f"{path}: this is not UTF-8 text; save it as UTF-8") from error
    except OSError as error:
        raise VRSketchError(f"{path}: {error.strerror or error}") from error
