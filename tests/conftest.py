import shutil
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

from vrsketch.cli.main import main

ROOT = Path(__file__).parents[1]
VALIDATOR = "gltf-validator@2.0.0-dev.3.10"


@pytest.fixture(scope="session")
def shared():
    """Third-party sketches and meshes, which are kept beside the checkout and not in it."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("needs the reference data in ../shared")
    return folder


@pytest.fixture(scope="session")
def gltf_validator(tmp_path_factory):
    """A script for Node.js that fails on a faulty `.glb`."""
    folder = tmp_path_factory.mktemp("validator")
    subprocess.run([shutil.which("npm") or "npm", "install", "--silent", "--prefix", folder, VALIDATOR], check=True)
    return shutil.copy(ROOT / "tests/validate_gltf.js", folder)


@pytest.fixture(scope="session")
def command():
    def run(*arguments, status=0):
        result = CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run
