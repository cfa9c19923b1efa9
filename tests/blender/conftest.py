import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def build(folder, *options):
    subprocess.run([sys.executable, ROOT / "build.py", "--out", folder, *options], check=True)
    (path,) = folder.iterdir()
    return path


@pytest.fixture(scope="session")
def light_zip(tmp_path_factory):
    return build(tmp_path_factory.mktemp("light"), "--torch", "none")


@pytest.fixture(scope="session")
def full_zip(tmp_path_factory):
    path = build(tmp_path_factory.mktemp("full"), "--python", "3.11")
    yield path
    path.unlink()
