"""The pytest plugin: the `ops` fixture, and `--opsbuild`.

pytest loads it for every project on the machine, so it imports the rest of opsbuild only once it is used.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from opsbuild.pytest_plugin.using import Use

_NAME = "opsbuild-in-use"


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("opsbuild", "Ascend operators").addoption
    add("--opsbuild", action="store_true", help="Provide the npu device where there is no torch_npu.")
    add("--opsbuild-root", metavar="DIR", help="The project of `ops`. By default, the one around the tests.")
    add("--opsbuild-toolkit", metavar="cann|emu|DIR", help="As opsbuild's --toolkit.")
    add("--opsbuild-soc", metavar="SOC", help="As opsbuild's --soc.")
    add("--opsbuild-check", action="store_const", const=True, help="Fail a test on a breach too.")
    add(
        "--opsbuild-no-check",
        action="store_const",
        const=False,
        dest="opsbuild_check",
        help="Switch the emulator's checker off.",
    )
    add("--opsbuild-build-type", metavar="TYPE", help="As opsbuild's --build-type.")
    add("--opsbuild-device", metavar="N,...", help="The NPUs to use. Each worker of pytest-xdist gets one.")
    add("--opsbuild-timeout", type=float, metavar="SECONDS", help="For each call on the emulator.")
    add("--opsbuild-job", help="==SUPPRESS==")  # From `opsbuild test`.


def pytest_load_initial_conftests(early_config: pytest.Config, args: list[str]) -> None:
    """A conftest.py may import torch_npu, or load the emulator."""
    given = vars(early_config.known_args_namespace)
    if given["opsbuild"] or any(given[name] is not None for name in given if name.startswith("opsbuild_")):
        _use(early_config)
    # `opsbuild test` runs items side by side itself.
    if given["opsbuild_job"] and early_config.pluginmanager.hasplugin("xdist"):
        args.append("-n0")


def pytest_collection_finish(session: pytest.Session) -> None:
    """Tests may reach the emulator by themselves: through the npu device, or after `opsbuild env`."""
    if "opsbuild.npu" in sys.modules or _is_in_emulator_environment():
        _use(session.config)


@pytest.fixture(scope="session")
def ops(request: pytest.FixtureRequest) -> Any:
    """The operators of the project that holds the tests, as `opsbuild.load` gives them."""
    tests = [item.path for item in request.session.items if "ops" in getattr(item, "fixturenames", ())]
    with _shown_plainly():
        return _use(request.config).load(tests)


def _use(config: pytest.Config) -> Use:
    from opsbuild.pytest_plugin.using import Use

    use: Use | None = config.pluginmanager.get_plugin(_NAME)
    if use is None:
        with _shown_plainly():
            use = Use(config)
        config.pluginmanager.register(use, _NAME)
    return use


def _is_in_emulator_environment() -> bool:
    if not (home := os.environ.get("ASCEND_HOME_PATH")):
        return False
    from pathlib import Path

    from opsbuild.emulator.home import is_emulator_home

    return is_emulator_home(Path(home))


@contextmanager
def _shown_plainly() -> Iterator[None]:
    from opsbuild.errors import OpsbuildError

    try:
        yield
    except OpsbuildError as error:
        raise pytest.UsageError(f"opsbuild: {error.message}\n{error.hint}".strip()) from None
