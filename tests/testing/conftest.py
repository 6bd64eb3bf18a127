import shutil
from pathlib import Path

import numpy as np
import pytest


@pytest.fixture(scope="session")
def steps(tmp_path_factory):
    """A project whose operators have cases and no examples."""
    root = tmp_path_factory.mktemp("steps") / "project"
    shutil.copytree(Path(__file__).parent / "fixtures/steps", root)
    np.save(root / "decay/tests/x.npy", np.asfortranarray(np.arange(6, dtype=">f8").reshape(2, 3)))
    return root
