"""Fetching the right build of PyTorch. On Linux the default one brings gigabytes of CUDA libraries."""

import platform
import subprocess
from collections.abc import Sequence

SYSTEM = {"Darwin": "macos"}.get(platform.system(), platform.system().lower())
VERSION = "2.13.0"
CUDA = "cu130"
INDEX = "https://download.pytorch.org/whl"


def pip_with_torch(command: Sequence[str], system: str, cuda: bool = False) -> None:
    """Run a `pip install` or `pip download` command with PyTorch added to it. `system` is linux, windows or macos."""
    if system == "macos" or cuda == (system == "linux"):
        subprocess.run([*command, f"torch=={VERSION}"], check=True)
        return
    variant = CUDA if cuda else "cpu"
    command = [*command, f"torch=={VERSION}+{variant}"]
    # The sources that pip is configured with come first, so that a mirror or a folder of wheels works offline.
    if subprocess.run(command, stderr=subprocess.DEVNULL).returncode:
        subprocess.run([*command, "--extra-index-url", f"{INDEX}/{variant}"], check=True)
