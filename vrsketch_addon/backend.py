"""The add-on's one worker: started when needed, as the preferences say, and replaced when it has failed."""

import atexit
import json
import sys
import time
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy

import vrsketch
from vrsketch import VRSketchError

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
        # The install folder may be read-only, and compiling PyTorch anew would slow every start.
        cache = bpy.utils.extension_path_user(__package__, path="pyc")
        command += ["-S", "-X", f"pycache_prefix={cache}"]
    settings = {"engine": vrsketch.__file__, "packages": packages, "model": model, "device": chosen.device.lower()}
    return [*command, str(FOLDER / "worker_main.py"), json.dumps(settings)]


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
