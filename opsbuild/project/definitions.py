"""The few facts of an OpDef that are needed before it is compiled."""

import re
from dataclasses import dataclass
from pathlib import Path

from opsbuild.cpp_text import without_comments as without_comments
from opsbuild.naming import snake_case
from opsbuild.project.discovery import read_source

_OP_ADD = re.compile(r"\bOP_ADD\s*\(\s*(\w+)")
_ADD_CONFIG = re.compile(r'\bAddConfig\s*\(\s*(?:"([^"]*)"|[^,)]*)\s*(?:,\s*(\w+))?')
_OP_FILE = re.compile(r'"opFile\.value"\s*,\s*"([^"]+)"')
_SUBJECT = re.compile(r"(\w+)\s*\.")
_REGISTERS = re.compile(r"\b(?:SetTiling|SetInferShape|SetInferDataType|IMPL_OP\w*)\s*\(")
ANY_SOC = "*"


@dataclass(frozen=True)
class Definition:
    file: Path
    op_type: str
    kernel_files: tuple[tuple[str, str], ...]
    """For each SoC of an AddConfig, its `opFile.value`. ANY_SOC stands for one that is not a literal."""
    registers_functions: bool
    """It also holds or names the tiling or shape inference, as in msopgen's layout."""

    def kernel_file(self, soc_names: tuple[str, ...]) -> str | None:
        """The entry file's stem, or None if the operator is not for this SoC."""
        files = dict(self.kernel_files)
        return next((files[name] for name in (*soc_names, ANY_SOC) if name in files), None)


def read_definitions(file: Path) -> list[Definition]:
    code = read_source(file)
    if "OP_ADD" not in code:
        return []
    code = without_comments(code)
    op_types = _OP_ADD.findall(code)
    registers = bool(_REGISTERS.search(code))
    definitions = []
    for op_type in op_types:
        body = code
        if len(op_types) > 1 and (start := re.search(rf"\b(?:class|struct)\s+{op_type}\b", code)):
            body = re.split(r"\bOpDef\s*\{", code[start.end() :] + "OpDef {")[1]
        definitions.append(Definition(file, op_type, _kernel_files(body, snake_case(op_type)), registers))
    return definitions


def _kernel_files(body: str, default: str) -> tuple[tuple[str, str], ...]:
    by_variable: dict[str, str] = {}
    by_soc: dict[str, str] = {}
    added = {variable for _, variable in _ADD_CONFIG.findall(body)}
    for statement in body.split(";"):
        if "opFile" in statement and (file := _OP_FILE.search(statement)):
            subject = _SUBJECT.search(statement[: file.start()])
            # A configuration that is never added itself is a helper's, and stands for all.
            by_variable[subject[1] if subject and subject[1] in added - {""} else ""] = file[1]
        for soc, variable in _ADD_CONFIG.findall(statement):
            by_soc[soc.lower() or ANY_SOC] = by_variable.get(variable, by_variable.get("", default))
    return tuple((by_soc or {ANY_SOC: by_variable.get("", default)}).items())
