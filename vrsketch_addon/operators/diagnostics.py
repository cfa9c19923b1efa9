"""Copying a report on the installation, for users to send with a fault."""

import platform
from collections.abc import Iterator

import bpy
from bpy.types import Context

from vrsketch import VRSketchError, __version__

from .. import backend
from ..client import Job
from .base import WorkerOperator


def report_lines(job: Job) -> Iterator[str]:
    chosen = backend.preferences()
    yield f"Blender: {bpy.app.version_string}, Python {platform.python_version()}, {platform.platform()}"
    if not bpy.app.background:
        import gpu

        yield f"Graphics: {gpu.platform.renderer_get()}, {gpu.platform.backend_type_get()}"
    yield f"Extension: {__version__}, with PyTorch for {' and '.join(backend.bundled_pythons()) or 'no Python'}"
    yield f"Preferences: Python {chosen.python!r}, Model {chosen.model!r}, Device {chosen.device}"
    yield from job.notes
    yield f"Engine: {job.error or backend.state()}"
    if backend.worker:
        yield from filter(None, (backend.worker.notice, backend.worker.log()))


class VRSKETCH_OT_copy_diagnostics(WorkerOperator):
    """Test the engine, and copy the result, the versions and the device to the clipboard, to send with a fault"""

    bl_idname = "vrsketch.copy_diagnostics"
    bl_label = "Copy Diagnostics"

    def plan(self, context: Context) -> list[Job]:
        job = Job(None)
        try:
            backend.start()
        except VRSketchError as error:
            job.error = str(error)
        return [job]

    def _finish(self, context: Context) -> set[str]:
        """A failure is what the report is for, so it is no error here."""
        from vrsketch.doctor import without_home

        context.window_manager.clipboard = text = without_home("\n".join(report_lines(self._jobs[0])))
        print(text)
        self.report({"INFO"}, "The diagnostics are on the clipboard")
        return {"FINISHED"}


CLASSES = (VRSKETCH_OT_copy_diagnostics,)
