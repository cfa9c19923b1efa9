"""Zipped sketches, within a limit on what they unzip to."""

import lzma
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path

from ..errors import VRSketchError

# Room for the most points allowed in a .tilt file, and a bound on the memory that a small file can ask for.
MAX_UNZIPPED_BYTES = 128 * 2**20


def unzip_first(path: Path, is_wanted: Callable[[str], bool]) -> bytes | None:
    """The content of the first member whose name is wanted."""
    try:
        with zipfile.ZipFile(path) as archive:
            info = next((info for info in archive.infolist() if is_wanted(info.filename)), None)
            if not info:
                return None
            if info.file_size > MAX_UNZIPPED_BYTES:
                raise VRSketchError(f"its strokes unzip to more than the limit of {MAX_UNZIPPED_BYTES // 2**20} MB")
            with archive.open(info) as member:
                return member.read(MAX_UNZIPPED_BYTES)
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, ValueError, EOFError, RuntimeError) as error:
        raise VRSketchError(f"this is not a {path.suffix} sketch, or it is damaged") from error
