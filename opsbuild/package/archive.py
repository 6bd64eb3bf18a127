"""Writes the `.run` file: the installer's shell script, followed by a reproducible tar.gz."""

import os
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path

from opsbuild.errors import OpsbuildError
from opsbuild.package.manifest import FILE_NAME, Manifest, check_vendor_name, decode_manifest
from opsbuild.package.payload import Entry, scan, sha256, write_payload

# The checksum covers everything after these two lines, the script included. The brace closes at
# the script's end, so a shell runs no part of a script that was cut short.
_PREAMBLE = "#!/bin/sh\n{{ checksum={}\n"
_PREAMBLE_PATTERN = re.compile(rb"#!/bin/sh\n\{ checksum=([0-9a-f]{64})\n")
_TITLE_LINE = b"# An opsbuild package. Run it with --help.\n"
_MANIFEST_PREFIX = b"# manifest "


def pack(
    staged: Path | None,
    manifest: Manifest,
    destination: Path,
    cache: Path | None = None,
    more: Mapping[str, Path] | None = None,
) -> Path:
    """Pack the vendor's folder `staged`. `destination` appears complete, or not at all.

    `cache` is a folder that makes the next pack of a similar tree quicker. The caller holds its lock.
    `more` are files from elsewhere, by their paths in the vendor's folder.
    """
    check_vendor_name(manifest.vendor)
    partial = destination.with_name(f".{destination.name}.{os.getpid()}.partial")
    try:
        entries = _vendor_entries(staged, manifest, more or {})
        destination.parent.mkdir(parents=True, exist_ok=True)
        try:
            with tempfile.TemporaryDirectory() as scratch:
                _write(partial, entries, manifest, cache or Path(scratch))
            partial.chmod(0o755)
            partial.replace(destination)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise OpsbuildError(
            f"cannot pack {destination}: {error}", "Check the free space and the folder's permissions."
        ) from error
    return destination


def is_own_package(path: Path) -> bool:
    """Whether opsbuild wrote this file, going by its first lines."""
    with path.open("rb") as file:
        return _PREAMBLE_PATTERN.match(file.read(128)) is not None


def read_manifest(package: Path) -> Manifest:
    """The manifest of one of our packages, once its checksum has been verified."""
    with package.open("rb") as file:
        preamble = _PREAMBLE_PATTERN.match(file.read(128))
        start = file.seek(preamble.end() if preamble else 0)
        if not preamble or sha256(file) != preamble[1].decode():
            raise OpsbuildError(
                f"{package} is damaged: its checksum does not match", "Copy or build it again."
            )
        file.seek(start)
        _title, manifest = file.readline(), file.readline()
    return decode_manifest(manifest.removeprefix(_MANIFEST_PREFIX), package)


def _vendor_entries(staged: Path | None, manifest: Manifest, more: Mapping[str, Path]) -> dict[str, Entry]:
    entries = dict(scan(staged)) if staged else {}
    for name, file in more.items():
        if name in entries:
            raise OpsbuildError(f"{file} would replace the package's own {name}", "Rename its folder.")
        entries[name] = Entry(str(file), executable=os.access(file, os.X_OK))
    if not entries:
        raise OpsbuildError(f"there is nothing to pack in {staged}")
    # Upstream's installer moves this one file.
    if "custom.proto" in entries:
        entries["framework/caffe/custom.proto"] = entries.pop("custom.proto")
    entries[FILE_NAME] = Entry(manifest.encode())
    return entries


def _write(path: Path, entries: dict[str, Entry], manifest: Manifest, cache: Path) -> None:
    from opsbuild.package import scripts

    vendor_entries = {**entries, "scripts/uninstall.sh": Entry(scripts.uninstall_script(), executable=True)}
    payload = {f"packages/vendors/{manifest.vendor}/{name}": entry for name, entry in vendor_entries.items()}
    payload["install.sh"] = Entry(scripts.unpacked_install_script(manifest), executable=True)
    for name in list(payload):
        while (name := name.rpartition("/")[0]) and name not in payload:
            payload[name] = Entry()

    with path.open("w+b") as file:
        body_start = file.write(_PREAMBLE.format("0" * 64).encode())
        file.write(_TITLE_LINE + _MANIFEST_PREFIX + manifest.encode(one_line=True))
        file.write(scripts.run_header(manifest, lines_before=4))
        write_payload(file, payload, cache)
        file.seek(body_start)
        checksum = sha256(file)
        file.seek(0)
        file.write(_PREAMBLE.format(checksum).encode())
