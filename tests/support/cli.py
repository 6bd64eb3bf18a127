"""Runs opsbuild as a user does."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

REPOSITORY = Path(__file__).parents[2]
OPSBUILD = [sys.executable, "-m", "opsbuild"]


def opsbuild(*arguments, cwd=None, env=None, status=0, timeout=900) -> subprocess.CompletedProcess[str]:
    """`env` adds to the environment. Asserts the exit status, unless `status` is None."""
    result = subprocess.run(
        [*OPSBUILD, *map(str, arguments)],
        cwd=cwd,
        env={**os.environ, **(env or {})},
        capture_output=True,
        text=True,
        timeout=timeout,
    )
    assert "Traceback" not in result.stderr, result.stderr
    assert status is None or result.returncode == status, result.stdout + result.stderr
    return result


def sample_project(
    root: Path, without: tuple[str, ...] = ("residual_norm", "row_softmax", "value_histogram")
) -> Path:
    """A copy of this repository's own operators and settings. Those left out have tests of their own."""
    shutil.copytree(REPOSITORY / "ops", root / "ops", ignore=shutil.ignore_patterns(*without))
    shutil.copy(REPOSITORY / "opsbuild.yaml", root)
    return root


def write_files(root: Path, files: dict[str, str]) -> Path:
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    return root


def replace_in(file: Path, old: str, new: str) -> None:
    text = file.read_text(encoding="utf-8")
    assert old in text
    file.write_text(text.replace(old, new), encoding="utf-8")
