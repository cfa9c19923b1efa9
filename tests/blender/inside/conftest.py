import os
import sys

import bpy
import pytest
from scenes import PACKAGE, preferences


@pytest.fixture(scope="session")
def addon():
    install = bpy.ops.extensions.package_install_files
    assert install(filepath=os.environ["VRSKETCH_ZIP"], repo="user_default", enable_on_install=True) == {"FINISHED"}
    yield sys.modules[PACKAGE]
    bpy.ops.preferences.addon_disable(module=PACKAGE)


@pytest.fixture(autouse=True)
def empty_file(addon):
    bpy.ops.wm.read_homefile(use_empty=True)
    preferences().python, preferences().model = os.environ["VRSKETCH_PYTHON"], ""
