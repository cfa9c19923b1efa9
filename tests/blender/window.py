"""Runs a script of `windowed` in a real Blender window: window.py SCRIPT ZIP [BLENDER_GUI_OPTION...]"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
RIG = HERE / "blender-gui"


def run_in_window(name, archive, folder, *options):
    """The engine runs in this Python. Returns the exit status and the output."""
    environment = os.environ | {
        "BLENDER_GUI_SHARE": ":".join(map(str, (sys.prefix, sys.base_prefix, archive.parent, folder))),
        "BLENDER_GUI_TIMEOUT": os.environ.get("BLENDER_GUI_TIMEOUT", "1200"),
        "BLENDER_TEST_ZIP": str(archive),
        "BLENDER_TEST_PYTHON": sys.executable,
        "BLENDER_TEST_FOLDER": str(folder),
    }
    paths = [str(path) for path in (HERE / "windowed", HERE / "inside", HERE.parent)]
    command = [RIG, *options, "--factory-startup", "--python-exit-code", "1"]
    command += ["--python-expr", f"import sys; sys.path[:0] = {paths!r}; import {name}"]
    result = subprocess.run(command, cwd=HERE.parents[1], env=environment, capture_output=True, text=True)
    return result.returncode, result.stdout + result.stderr


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        status, output = run_in_window(sys.argv[1], Path(sys.argv[2]).resolve(), scratch, *sys.argv[3:])
    print(output)
    sys.exit(status)
