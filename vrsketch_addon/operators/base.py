"""What operators share: errors as messages, and waiting for the worker."""

import time
from collections.abc import Callable
from functools import wraps
from typing import Any

import bpy
from bpy.types import Context, Event, Operator

from vrsketch import VRSketchError

from .. import backend, status
from ..client import Job
from ..status import is_user_busy, redraw, sentence


def reporting(method: Callable[[Any, Context], Any]) -> Callable[[Any, Context], Any]:
    """Show our errors as the operator's message, not as a traceback."""

    @wraps(method)
    def wrapper(self: Operator, context: Context) -> Any:
        try:
            return method(self, context)
        except VRSketchError as error:
            self.report({"ERROR"}, sentence(error))
            return {"CANCELLED"}

    return wrapper


class WorkerOperator(Operator):
    """Clicked, it runs in the background and Esc cancels. Called from a script, it returns when the result exists."""

    _stage: str

    def plan(self, context: Context) -> list[Job]:
        raise NotImplementedError

    def is_prepared(self, context: Context, jobs: list[Job]) -> bool:
        """In the background, this is asked at each tick until it says yes, so that long work can be spread."""
        return True

    def apply(self, context: Context, jobs: list[Job]) -> None:
        raise NotImplementedError

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("VRSketch is still working. Esc cancels")
        return not status.running

    @reporting
    def execute(self, context: Context) -> set[str]:
        self._jobs = [backend.submit(job) for job in self.plan(context)]
        try:
            while not self._has_ended():
                time.sleep(0.002)
        finally:
            backend.cancel(self._jobs)
        return self._finish(context)

    def invoke(self, context: Context, event: Event) -> set[str]:
        return self.execute(context) if bpy.app.background else self._start(context)

    def modal(self, context: Context, event: Event) -> set[str]:
        if event.type == "ESC" and event.value == "PRESS":
            self.cancel(context)
            self.report({"INFO"}, "Cancelled")
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"PASS_THROUGH"}
        # The tick that reads a result does nothing else with it.
        had_ended = all(job.ended for job in self._jobs)
        if self._has_ended() and had_ended and not is_user_busy(context) and self.is_prepared(context, self._jobs):
            self.cancel(context)
            return self._finish(context)
        stage = next((job.stage for job in self._jobs if not job.ended), "Done")
        if stage != self._stage:
            self._stage = stage
            context.workspace.status_text_set(f"VRSketch: {stage}. Esc cancels")
            redraw(context)
        return {"PASS_THROUGH"}

    def cancel(self, context: Context) -> None:
        """Blender also calls this, when a file is opened or the window closes."""
        backend.cancel(self._jobs)
        status.running = []
        context.window_manager.event_timer_remove(self._timer)
        if context.workspace:
            context.workspace.status_text_set(None)
        redraw(context)

    @reporting
    def _start(self, context: Context) -> set[str]:
        status.running = self._jobs = [backend.submit(job) for job in self.plan(context)]
        self._stage = status.last_error = ""
        self._timer = context.window_manager.event_timer_add(0.01, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def _has_ended(self) -> bool:
        backend.poll()
        return all(job.ended for job in self._jobs)

    @reporting
    def _finish(self, context: Context) -> set[str]:
        errors = [job.error for job in self._jobs if job.error]
        if errors and len(errors) == len(self._jobs):
            status.last_error = sentence(errors[0])
            raise VRSketchError(errors[0])
        self.apply(context, self._jobs)
        notes = (note for job in self._jobs for note in job.notes)
        for warning in filter(None, (*errors, *notes, backend.worker and backend.worker.take_notice())):
            self.report({"WARNING"}, sentence(warning))
        return {"FINISHED"}
