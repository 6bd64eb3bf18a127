import shutil
from pathlib import Path

import pytest

import opsbuild


@pytest.fixture(scope="session")
def functions_root(tmp_path_factory):
    return shutil.copytree(
        Path(__file__).parent / "fixtures/functions", tmp_path_factory.mktemp("load") / "project"
    )


@pytest.fixture(scope="session")
def loaded(functions_root):
    return opsbuild.load(functions_root)
