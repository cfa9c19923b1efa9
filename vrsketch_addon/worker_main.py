"""Starts the engine's worker. This runs as a script, outside Blender, and perhaps in a Python that is too old."""

import importlib.util
import json
import sys
from pathlib import Path

NEEDED = {"numpy": "numpy", "safetensors": "safetensors", "scipy": "scipy", "skimage": "scikit-image", "torch": "torch"}


def find_problem() -> str:
    if sys.version_info[:2] < (3, 11):  # noqa: UP036
        return f"{sys.executable} is older than Python 3.11"
    missing = [package for module, package in NEEDED.items() if not importlib.util.find_spec(module)]
    if missing:
        return f"{sys.executable} lacks {', '.join(missing)}"
    import torch

    return f"{sys.executable} has PyTorch {torch.__version__}, not 2.11 or later" if torch.__version__ < "2.11" else ""


def main() -> None:
    settings = json.loads(sys.argv[1])
    if settings["packages"]:
        sys.path.append(settings["packages"])
    problem = find_problem()
    if problem:
        advice = "In VRSketch's preferences, choose a Python that has PyTorch, or install a zip with PyTorch inside"
        print(json.dumps({"fatal": f"{problem}. {advice}"}))
        return
    # The engine lies among other extensions' packages, which must not be on this path.
    spec = importlib.util.spec_from_file_location("vrsketch", settings["engine"])
    assert spec and spec.loader
    sys.modules["vrsketch"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["vrsketch"])
    importlib.import_module("vrsketch.worker.server").serve(Path.cwd(), settings["model"], settings["device"])


if __name__ == "__main__":
    main()
