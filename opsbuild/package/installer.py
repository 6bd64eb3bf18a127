"""Installs and removes vendors by running the same scripts that a package carries."""

import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from opsbuild import process
from opsbuild.errors import OpsbuildError, UsageError
from opsbuild.package.archive import is_own_package, read_manifest
from opsbuild.package.manifest import Manifest


@dataclass(frozen=True)
class Installation:
    path: Path
    """The vendor's folder."""
    manifest: Manifest
    warnings: tuple[str, ...]
    advice: str
    """How programs that opsbuild does not start can find the vendor."""


def install_command(
    package: Path, install_path: Path | None = None, *, for_all: bool = False, force: bool = False
) -> list[str]:
    # Through sh, because the file may have lost its mode or lie on a noexec mount.
    command = ["sh", str(package.absolute())]
    command += [f"--install-path={install_path.absolute()}"] if install_path else []
    command += ["--install-for-all"] if for_all else []
    return command + (["--force"] if force else [])


@contextmanager
def open_package(package: Path) -> Iterator[tuple[Path, Manifest]]:
    """A verified package with our installer, and its manifest. One of the toolkit's making is repacked."""
    try:
        own = is_own_package(package)
    except OSError as error:
        raise UsageError(
            f"cannot read {package}: {error.strerror}", "Name a .run file. `opsbuild pkg` builds one."
        ) from error
    if own:
        yield package, read_manifest(package)
        return
    from opsbuild.package.makeself import repack

    with tempfile.TemporaryDirectory(prefix="opsbuild-install-") as scratch:
        repacked = repack(package, Path(scratch, package.name))
        yield repacked, read_manifest(repacked)


def install(
    package: Path,
    install_path: Path | None = None,
    *,
    env: Mapping[str, str] | None = None,
    for_all: bool = False,
    force: bool = False,
) -> Installation:
    """Install into `install_path` or, with none, into the toolkit that `env` leads to."""
    with open_package(package) as (script, manifest):
        result = _run_script(install_command(script, install_path, for_all=for_all, force=force), env)
    report = re.search(r"^Installed \S+ in (.+)\n(.*)", result.stdout, re.MULTILINE)
    if not report:
        raise OpsbuildError(f"{package} did not say where it installed:\n{result.stdout}")
    return Installation(Path(report[1]), manifest, _warnings(result), report[2])


def unpack(package: Path, folder: Path) -> Path:
    """Unpacks one of our packages, and installs nothing. Returns the vendor's folder."""
    _run_script(["sh", str(package.absolute()), "--noexec", f"--extract={folder}"])
    (vendor,) = (folder / "packages/vendors").iterdir()
    return vendor


def uninstall(folder: Path, *, dry_run: bool = False) -> tuple[str, ...]:
    """Remove a vendor and return any warnings. Its own script may be upstream's, so it is not used."""
    from opsbuild.package.scripts import uninstall_script

    with tempfile.TemporaryDirectory(prefix="opsbuild-uninstall-") as scratch:
        script = Path(scratch, "uninstall.sh")
        script.write_bytes(uninstall_script(folder.absolute(), dry_run))
        return _warnings(_run_script(["sh", str(script)]))


def _run_script(command: list[str], env: Mapping[str, str] | None = None) -> process.Result:
    result = process.run(command, env=env)
    if result.ok:
        return result
    failure = re.search(r"^error: (.*)\nhint: (.*?)$", result.stderr, re.MULTILINE | re.DOTALL)
    if not failure:
        raise OpsbuildError(f"the installer {result.ending}\n{result.stderr}".strip(), "Run it again.")
    # What tar or mv said comes first, and holds the system's reason.
    message = f"{failure[1]}\n{result.stderr[: failure.start()]}".strip()
    raise (UsageError if result.code == UsageError.exit_code else OpsbuildError)(message, failure[2])


def _warnings(result: process.Result) -> tuple[str, ...]:
    return tuple(line.removeprefix("warning: ") for line in result.stderr.splitlines())
