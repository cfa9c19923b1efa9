"""Fetching the right build of PyTorch. On Linux the default one brings gigabytes of CUDA libraries."""

import platform
import subprocess
from collections.abc import Sequence

SYSTEM = {"Darwin": "macos"}.get(platform.system(), platform.system().lower())
VERSION = "2.13.0"
# PyTorch's name for each build. CUDA 13 needs driver 580 and leaves out GTX 10xx; 12.6 leaves out RTX 50xx.
VARIANTS = {"cpu": "cpu", "cuda": "cu130", "cuda12": "cu126"}
# The build that a plain `pip install torch` gives.
PLAIN = {"linux": "cuda", "macos": "cpu", "windows": "cpu"}
INDEX = "https://download.pytorch.org/whl"


def pip_with_torch(command: Sequence[str], system: str, kind: str = "cpu") -> None:
    """Run a `pip install` or `pip download` command with PyTorch added to it. `system` is linux, windows or macos."""
    if kind == PLAIN[system]:
        # With only two signs, pip would take a +cpu build if its sources have one.
        subprocess.run([*command, f"torch==={VERSION}"], check=True)
        return
    variant = VARIANTS[kind]
    command = [*command, f"torch=={VERSION}+{variant}"]
    # The sources that pip is configured with come first, so that a mirror or a folder of wheels works offline.
    if subprocess.run(command, stderr=subprocess.DEVNULL).returncode:
        subprocess.run([*command, "--extra-index-url", f"{INDEX}/{variant}"], check=True)
