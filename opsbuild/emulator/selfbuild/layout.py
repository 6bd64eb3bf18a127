"""The files of the toolkit folder that need no compiler, at CANN's relative paths."""

import os
import shlex
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from opsbuild import __version__
from opsbuild.emulator.environment import home_search_paths, home_variables
from opsbuild.emulator.selfbuild.components import Component, Tool, read_tools
from opsbuild.emulator.selfbuild.forwarding import forwarding_headers, forwarding_links
from opsbuild.emulator.selfbuild.libraries import archives, library_links
from opsbuild.emulator.selfbuild.objects import remove
from opsbuild.emulator.selfbuild.record import digest

# The CANN release whose interfaces the emulator follows.
CANN_VERSION = "9.0.0"

COPIED = {
    "include/host": "include",
    "include/pkg_inc": "pkg_inc",
    "include/kernel": "asc/include",
    "cmake": "lib64/cmake",
}

TOOL_START = (
    "import sys; sys.path.append(sys.argv.pop(1)); from {module} import main; sys.exit(main(sys.argv[1:]))"
)


def write_file(file: Path, content: bytes, *, executable: bool = False) -> None:
    """Leaves an unchanged file alone, so that nothing rebuilds, and never shows a reader half of one."""
    with suppress(OSError):
        is_same = not file.is_symlink() and file.read_bytes() == content
        if is_same and (not executable or os.access(file, os.X_OK)):
            return
    if file.is_dir():
        remove(file)
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".{file.name}.new")
    draft.write_bytes(content)
    if executable:
        draft.chmod(0o755)
    draft.replace(file)


def write_layout(
    home: Path, sources: Path, processor: str, components: Mapping[str, Component], built: set[str]
) -> set[Path]:
    """Writes everything but the compiled components, and returns the paths that it owns."""
    files = {
        home / destination / file.relative_to(sources / part): file.read_bytes()
        for part, destination in COPIED.items()
        for file in (sources / part).rglob("*")
        if file.is_file()
    }
    targets = {
        **_links(processor),
        **forwarding_links(sources),
        **library_links(components, built, processor),
    }
    links = {home / name: home / target for name, target in targets.items()}
    # As links to a few files, they cost next to nothing in the survey that every command makes.
    for name, text in forwarding_headers(sources).items():
        if home / name not in files:
            links[home / name] = home / "forwarding" / f"{digest(text)[:16]}.h"
            files[links[home / name]] = text.encode()
    texts = {**archives(home, components, built), **_descriptions(home, processor)}
    files.update({home / name: os.fsencode(text) for name, text in texts.items()})
    # What was a link to a folder may have become a folder, and nothing is to be written through it.
    for folder in sorted(
        {
            folder
            for parent in {path.parent for path in (*files, *links)}
            for folder in (parent, *parent.parents)
        }
    ):
        if home in folder.parents and folder not in links and folder.is_symlink():
            folder.unlink()
    for file, content in files.items():
        write_file(file, content)

    scripts = {home / path: _tool_script(home, tool) for tool in read_tools(sources) for path in tool.paths}
    for file, text in scripts.items():
        write_file(file, os.fsencode(text), executable=True)

    for link, target in links.items():
        relative = Path(os.path.relpath(target, link.parent))
        # An archive may have turned a link into a copy, or into a file.
        if not link.is_symlink() or link.readlink() != relative:
            remove(link)
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(relative)
    return {*files, *scripts, *links}


def _links(processor: str) -> dict[str, str]:
    return {
        **{f"{processor}-linux/{name}": name for name in ("asc", "bin", "include", "lib64", "pkg_inc")},
        **{f"{processor}-linux/{name}": name for name in ("ascendc", "devlib", "tikcpp")},
        f"{processor}-linux/ccec_compiler/bin": "bin",
        "compiler/ccec_compiler/bin": "bin",
        "compiler/tikcpp/ascendc_kernel_cmake": "lib64/cmake",
        "tools/tikicpulib/lib/cmake": "lib64/cmake",
        "tools/cpudebug/cmake": "lib64/cmake",
        "tools/tikcpp/ascendc_kernel_cmake": "lib64/cmake",
        "tikcpp/ascendc_kernel_cmake": "lib64/cmake",
    }


def _descriptions(home: Path, processor: str) -> dict[str, str]:
    lines = ["# Source this file to build and run with the opsbuild emulator."]
    for name, value in home_variables(home, Path()).items():
        if name != "ASCEND_OPP_PATH":
            lines.append(f"export {name}={shlex.quote(value)}")
    lines.append(
        'export ASCEND_OPP_PATH="${OPSBUILD_HOME:-${XDG_DATA_HOME:-$HOME/.local/share}/opsbuild}/opp"'
    )
    for name, folders in home_search_paths(home).items():
        lines.append(f'export {name}={shlex.quote(":".join(folders))}"${{{name}:+:${name}}}"')
    set_env = "\n".join(lines) + "\n"
    version = f"Version={CANN_VERSION}\nemulator=opsbuild {__version__}\n"
    return {
        "set_env.sh": set_env,
        "bin/setenv.bash": set_env,
        "version.info": version,
        "compiler/version.info": version,
        "opp/version.info": version,
        f"{processor}-linux/ascend_toolkit_install.info": (
            f"package_name=opsbuild-emulator\nversion={CANN_VERSION}\narch={processor}\nos=linux\n"
        ),
    }


def _tool_script(home: Path, tool: Tool) -> str:
    isolation = "-I" if tool.site_packages else "-IS"
    package_parent = Path(__file__).parents[3]
    command = shlex.join([sys.executable, isolation, "-c", TOOL_START.format(module=tool.module)])
    return (
        f"#!/bin/sh\nexport OPSBUILD_EMU_HOME={shlex.quote(str(home))}\n"
        f'exec {command} {shlex.quote(str(package_parent))} "$@"\n'
    )
