"""The output folder. Users install with a glob, so it holds a project's newest package and no other."""

import fcntl
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from opsbuild import ownership
from opsbuild.errors import OpsbuildError
from opsbuild.package.manifest import host_cpu

PREVIOUS = "previous"
_KEPT_OLDER = 5
_KEPT_SECONDS = 3600
_PACKAGE = re.compile(r"cann-.+linux[.-]\w+(\.\d+)?\.run")
_PARTIAL = re.compile(r"\.(cann-.+\.run|.+-py3-none-linux_\w+\.whl)\.\d+\.partial")


def package_name(project: str, vendor_name: str, toolkit_kind: str) -> str:
    """Upstream's file name, marked if the package is not for a device."""
    mark = "" if toolkit_kind == "cann" else f"-{toolkit_kind}"
    return f"cann-ops-{project}-{vendor_name}{mark}-linux.{host_cpu()}.run"


def packages_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*.run") if path.is_file())


def is_ours(path: Path) -> bool:
    """Whether opsbuild put this package, or half of one, here. A copy that a user renamed is the user's."""
    from opsbuild.package.archive import is_own_package

    if path.is_symlink() or not path.is_file() or not os.access(path, os.R_OK):
        return False
    if ownership.is_ours(path):
        return True
    if _PACKAGE.fullmatch(path.name):
        return is_own_package(path)
    if path.suffix == ".whl":
        return _project_of_wheel(path) is not None
    return _PARTIAL.fullmatch(path.name) is not None


def retire_packages(folder: Path, project: str = "") -> dict[Path, Path]:
    """Moves our packages to `previous/`, and says where each went. Other projects' stay in a shared folder.

    Done before a build, so that a failed one leaves none.
    """
    if not folder.is_dir():
        return {}
    with holding(folder):
        return {**_retire(folder, project), **_retire_wheels(folder, project)}


@contextmanager
def replacing_packages(destination: Path, project: str) -> Iterator[None]:
    """Surrounds the writing of a package. Another command may have finished one since this one began."""
    folder = destination.parent
    folder.mkdir(parents=True, exist_ok=True)
    with holding(folder):
        _retire(folder, project, destination.name)
        if os.path.lexists(destination):
            raise OpsbuildError(
                f"{destination} is a link or a folder, and is in the way",
                "Move it away, or choose another --out.",
            )
        yield


@contextmanager
def replacing_wheels(destination: Path, project: str) -> Iterator[None]:
    """Surrounds the writing of a wheel."""
    with holding(destination.parent):
        _retire_wheels(destination.parent, project)
        if os.path.lexists(destination):
            raise OpsbuildError(
                f"{destination} is in the way, and is no wheel of this project's",
                "Move it away, or choose another --out.",
            )
        yield
    # Their names follow their contents, so they would pile up.
    older = [
        wheel for wheel in destination.parent.glob(f"{PREVIOUS}/*.whl") if _is_default_wheel(wheel, project)
    ]
    _drop_all_but_newest(sorted(older, key=lambda wheel: wheel.stat().st_mtime))


@contextmanager
def holding(folder: Path) -> Iterator[None]:
    """Locks the folder itself, since it may be the user's and should get no lock file."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def _retire(folder: Path, project: str, new_name: str = "") -> dict[Path, Path]:
    # The install glob would find a damaged package too, so this project's name is enough in build_out/.
    own_name = re.compile(rf"cann-ops-{re.escape(project)}-.+-linux\.\w+\.run")

    def is_old(path: Path) -> bool:
        is_named = bool(project and own_name.fullmatch(path.name)) and not path.is_symlink()
        if folder.name == "build_out" or not project:
            return is_named or is_ours(path)
        return is_named and (is_ours(path) or path.name == new_name)

    return {package: _move_to_previous(package) for package in filter(is_old, packages_in(folder))}


def _retire_wheels(folder: Path, project: str) -> dict[Path, Path]:
    owners = {wheel: _project_of_wheel(wheel) for wheel in sorted(folder.glob("*.whl"))}
    takes_all = folder.name == "build_out" or not project
    old = (wheel for wheel, owner in owners.items() if owner == project or (takes_all and owner is not None))
    return {wheel: _move_to_previous(wheel) for wheel in old}


def _project_of_wheel(path: Path) -> str | None:
    from opsbuild.package.wheel import project_of

    return project_of(path)


def _is_default_wheel(path: Path, project: str) -> bool:
    """One with a version of the user's choice may be a release."""
    return "-0+" in path.name and _project_of_wheel(path) == project


def _move_to_previous(package: Path) -> Path:
    import filecmp

    previous = package.with_name(PREVIOUS)
    if previous.is_symlink() or previous.is_file():
        raise OpsbuildError(
            f"cannot move {package.name} to {previous}, which is a link or a file",
            "Move one of them away, or choose another --out.",
        )
    previous.mkdir(exist_ok=True)
    place = previous / package.name
    if not is_ours(place):
        place = _free_name(place) if os.path.lexists(place) else place
    elif not filecmp.cmp(package, place, shallow=False):
        _rename(place, _free_name(place))
    _rename(package, place)
    _drop_oldest(previous / package.name)
    return place


def _rename(package: Path, place: Path) -> None:
    if ownership.is_ours(package) and not place.exists():
        ownership.claim(place.parent, place.name)
    package.replace(place)
    ownership.forget(package)


def _older_copies(path: Path) -> dict[int, Path]:
    numbered = re.compile(rf"{re.escape(path.stem)}\.(\d+){re.escape(path.suffix)}")
    return {int(match[1]): each for each in path.parent.iterdir() if (match := numbered.fullmatch(each.name))}


def _free_name(path: Path) -> Path:
    """NAME.1.run, NAME.2.run and so on: the higher, the newer."""
    return path.with_suffix(f".{max(_older_copies(path), default=0) + 1}{path.suffix}")


def _drop_oldest(path: Path) -> None:
    _drop_all_but_newest([copy for _, copy in sorted(_older_copies(path).items()) if is_ours(copy)])


def _drop_all_but_newest(copies: list[Path]) -> None:
    """A recent package stays however many follow it, since its command's caller may not have taken it yet."""
    for copy in copies[:-_KEPT_OLDER]:
        if copy.stat().st_mtime < time.time() - _KEPT_SECONDS:
            copy.unlink()
            ownership.forget(copy)
