"""The toolkit folder as scripts outside opsbuild expect it: with the installed packages in its own opp/.

The real folder is a cache that every OPSBUILD_HOME shares, so each of those gets a folder of links to it.
"""

import os
import shlex
from pathlib import Path

from opsbuild.emulator.selfbuild.layout import write_file

_SET_ENV = ("set_env.sh", "bin/setenv.bash")


def view_variables(view: Path) -> dict[str, str]:
    """DDK_PATH and NPU_HOST_LIB are for the CMake of programs that call operators."""
    roots = dict.fromkeys(
        ("ASCEND_HOME_PATH", "ASCEND_TOOLKIT_HOME", "ASCEND_AICPU_PATH", "DDK_PATH"), str(view)
    )
    return {**roots, "NPU_HOST_LIB": str(view / "lib64")}


def write_view(home: Path, opp: Path) -> Path:
    view = opp.with_name("toolkits") / home.name
    entries = (entry for folder in (home, home / "bin") for entry in folder.iterdir())
    links = {str(entry.relative_to(home)): entry for entry in entries}
    for name in ("bin", *_SET_ENV):
        del links[name]
    exports = "".join(f"export {name}={shlex.quote(value)}\n" for name, value in view_variables(view).items())
    for name in _SET_ENV:
        write_file(view / name, os.fsencode(f". {shlex.quote(str(home / name))}\n{exports}"))
    for name, target in {**links, "opp": opp}.items():
        link = view / name
        if not link.is_symlink() or link.readlink() != target:
            draft = link.with_name(f".{link.name}.{os.urandom(4).hex()}")
            draft.symlink_to(target)
            draft.replace(link)
    return view
