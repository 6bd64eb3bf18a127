"""Writes a wheel. The same files always give the same bytes."""

import base64
import csv
import hashlib
import io
import json
import keyword
import os
import re
import shutil
import sys
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path

from opsbuild.errors import UsageError
from opsbuild.package.payload import Entry, sha256

MANIFEST = "opsbuild-wheel.json"
_VERSION = re.compile(r"(N\.)*N((a|b|rc)N)?(\.postN)?(\.devN)?".replace("N", "(0|[1-9][0-9]{0,17})"))
_NEEDED_MODULES = ("numpy", "opsbuild", "torch", "torch_npu")
_TORCHS_OWN = (
    "_",
    "aten",
    "prim",
    "prims",
    "higher_order",
    "import_module",
    "load_library",
    "loaded_libraries",
)
_EARLIEST_TIME = (1980, 1, 1, 0, 0, 0)


def module_name(vendor: str) -> str:
    name = re.sub(r"[-.]", "_", vendor)
    is_taken = keyword.iskeyword(name) or name in (*sys.stdlib_module_names, *_NEEDED_MODULES)
    if is_taken or not re.fullmatch(r"[A-Za-z](\w*[A-Za-z0-9])?", name):
        raise UsageError(
            f"a wheel's module would be {name}, a name that Python {'needs' if is_taken else 'cannot take'}",
            "Give a --vendor-name that starts with a letter, or another `name` in opsbuild.yaml.",
        )
    return name


def check_names(vendor: str, namespace: str | None, version: str | None) -> None:
    module = module_name(vendor)
    name = module if namespace is None else namespace
    if (
        not re.fullmatch(r"(?!__)[A-Za-z_]\w*", name, re.ASCII)
        or keyword.iskeyword(name)
        or name in _TORCHS_OWN
    ):
        raise UsageError(
            f"'{name}' cannot be a namespace in torch.ops",
            "Give --torch-namespace letters, digits and `_`, and a name that is not Python's or torch's own.",
        )
    if version is not None and not _VERSION.fullmatch(version):
        raise UsageError(f"'{version}' cannot be a wheel's version", "Try 1.2.0, 1.2rc1 or 1.2.dev3.")


def digest_of(entries: Mapping[str, Entry]) -> str:
    return hashlib.sha256(
        ascii([(name, _hash(entries[name])) for name in sorted(entries)]).encode()
    ).hexdigest()


def wheel_name(module: str, version: str, cpu: str) -> str:
    return f"{_distribution(module)}-{version}-{_tag(cpu)}.whl"


def project_of(wheel: Path) -> str | None:
    """The project that opsbuild made it from. None for anybody else's, or a copy under another name."""
    if wheel.is_symlink():
        return None
    try:
        with zipfile.ZipFile(wheel) as archive:
            (file,) = (name for name in archive.namelist() if name.partition("/")[2] == MANIFEST)
            (info,) = (name for name in archive.namelist() if name.endswith(".dist-info/WHEEL"))
            project = str(json.loads(archive.read(file))["project"])
    except (OSError, ValueError, LookupError, TypeError, zipfile.BadZipFile, zlib.error):
        return None
    own_name = re.escape(info.removesuffix(".dist-info/WHEEL")) + r"-py3-none-linux_\w+(\.\d+)?\.whl"
    return project if re.fullmatch(own_name, wheel.name) else None


def write_wheel(
    destination: Path, entries: Mapping[str, Entry], metadata: str, module: str, version: str, cpu: str
) -> None:
    """`entries` are files. `destination` appears complete, or not at all."""
    info = f"{_distribution(module)}-{version}.dist-info"
    format_lines = f"Wheel-Version: 1.0\nGenerator: opsbuild\nRoot-Is-Purelib: false\nTag: {_tag(cpu)}\n"
    files = {name: entries[name] for name in sorted(entries)}
    files[f"{info}/METADATA"], files[f"{info}/WHEEL"] = Entry(metadata.encode()), Entry(format_lines.encode())
    partial = destination.with_name(f".{destination.name}.{os.getpid()}.partial")
    record = io.StringIO()
    rows = csv.writer(record, lineterminator="\n")
    try:
        with zipfile.ZipFile(partial, "w") as archive:
            for name, entry in files.items():
                rows.writerow([name, f"sha256={_hash(entry)}", _add(archive, name, entry)])
            rows.writerow([f"{info}/RECORD", "", ""])
            _add(archive, f"{info}/RECORD", Entry(record.getvalue().encode()))
        partial.replace(destination)
    finally:
        partial.unlink(missing_ok=True)


def _distribution(module: str) -> str:
    return re.sub("_+", "_", module).lower()


def _tag(cpu: str) -> str:
    """Its libraries use no Python. It is not manylinux, as they need the toolkit's."""
    return f"py3-none-linux_{cpu}"


def _hash(entry: Entry) -> str:
    with entry.open() as file:
        return base64.urlsafe_b64encode(bytes.fromhex(sha256(file))).decode().rstrip("=")


def _add(archive: zipfile.ZipFile, name: str, entry: Entry) -> int:
    member = zipfile.ZipInfo(name, _EARLIEST_TIME)
    member.compress_type = zipfile.ZIP_DEFLATED
    member.external_attr = (0o100755 if entry.executable else 0o100644) << 16
    with entry.open() as content:
        member.file_size = content.seek(0, io.SEEK_END)
        content.seek(0)
        with archive.open(member, "w") as copy:
            shutil.copyfileobj(content, copy)
    return member.file_size
