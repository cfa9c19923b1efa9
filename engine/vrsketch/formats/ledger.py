"""Telling a command's own results from files that a person made or changed."""

import hashlib
import os
from pathlib import Path

from ..errors import VRSketchError

# A hidden file in each folder of results, with a checksum of one result's name and content on each line.
# Lines are only appended, so that several commands can write to one folder at once.
LEDGER_NAME = ".vrsketch-results"


class Ledger:
    """`named` is a file that the user asked for by name, which may always be replaced."""

    def __init__(self, named: Path | None) -> None:
        self.named = named
        self._checksums: dict[Path, set[bytes]] = {}

    def check(self, path: Path, content: bytes) -> None:
        """Raise if writing `content` would lose anything but an unchanged result."""
        if path == self.named or not path.exists():
            return
        present = path.read_bytes()
        if present != content and _checksum(path, present) not in self._recorded(path.parent):
            raise VRSketchError(
                f"{path}: this file was changed or made by someone else, so it is kept. "
                "Move or delete it, or choose another output"
            )

    def record(self, path: Path, content: bytes) -> None:
        if path == self.named:
            return
        checksum, recorded = _checksum(path, content), self._recorded(path.parent)
        if checksum not in recorded:
            recorded.add(checksum)
            with path.with_name(LEDGER_NAME).open("ab") as file:
                file.write(checksum + b"\n")

    def _recorded(self, folder: Path) -> set[bytes]:
        if folder not in self._checksums:
            file = folder / LEDGER_NAME
            self._checksums[folder] = set(file.read_bytes().split()) if file.exists() else set()
        return self._checksums[folder]


def _checksum(path: Path, content: bytes) -> bytes:
    # Many file systems ignore the case of names.
    return hashlib.sha256(os.fsencode(path.name.casefold()) + b"/" + content).hexdigest().encode()
