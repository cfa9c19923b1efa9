"""What all formats share: their axes, and errors that name the file."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from ..errors import VRSketchError
from ..geometry.arrays import Array
from ..geometry.mesh import MAX_FACES
from ..geometry.sketch import MAX_POINTS

# Room for the most faces allowed, in a binary format.
MAX_MESH_BYTES = 2**30
Y_UP = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])
# Unity's axes, which VR drawing programs keep.
LEFT_HANDED_Y_UP = np.array([[1, 0, 0], [0, 0, 1], [0, 1, 0]])
# These formats define their axes, so the user's choice does not apply.
_FIXED = {".glb": Y_UP, ".gltf": Y_UP, ".tilt": LEFT_HANDED_Y_UP, ".latk": LEFT_HANDED_Y_UP, ".svg": np.eye(3)}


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


def check_point_count(count: int) -> None:
    """For readers, which can often tell before they have done the work."""
    if count > MAX_POINTS:
        raise VRSketchError(f"the sketch has more than the limit of {MAX_POINTS:,} points")


def check_face_count(count: int) -> None:
    if count > MAX_FACES:
        raise VRSketchError(f"the mesh has more than the limit of {MAX_FACES:,} faces")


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
