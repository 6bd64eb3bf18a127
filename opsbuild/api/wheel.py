"""`pkg --wheel`: a package's vendor, with the Python that calls it."""

import json
import os
import re
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec

from opsbuild import progress
from opsbuild.call import runtime
from opsbuild.call import wheel as binding
from opsbuild.call.described import describe
from opsbuild.call.inferring import build_inference
from opsbuild.call.snapshot import keep_symbols_apart
from opsbuild.call.wheel import contents
from opsbuild.call.wheel.schemas import obstacle, schemas_of
from opsbuild.emulator import chips
from opsbuild.errors import OpsbuildError
from opsbuild.naming import snake_case
from opsbuild.package.archive import read_manifest
from opsbuild.package.installer import unpack
from opsbuild.package.manifest import Manifest
from opsbuild.package.output import replacing_wheels
from opsbuild.package.payload import Entry
from opsbuild.package.wheel import digest_of, module_name, wheel_name, write_wheel
from opsbuild.rendering import render
from opsbuild.toolkit.soc import find_soc
from opsbuild.workspace import Workspace

FORMAT = 1
_DIGEST_LETTERS = 12


def make_wheel(
    workspace: Workspace, package: Path, namespace: str | None, chosen_version: str | None
) -> Path:
    """Leaves it beside the package, as the project's only wheel there."""
    manifest = read_manifest(package)
    module, is_emulated = module_name(manifest.vendor), manifest.toolkit_kind == "emu"
    with progress.step("Making the wheel"), tempfile.TemporaryDirectory(prefix="opsbuild-wheel-") as scratch:
        vendor = unpack(package, Path(scratch))
        # The installer's, which pip replaces.
        (vendor / "scripts/uninstall.sh").unlink()
        entries = dict(_files(vendor, f"{contents.VENDORS}/{manifest.vendor}"))
        if is_emulated:
            for entry in entries.values():
                keep_symbols_apart(Path(str(entry.content)))
        else:
            build_inference(workspace, inference := workspace.folder / ".inference" / contents.INFERENCE)
            entries[contents.INFERENCE] = Entry(str(inference), executable=True)
        entries.update(_python_files())
        socs = {name: _built_for(workspace, vendor, name) for name in manifest.socs}
        described = {
            "format": FORMAT,
            "module": module,
            "project": workspace.project.name,
            "torch_namespace": namespace or module,
            "package": msgspec.to_builtins(manifest, order="deterministic"),
            "socs": {find_soc(name).name: built for name, built in socs.items()},
            "chips": {model.name: soc.name for soc in chips.SOCS.values() for model in soc.models},
        }
        entries[contents.MANIFEST] = Entry(json.dumps(described, indent=1).encode())
        version = _version(manifest, chosen_version, entries)
        facts = {
            "module": module,
            "version": version,
            "socs": manifest.socs,
            "toolkit": "opsbuild's CPU emulator"
            if is_emulated
            else f"CANN {_label(manifest.toolkit_version)}",
        }
        schemas = list(_schema_lines(manifest, socs))
        entries["__init__.py"] = Entry(
            render("wheel/__init__.py.j2", **facts, namespace=namespace or module, schemas=schemas).encode()
        )
        metadata = render("wheel/METADATA.j2", **facts, is_emulated=is_emulated)
        destination = package.with_name(wheel_name(module, version, manifest.cpu))
        with replacing_wheels(destination, workspace.project.name):
            files = {f"{module}/{name}": entry for name, entry in entries.items()}
            write_wheel(destination, files, metadata, module, version, manifest.cpu)
    return destination


def _files(folder: Path, prefix: str) -> Iterator[tuple[str, Entry]]:
    """A wheel cannot hold links, so each gives way to what it leads to."""
    for path in sorted(folder.iterdir()):
        if path.is_file():
            yield f"{prefix}/{path.name}", Entry(str(path.resolve()), executable=os.access(path, os.X_OK))
        elif path.is_dir() and not folder.resolve().is_relative_to(path.resolve()):
            yield from _files(path, f"{prefix}/{path.name}")


def _python_files() -> Iterator[tuple[str, Entry]]:
    yield "_opsbuild/__init__.py", Entry(b"")
    for package in (runtime, binding):
        folder = Path(package.__path__[0])
        yield from (
            (f"_opsbuild/{folder.name}/{file.name}", Entry(str(file))) for file in folder.glob("*.py")
        )


def _built_for(workspace: Workspace, vendor: Path, name: str) -> dict[str, Any]:
    soc = find_soc(name)
    described = describe(vendor, workspace.toolkit.compute_unit(soc))
    return {
        "chip": next((each for each in workspace.options.socs if each.name == soc.name), soc).chip,
        "operators": {snake_case(kind): each.to_json() for kind, each in sorted(described.operators.items())},
        "apis": {api: signature.to_json() for api, signature in sorted(described.apis.items())},
    }


def _schema_lines(manifest: Manifest, socs: Mapping[str, Any]) -> Iterator[str]:
    operators = {name: stored for built in socs.values() for name, stored in built["operators"].items()}
    if not operators and not any(built["apis"] for built in socs.values()):
        raise OpsbuildError(
            f"{manifest.vendor} has no AI Core operator and no aclnn API for a wheel to call",
            "Leave --wheel out.",
        )
    for library in manifest.libraries:
        progress.warn(
            f"the wheel has the files of {library}, but no functions for its directly launched kernels"
        )
    for name, stored in operators.items():
        signature = runtime.Signature.from_json(stored)
        if reason := obstacle(signature):
            progress.warn(f"{name} is left out of torch.ops, as {reason}", "It is a function of the module.")
            continue
        for overload, schema in schemas_of(signature).items():
            yield f"{name}.{overload}".rstrip(".") + str(schema).replace('"', "'")


def _version(manifest: Manifest, chosen: str | None, entries: Mapping[str, Entry]) -> str:
    """pip keeps what is installed if the version is the same, so by default it follows the contents."""
    if chosen and manifest.toolkit_kind == "cann":
        return chosen
    # The letter keeps a digest of digits from being read as a number.
    return f"{chosen or 0}+{manifest.toolkit_kind}.h{digest_of(entries)[:_DIGEST_LETTERS]}"


def _label(version: str) -> str:
    return re.sub(r"[^\w.+-]", "", version, flags=re.ASCII)
