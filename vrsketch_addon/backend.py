"""The add-on's one worker: started when needed, as the preferences say, and replaced when it has failed."""

import atexit
import json
import sys
import time
import tomllib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import bpy

import vrsketch
from vrsketch import VRSketchError
from vrsketch.startup import REINSTALL

from .client import Job, Worker

FOLDER = Path(__file__).parent
# Ending the process is the only way to give back all of a GPU's memory.
GPU_IDLE_SECONDS = 120
STOPPED = "Not running"

worker: Worker | None = None


def preferences() -> Any:
    return bpy.context.preferences.addons[__package__].preferences


def start() -> Worker:
    """The running worker, or a new one if there is none or the preferences have changed."""
    global worker
    command = _command()
    poll()
    if worker is None or worker.failure or worker.command != command:
        stop()
        worker = Worker(command)
    return worker


def warm_up() -> None:
    """Start the engine while the user draws. If it cannot start, Generate Shape will say why."""
    with suppress(VRSketchError):
        start()


def submit(job: Job) -> Job:
    if job.ended:
        return job
    running = start()
    if not running.jobs:
        running.last_heard = time.monotonic()
    running.jobs.append(job)
    running.poll()
    return job


def poll() -> None:
    if worker:
        worker.poll()


def cancel(jobs: list[Job]) -> None:
    """Only ending the process stops work that is under way, or hung."""
    if not all(job.ended for job in jobs):
        stop()


def stop() -> None:
    if worker:
        worker.stop(STOPPED)


def state() -> str:
    if worker is None or worker.failure:
        return (worker and worker.failure) or STOPPED
    return f"Running on {worker.device.upper()}" if worker.device else "Starting"


def _command() -> list[str]:
    wanted = tomllib.loads((FOLDER / "blender_manifest.toml").read_text())["version"]
    if vrsketch.__version__ != wanted:
        raise VRSketchError(f"The engine is version {vrsketch.__version__}, not {wanted}. Restart Blender")
    chosen = preferences()
    python, model = (full_path(text) for text in (chosen.python, chosen.model))
    bundled = FOLDER / "py{}{}".format(*sys.version_info)
    packages = str(bundled) if bundled.is_dir() and not python else None
    command = [python or sys.executable, "-I"]
    if packages:
        command.append("-S")
    if packages and not _is_writable(bundled):
        # Else each start would compile PyTorch anew. It is no default, as its paths are too long for Windows.
        command += ["-X", f"pycache_prefix={bpy.utils.extension_path_user(__package__, path='pyc')}"]
    settings = {"engine": vrsketch.__file__, "packages": packages, "model": model, "device": chosen.device.lower()}
    return [*command, str(FOLDER / "worker_main.py"), json.dumps(settings | {"cure": _cure(python, packages)})]


def bundled_pythons() -> list[str]:
    return [f"Python 3.{folder.name[3:]}" for folder in FOLDER.glob("py3*")]


def _cure(python: str | None, packages: str | None) -> str:
    """How to get a library that the worker does not find."""
    if packages:
        return REINSTALL
    if python:
        return "Install what is needed there with pip, or choose another Python in VRSketch's preferences"
    ours = "Python {}.{}".format(*sys.version_info)
    cause = "".join(f"This zip is for {other}, but this Blender has {ours}. " for other in bundled_pythons())
    return f"{cause}Install the zip with PyTorch for {ours}, or choose a Python that has it in VRSketch's preferences"


@cache
def _is_writable(folder: Path) -> bool:
    """Found by trying, as `os.access` ignores Windows' permissions."""
    try:
        (folder / ".writable").write_bytes(b"")
    except OSError:
        return False
    return True


def full_path(text: str) -> str | None:
    """A path relative to the open file, or to the current folder, would let that file choose what is run."""
    text = text.strip().strip('"')
    if text and (text.startswith("//") or not Path(text).expanduser().is_absolute()):
        raise VRSketchError(f"VRSketch's preferences need a full path, not {text}")
    return str(Path(text).expanduser()) if text else None


def _watch() -> float:
    poll()
    on_idle_gpu = worker and worker.device not in (None, "cpu") and not worker.jobs
    if worker and on_idle_gpu and time.monotonic() - worker.last_heard > GPU_IDLE_SECONDS:
        stop()
    return 1.0


def register() -> None:
    atexit.register(stop)
    bpy.app.timers.register(_watch, persistent=True)


def unregister() -> None:
    bpy.app.timers.unregister(_watch)
    atexit.unregister(stop)
    stop()
