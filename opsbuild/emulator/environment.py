"""The environment of a toolkit folder."""

from pathlib import Path

NPU_PATH = Path(__file__).parents[1] / "npu/path"
"""On PYTHONPATH, it makes the emulator stand in for a missing torch_npu."""


def with_npu_path(python_path: str) -> str:
    return ":".join(dict.fromkeys(filter(None, [*python_path.split(":"), str(NPU_PATH)])))


def home_variables(home: Path, opp: Path) -> dict[str, str]:
    """The variables that CANN's set_env.sh sets. `opp` holds the installed packages."""
    roots = dict.fromkeys(("ASCEND_HOME_PATH", "ASCEND_TOOLKIT_HOME", "ASCEND_AICPU_PATH"), str(home))
    return {**roots, "ASCEND_OPP_PATH": str(opp)}


def home_search_paths(home: Path) -> dict[str, list[str]]:
    """The folders that go in front of each search path."""
    return {
        "PATH": [str(home / "bin")],
        "LD_LIBRARY_PATH": [str(home / "lib64")],
        "CMAKE_PREFIX_PATH": [str(home / "lib64" / "cmake")],
    }
