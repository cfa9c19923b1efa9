"""The virtual environments under `.venvs`, made when first needed. Prints the Python of the one that is named."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from .pytorch import SYSTEM, VERSION, pip_with_torch

ROOT = Path(__file__).resolve().parents[1]
# What the bpy package links to, on Debian and Ubuntu.
BLENDER_LIBRARIES = "libegl1 libgl1 libsm6 libx11-6 libxfixes3 libxi6 libxkbcommon0 libxrender1 libxxf86vm1"


@dataclass(frozen=True)
class Environment:
    requirements: tuple[str, ...]
    python: str | None = None
    torch: bool = False


TOOLS = ("pytest==9.*", "ruff==0.17.8", "mypy==2.5.0", "import-linter==2.*", "fake-bpy-module-4.5", "libigl>=2.6")
ENVIRONMENTS = {
    "engine": Environment(("-e", str(ROOT)), torch=True),
    "dev": Environment(("-e", f"{ROOT}[training]", *TOOLS), torch=True),
    # Nothing else goes beside bpy, so that nothing can stand in for what the extension must bring.
    "blender-4.5": Environment(("bpy==4.5.*", "pytest"), "3.11"),
    "blender-5": Environment(("bpy==5.*", "pytest"), "3.13"),
}


def prepare(name: str) -> Path:
    environment, folder = ENVIRONMENTS[name], ROOT / ".venvs" / name
    python = folder / ("Scripts/python.exe" if SYSTEM == "windows" else "bin/python")
    stamp = folder / "made-from"
    wanted = f"{environment} {VERSION} {(ROOT / 'pyproject.toml').read_text() if environment.torch else ''}"
    if not stamp.exists() or stamp.read_text() != wanted:
        print(f"Setting up {folder}", file=sys.stderr)
        if not python.exists():
            subprocess.run([_find_python(environment.python), "-m", "venv", folder], check=True)
        install = [str(python), "-m", "pip", "install", "-qq", *environment.requirements]
        if environment.torch:
            pip_with_torch(install, SYSTEM)
        else:
            subprocess.run(install, check=True)
            _install_blender_libraries(python)
        stamp.write_text(wanted)
    return python


def _find_python(version: str | None) -> str:
    if version in (None, "{}.{}".format(*sys.version_info)):
        return sys.executable
    if found := shutil.which(f"python{version}"):
        # pyenv's shims answer only for the version that is asked for.
        asked = {**os.environ, "PYENV_VERSION": str(version)}
        answer = subprocess.run([found, "-c", "import sys; print(sys.executable)"], env=asked, capture_output=True)
        if answer.returncode == 0:
            return os.fsdecode(answer.stdout.strip())
    raise SystemExit(f"Blender's tests need python{version} on the PATH. `uv python install {version}` provides it.")


def _install_blender_libraries(python: Path) -> None:
    if subprocess.run([python, "-c", "import bpy"], stdout=subprocess.DEVNULL).returncode:
        if not shutil.which("apt-get") or os.geteuid():
            raise SystemExit(f"bpy does not load. On Debian or Ubuntu: sudo apt-get install {BLENDER_LIBRARIES}")
        subprocess.run(["apt-get", "update", "-qq"], stdout=sys.stderr, check=True)
        subprocess.run(["apt-get", "install", "-qq", "-y", *BLENDER_LIBRARIES.split()], stdout=sys.stderr, check=True)


if __name__ == "__main__":
    print(prepare(sys.argv[1]))
