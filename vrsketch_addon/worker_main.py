"""Starts the engine's worker. This runs as a script, outside Blender, and perhaps in a Python that is too old."""

import gc
import importlib.util
import json
import sys
from pathlib import Path
from typing import Any


def load_engine(path: str) -> Any:
    """The engine lies among other extensions' packages, which must not be on this process's path."""
    spec = importlib.util.spec_from_file_location("vrsketch", path)
    assert spec and spec.loader
    sys.modules["vrsketch"] = engine = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(engine)
    return engine


def main() -> None:
    settings = json.loads(sys.argv[1])
    if sys.version_info[:2] < (3, 11):  # noqa: UP036
        print(json.dumps({"fatal": f"{sys.executable} is older than Python 3.11. {settings['cure']}"}))
        return
    if settings["packages"]:
        sys.path.insert(0, settings["packages"])
    engine = load_engine(settings["engine"])
    try:
        with importlib.import_module("vrsketch.startup").importing_libraries(settings["cure"]):
            server = importlib.import_module("vrsketch.worker.server")
            # The libraries' objects stay for good. Each full collection would visit them, and stall a live update.
            gc.freeze()
    except engine.VRSketchError as error:
        print(json.dumps({"fatal": str(error)}))
        return
    server.serve(Path.cwd(), settings["model"], settings["device"], settings["cure"])


if __name__ == "__main__":
    main()
