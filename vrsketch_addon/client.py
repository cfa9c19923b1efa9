"""One worker process and its queue of jobs. Nothing here waits, starts a thread or touches Blender."""

from __future__ import annotations

import json
import shutil
import subprocess
import tempfile
import time
from collections import deque
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vrsketch import Options, Style, VRSketchError
from vrsketch.startup import exit_problem

if TYPE_CHECKING:
    from vrsketch import Mesh, Sketch

# How long the worker may be silent. Its very first start compiles PyTorch's Python files.
START_SECONDS = 300
JOB_SECONDS = 60
# Characters of the worker's output that are kept: enough for a traceback.
LOG_LENGTH = 4000
SILENT = "The engine stopped answering. Try again, and it will restart"
SLOW_START = "The engine took too long to start. A virus scanner may be checking its files, so try again or exempt them"

_told: set[str] = set()


@dataclass(eq=False)
class Job:
    """A sketch gives a mesh, and a mesh a sketch. With a `parts_seed`, either gives parts.

    With `apart`, a sketch gives a list with a mesh for each of its objects, and `strokes` has the indices of each
    one's strokes. `notes` are for the user, such as which strokes were left out.
    With a mesh that is `edited`, a sketch gives a patch of it, by the `mode`.
    With the poses of `boxes`, a mesh gives its pieces, as the layers of one mesh.
    With nothing given, the engine tests itself, and the notes are its report.
    """

    given: Sketch | Mesh | None
    settings: Options | Style = field(default_factory=Options)
    parts_seed: int | None = None
    apart: bool = False
    edited: Mesh | None = None
    mode: str | None = None
    boxes: list[Any] | None = None
    stage: str = "Starting the engine"
    done: float = 0.0
    result: Any = None
    error: str | None = None
    strokes: list[list[int]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def ended(self) -> bool:
        return self.result is not None or self.error is not None


class Worker:
    """Replies go to a file that `poll` reads on: before Python 3.12, Windows cannot read a pipe without waiting."""

    def __init__(self, command: list[str]) -> None:
        self.command = command
        self.device: str | None = None
        self.notice: str | None = None
        self.failure: str | None = None
        self.jobs: deque[Job] = deque()
        self.last_heard = time.monotonic()
        self._running: Job | None = None
        self._unread, self._log = b"", ""
        try:
            self._folder = Path(tempfile.mkdtemp(prefix="vrsketch-"))
        except OSError as error:
            raise VRSketchError(f"No temporary folder can be made: {error.strerror}. Free some disk space") from error
        try:
            with (self._folder / "replies").open("wb") as replies, (self._folder / "log").open("wb") as log:
                self.process = subprocess.Popen(
                    command,
                    cwd=self._folder,
                    stdin=subprocess.PIPE,
                    stdout=replies,
                    stderr=log,
                    bufsize=0,
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
        except OSError as error:
            shutil.rmtree(self._folder)
            raise VRSketchError(f"Cannot run {command[0]}: {error.strerror}. Check VRSketch's preferences") from error
        self._replies = (self._folder / "replies").open("rb", buffering=0)

    def poll(self) -> None:
        """Take in what the worker has said, and hand it the next job if it is free."""
        if self.failure:
            return
        # Checked before reading, so that its last words are not missed.
        exited = self.process.poll() is not None
        try:
            *lines, self._unread = (self._unread + self._replies.readall()).split(b"\n")
            for line in lines:
                # Start-up hooks and libraries of a user's Python may print, too.
                if line.startswith(b'{"') and not self.failure:
                    self._receive(json.loads(line))
            if self.jobs and self.device and not (self._running or self.failure or exited):
                self._send(self.jobs[0])
        except OSError as error:
            self.stop(f"The engine cannot be reached: {error.strerror}. Try again")
        if exited and not self.failure:
            if said := self.log():
                print(f"VRSketch's engine said:\n{said}")
            self.stop(exit_problem(self.process.returncode, said.rpartition("\n")[2][:200], bool(self.device)))
        elif self.jobs and time.monotonic() - self.last_heard > (JOB_SECONDS if self.device else START_SECONDS):
            self.stop(SILENT if self.device else SLOW_START)

    def log(self) -> str:
        """The end of what the worker has printed. It outlives the worker."""
        with suppress(OSError):
            self._log = (self._folder / "log").read_text(errors="replace").strip()[-LOG_LENGTH:]
        return self._log

    def take_notice(self) -> str | None:
        """Why the GPU is not used, unless the user has been told that since Blender started."""
        if self.notice is None or self.notice in _told:
            return None
        _told.add(self.notice)
        return self.notice

    def stop(self, reason: str) -> None:
        if self.failure:
            return
        self.failure = reason
        while self.jobs:
            self.jobs.popleft().error = reason
        self.process.kill()
        # This closes its input, which also ends a worker that a launcher started as its own child.
        self.process.communicate()
        self._replies.close()
        self.log()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _send(self, job: Job) -> None:
        from vrsketch.worker.protocol import REQUEST, store

        assert self.process.stdin
        store([given for given in (job.given, job.edited) if given is not None], self._folder / REQUEST)
        request = {"settings": asdict(job.settings), "parts_seed": job.parts_seed, "apart": job.apart}
        if job.mode:
            request = {"settings": request["settings"], "mode": job.mode}
        if job.boxes:
            request = {"boxes": job.boxes}
        self.process.stdin.write(json.dumps(request).encode() + b"\n")
        self._running, self.last_heard = job, time.monotonic()

    def _receive(self, message: dict[str, Any]) -> None:
        from vrsketch.worker.protocol import RESULT, fetch

        self.last_heard = time.monotonic()
        self.device, self.notice = message.get("device", self.device), message.get("notice", self.notice)
        job = self._running
        if "fatal" in message:
            self.stop(message["fatal"])
        elif job and "stage" in message:
            job.stage, job.done = message["stage"], message["done"]
        elif job and ("notes" in message or "strokes" in message):
            job.notes, job.strokes = message.get("notes", job.notes), message.get("strokes", job.strokes)
        elif job and ("error" in message or "finished" in message):
            job.error = message.get("error")
            if not job.error:
                results = fetch(self._folder / RESULT)
                job.result = results if job.strokes or not results else results[0]
            self.jobs.popleft()
            self._running = None
