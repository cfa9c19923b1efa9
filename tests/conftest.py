from pathlib import Path

import pytest
from click.testing import CliRunner

from vrsketch.cli.main import main

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def shared():
    """Third-party sketches and meshes, which are kept beside the checkout and not in it."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("needs the reference data in ../shared")
    return folder


@pytest.fixture(scope="session")
def command():
    def run(*arguments, status=0):
        result = CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run
