"""Writing files so that an interruption never leaves half of one, and a command never replaces a person's work."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from .ledger import Ledger

_ledger: ContextVar[Ledger | None] = ContextVar("ledger", default=None)


@contextmanager
def sparing_user_files(named: Path | None = None) -> Iterator[None]:
    """Inside this, a write replaces only `named`, which the user chose, or an earlier result that nobody changed."""
    token = _ledger.set(Ledger(named))
    try:
        yield
    finally:
        _ledger.reset(token)


def write_atomically(path: Path, content: bytes) -> None:
    write_together({path: content})


def write_together(files: Mapping[Path, bytes]) -> None:
    """Write files that belong together. If one of them may not be replaced, none is."""
    ledger = _ledger.get()
    if ledger:
        for path, content in files.items():
            ledger.check(path, content)
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
        try:
            partial.write_bytes(content)
            # Recorded first, so that an interruption cannot leave a result that looks like a person's file.
            if ledger:
                ledger.record(path, content)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
