#!/usr/bin/env python3
"""Build the Blender extension as one zip in dist/. With no options: this platform, and CPU PyTorch inside."""

import argparse
import json
import platform
import subprocess
import sys
import tempfile
import tomllib
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from scripts.pytorch import SYSTEM, VARIANTS, pip_with_torch

ROOT = Path(__file__).resolve().parent
# Blender's name for each platform, and the wheel tags that run on it.
PLATFORMS = {
    "linux-x64": [f"manylinux_2_{glibc}_x86_64" for glibc in range(28, 16, -1)] + ["manylinux2014_x86_64"],
    "macos-arm64": ["macosx_14_0_arm64"],
    "windows-x64": ["win_amd64"],
}
# The Python of each official Blender. Linux distributions build theirs with others.
BLENDERS = {"3.11": "Blender 4.3 to 5.0", "3.13": "Blender 5.1 and later"}
# What the worker imports, then what PyTorch does. pip would choose PyTorch's own by this machine, not by the target.
PACKAGES = ["manifold3d", "numpy", "safetensors", "scikit-image", "scipy"]
PACKAGES += ["filelock", "fsspec", "jinja2", "networkx", "setuptools", "sympy", "typing-extensions"]
# Blender's own Python reads SVG and PLY sketches with these. Both are pure Python, and later plyfiles need NumPy 2.
READERS = ["plyfile==1.1.3", "svgelements==1.9.6"]
# Triton serves only `torch.compile`.
UNUSED = ("bin/", "triton", "torch/include/", "torch/share/", "torch/test/")
PIP = [sys.executable, "-m", "pip"]


def this_platform() -> str:
    machine = platform.machine().lower()
    return f"{SYSTEM}-{'x64' if machine in ('x86_64', 'amd64') else 'arm64'}"


def engine_wheel(folder: Path) -> Path:
    subprocess.run([*PIP, "wheel", "-qq", "--no-deps", "--wheel-dir", str(folder), str(ROOT)], check=True)
    return next(folder.glob("*.whl"))


def reader_wheels(folder: Path) -> list[Path]:
    download = [*PIP, "download", "-qq", "--no-deps", "--only-binary=:all:", "--dest", str(folder)]
    subprocess.run([*download, *READERS], check=True)
    return sorted(folder.glob("*.whl"))


def worker_packages(folder: Path, target: str, python: str, torch: str) -> Iterator[Path]:
    install = [*PIP, "install", "-qq", "--target", str(folder), "--no-compile", "--only-binary=:all:"]
    install += ["--no-warn-conflicts", "--python-version", python, *(f"--platform={tag}" for tag in PLATFORMS[target])]
    # On Linux the CUDA libraries are wheels of their own, which PyTorch must be left to name.
    names_libraries = torch != "cpu" and target == "linux-x64"
    pip_with_torch(install if names_libraries else [*install, "--no-deps"], target.partition("-")[0], torch)
    subprocess.run([*install, *PACKAGES], check=True)
    return (path for path in sorted(folder.rglob("*")) if path.is_file() and _is_used(path.relative_to(folder)))


def _is_used(path: Path) -> bool:
    if path.parts[:2] == ("torch", "bin"):
        return path.suffix == ".dll" or path.stem == "torch_shm_manager"
    return not (path.as_posix().startswith(UNUSED) or "tests" in path.parts or path.suffix in (".a", ".lib"))


def _short(path: Path) -> Path:
    """PyTorch nests its licences so deep that, once installed, they would pass Windows' limit of 260 characters."""
    if path.parts[2:3] == ("licenses",) and len(path.parts) > 5:
        return Path(*path.parts[:3], f"{path.parent.name}-{zlib.crc32(path.as_posix().encode()):08x}-{path.name}")
    return path


def build(target: str, python: str, torch: str, out: Path) -> Path:
    manifest = (ROOT / "blender_manifest.toml").read_text()
    tag = "py" + python.replace(".", "")
    flavour = "no-torch" if torch == "none" else f"{target}-{tag}-{torch}"
    path = out / f"vrsketch-{tomllib.loads(manifest)['version']}-{flavour}.zip"
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out) as name:
        work = Path(name)
        with zipfile.ZipFile(
            work / "zip", "w", zipfile.ZIP_DEFLATED, compresslevel=3, strict_timestamps=False
        ) as archive:
            wheels = [engine_wheel(work), *reader_wheels(work / "readers")]
            for wheel in wheels:
                archive.write(wheel, f"wheels/{wheel.name}")
            names = json.dumps([f"./wheels/{wheel.name}" for wheel in wheels])
            added = f"wheels = {names}" + ("" if torch == "none" else f'\nplatforms = ["{target}"]')
            archive.writestr(
                "blender_manifest.toml", manifest.replace("# build.py adds `wheels` and `platforms`.", added)
            )
            for file in sorted((ROOT / "vrsketch_addon").rglob("*.py")):
                archive.write(file, file.relative_to(ROOT / "vrsketch_addon"))
            for file in [ROOT / "LICENSE", *sorted(ROOT.glob("examples/*.*"))]:
                archive.write(file, file.relative_to(ROOT))
            if torch != "none":
                for file in worker_packages(work / tag, target, python, torch):
                    archive.write(file, _short(file.relative_to(work)))
        return (work / "zip").replace(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--platform", choices=PLATFORMS, default=this_platform())
    ours = "{}.{}".format(*sys.version_info)
    parser.add_argument(
        "--python",
        default=ours if ours in BLENDERS else max(BLENDERS),
        help=", ".join(f"{python} for {blenders}" for python, blenders in BLENDERS.items()) + " (default: %(default)s)",
    )
    parser.add_argument(
        "--torch",
        choices=[*VARIANTS, "none"],
        default="cpu",
        help="cuda needs driver 580 and a GTX 16xx or later; cuda12 fits GTX 9xx to RTX 40xx; none fits every Blender",
    )
    parser.add_argument("--out", type=Path, default=ROOT / "dist")
    args = parser.parse_args()
    if args.torch != "none" and args.platform == "macos-x64":
        parser.error("PyTorch no longer exists for Intel Macs. For Apple silicon, add --platform macos-arm64")
    if args.torch != "none" and args.platform not in PLATFORMS:
        parser.error(f"PyTorch cannot be bundled for {args.platform}: use --torch none")
    if args.torch.startswith("cuda") and args.platform == "macos-arm64":
        parser.error("macOS has no CUDA. Its cpu build also uses Apple's GPU")
    if args.torch.startswith("cuda") and args.platform == "linux-x64" and SYSTEM != "linux":
        parser.error("the Linux CUDA zip must be built on Linux")
    if args.torch != "none":
        blenders = BLENDERS.get(args.python, f"no official Blender, only one built with Python {args.python}")
        print(f"This zip is for {blenders}" + ", on macOS 14 or later" * ("macos" in args.platform), file=sys.stderr)
    try:
        print(build(args.platform, args.python, args.torch, args.out))
    except subprocess.CalledProcessError:
        sys.exit("build.py: pip could not fetch what this zip needs; see its message above")


if __name__ == "__main__":
    main()
