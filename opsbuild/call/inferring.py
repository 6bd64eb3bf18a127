"""Builds the library through which Python runs shape and type inference on CANN. The emulator has its own."""

from pathlib import Path

from opsbuild import process, progress
from opsbuild.builder.failure import BuildError
from opsbuild.builder.tools import build_environment
from opsbuild.emulator.home import SOURCES
from opsbuild.emulator.selfbuild.compiler import find_compiler
from opsbuild.freshness.step import Result, remembered
from opsbuild.workspace import Workspace, locked

_SHARED = SOURCES / "src/host/inference"
_SOURCE = Path(__file__).with_name("cann_inference.cpp")


def build_inference(workspace: Workspace, file: Path) -> None:
    """It serves any vendor, and holds no path."""
    home, compiler = workspace.toolkit.home, find_compiler()
    command = [
        *(*compiler.command, *compiler.flags, "-std=c++17", "-O1", "-shared", "-fPIC", "-fvisibility=hidden"),
        # As CANN's own libraries, whose functions take its containers.
        "-D_GLIBCXX_USE_CXX11_ABI=0",
        *(
            f"-I{folder}"
            for folder in (_SHARED, home / "include", home / "include/external", home / "pkg_inc")
        ),
        *(str(_SOURCE), "-o", str(file), f"-L{home / 'lib64'}", "-lmetadef", "-lopp_registry"),
    ]

    def make() -> Result:
        log = file.with_suffix(".log")
        with progress.step("Building the library that infers shapes"):
            result = process.run(command, env=build_environment(workspace), merge=True)
        if not result.ok:
            log.write_text(result.stdout)
            raise BuildError(file.name, result.stdout, log)
        return {"inputs": list(map(str, (_SOURCE, _SHARED / "infer.cpp", _SHARED / "functions.h")))}

    state = workspace.folder / ".inference"
    file.parent.mkdir(parents=True, exist_ok=True)
    with locked(state):
        remembered(state / "built.json", [*command, workspace.toolkit.identity], make, [file])
