"""opsbuild.yaml: optional defaults for a project."""

from pathlib import Path
from typing import Literal

import msgspec

from opsbuild.errors import UsageError
from opsbuild.project.program_settings import ProgramSettings, Seconds

FILE_NAME = "opsbuild.yaml"
FORMAT_VERSION = 1

ApiKind = Literal["aclnn", "aclnn_inner", "aclnn_exclude"]


class OperatorSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    dependencies: tuple[str, ...] = ()
    api: ApiKind | None = None
    kernel_options: tuple[str, ...] = ()
    host_options: tuple[str, ...] = ()
    timeout: Seconds | None = None


class Config(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    version: int = FORMAT_VERSION
    name: str | None = None
    sources: str | tuple[str, ...] = ()
    include: str | tuple[str, ...] = ()
    soc: str | tuple[str, ...] = ()
    vendor_name: str | None = None
    toolkit: str | None = None
    python: str | None = None
    launcher: str | None = None
    cann_3rd_lib_path: str | None = None
    timeout: Seconds | None = None
    kernel_options: tuple[str, ...] = ()
    host_options: tuple[str, ...] = ()
    defines: dict[str, str] = {}
    operators: dict[str, OperatorSettings] = {}
    programs: dict[str, ProgramSettings] = {}


def as_list(value: str | tuple[str, ...]) -> list[str]:
    """For the keys that take one value or a list."""
    return list(value) if isinstance(value, tuple) else [value]


def read_config(path: Path) -> Config:
    from opsbuild.project.yaml_file import read_yaml

    data = read_yaml(path, Config)
    if not isinstance(data, dict | None):
        raise UsageError(f"{path}: expected `key: value` lines", "A colon needs a space after it.")
    data = data or {}
    if str(data.get("version", FORMAT_VERSION)) != str(FORMAT_VERSION):
        raise UsageError(
            f"{path} has version {data['version']}, and this opsbuild reads version {FORMAT_VERSION}",
            "Upgrade opsbuild, or correct `version`.",
        )
    return msgspec.convert(data, Config, strict=False)
