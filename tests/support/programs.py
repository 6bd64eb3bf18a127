"""Compiles and runs programs with the emulator. ci/portability.sh varies the compiler under it."""

import functools
import json
import os
import subprocess
import tempfile
from pathlib import Path

from opsbuild.emulator import home as emulator_home
from opsbuild.emulator.environment import home_search_paths, home_variables


@functools.cache
def toolkit_home() -> Path:
    return emulator_home.ensure_home()


def toolkit_environment() -> dict[str, str]:
    """The environment after `eval "$(opsbuild env)"`."""
    home = toolkit_home()
    environment = {
        **os.environ,
        **home_variables(home, Path(os.environ["OPSBUILD_HOME"], "opp")),
    }
    for name, folders in home_search_paths(home).items():
        environment[name] = os.pathsep.join([*folders, *filter(None, [environment.get(name)])])
    return environment


def runner() -> list[str]:
    """What goes before a compiled program: qemu, when the compiler builds for another processor."""
    return os.environ.get("EMULATOR_TEST_RUNNER", "").split()


def shell(*command, cwd=None, env=None, status=0) -> subprocess.CompletedProcess[str]:
    """Runs a tool by its name or a compiled program by its path. Asserts the status, unless that is None."""
    words = [str(word) for word in command]
    result = subprocess.run(
        [*runner(), *words] if "/" in words[0] else words,
        cwd=cwd,
        env={**toolkit_environment(), **(env or {})},
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert "Traceback" not in result.stderr, result.stderr
    assert "Sanitizer" not in result.stderr and "runtime error:" not in result.stderr, result.stderr
    assert status is None or result.returncode == status, result.stdout + result.stderr
    return result


@functools.cache
def _programs_folder() -> tempfile.TemporaryDirectory:
    return tempfile.TemporaryDirectory(prefix="opsbuild-tests-")


@functools.cache
def build(source: Path, *flags: str) -> Path:
    """The program, compiled once for each test process. It is for dav-2201 unless `flags` say otherwise."""
    program = Path(tempfile.mkdtemp(dir=_programs_folder().name), source.stem)
    shell("bisheng", source, "--npu-arch=dav-2201", *flags, "-o", program)
    return program


def numbers(program: Path, *arguments, env=None) -> list[float]:
    return [float(word) for word in shell(program, *arguments, env=env).stdout.split()]


def numbers_and_findings(program: Path, *arguments, **env):
    """The numbers that it prints, its status and its findings."""
    journal = Path("journal.jsonl").absolute()
    journal.write_text("")
    result = shell(program, *arguments, env={"OPSBUILD_EMU_JOURNAL": str(journal), **env}, status=None)
    events = [json.loads(line) for line in journal.read_text().splitlines()]
    findings = [event for event in events if event["event"] == "finding"]
    return [float(word) for word in result.stdout.split()], result.returncode, findings
