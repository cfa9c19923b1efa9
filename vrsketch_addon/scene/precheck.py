"""Taking fingerprints ahead of placing a result, a few milliseconds at each tick. A large mesh's would cost a frame."""

import time
from collections.abc import Iterator

from bpy.types import Context, Object

from .. import status
from . import ownership
from .meshes import MeshBuilder

# No new piece of work starts after this, which keeps a tick well within a frame at 90 Hz.
BUDGET_SECONDS = 0.003
# A script can change a mesh without telling Blender, so a fingerprint is trusted only as long as a slow draft takes.
TRUSTED_SECONDS = 3

# By session id: the count of the scene's changes and the time when a fingerprint was taken, and that fingerprint.
_taken: dict[int, tuple[int, float, str]] = {}


class Precheck:
    """Any change of the scene ends it, as its objects may be gone. What is missing is then taken when it is needed."""

    def __init__(self, context: Context, results: list[Object], builders: list[MeshBuilder]) -> None:
        context.view_layer.update()
        self._changes, self._pieces = status.changes, self._take(results, builders)

    def step(self, context: Context) -> bool:
        """Returns whether it has ended."""
        context.view_layer.update()
        deadline = time.perf_counter() + BUDGET_SECONDS
        if status.changes != self._changes:
            return True
        return all(time.perf_counter() < deadline for _ in self._pieces)

    def _take(self, results: list[Object], builders: list[MeshBuilder]) -> Iterator[None]:
        for builder in builders:
            builder.fingerprint = yield from ownership.mesh_pieces(builder.finish())
        for obj in results:
            fingerprint = yield from ownership.result_pieces(obj)
            _taken[obj.session_uid] = self._changes, time.monotonic(), fingerprint


def fingerprint_of(context: Context, obj: Object) -> str:
    """One that was taken ahead serves once, and only if nothing has changed since."""
    context.view_layer.update()
    changes, when, fingerprint = _taken.pop(obj.session_uid, (None, 0, ""))
    is_valid = changes == status.changes and time.monotonic() - when < TRUSTED_SECONDS
    return fingerprint if is_valid else ownership.result_fingerprint(obj)
