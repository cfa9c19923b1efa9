"""The add-on's side of the worker, without Blender."""

import json
import runpy
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import vrsketch

ADDON = Path(__file__).parents[1] / "vrsketch_addon"
# Importing it would import the add-on's package, which needs Blender.
_client = runpy.run_path(str(ADDON / "client.py"))
Job, Worker = _client["Job"], _client["Worker"]


@contextmanager
def started(device="cpu", packages=None, model=None):
    """With `packages`, that folder is searched before this Python's own."""
    settings = {"engine": vrsketch.__file__, "packages": packages and str(packages), "model": model, "device": device}
    worker = Worker([sys.executable, str(ADDON / "worker_main.py"), json.dumps(settings | {"cure": "Get it"})])
    try:
        yield worker
    finally:
        worker.stop("The test has ended")


def done(worker, job):
    """The worker's own time limits end a job that hangs."""
    worker.jobs.append(job)
    while not job.ended:
        worker.poll()
        time.sleep(0.01)
    return job
