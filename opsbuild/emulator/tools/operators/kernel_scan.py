"""What a kernel's source asks of the build, read from its preprocessed text."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from opsbuild.cpp_text import only_code
from opsbuild.emulator.tools.driver.scanning import Source, user_files
from opsbuild.emulator.tools.driver.toolkit import NAMES_ITS_CORE
from opsbuild.emulator.tools.operators.macro_text import calls, integer
from opsbuild.emulator.tools.operators.template_keys import TemplateKey, template_keys

_PARAMETER_MACRO = re.compile(r"\b(?:ORIG_DTYPE|DTYPE|FORMAT)_\w*(?:\s*##)?")
_EVERY_MACRO = ["DTYPE_", "FORMAT_", "ORIG_DTYPE_"]
_DEFINITION = re.compile(r"#\s*define\s+(\w+)((?:\\\n|.)*)")
_CONDITION = re.compile(r"#\s*(?:el)?if\b((?:\\\n|.)*)")
_WORD = re.compile(r"\w+")
# TILING_KEY_VAR anywhere, or a test of the key where C++ wants a constant.
_CONSTANT_KEY = re.compile(
    r"\bg_tilingKey\b|(?:\b(?:constexpr|static_assert)\b[^;{]*|[<,][\s(!]*)\bopsbuild_scan_key\b"
)
_CUBE_WORK = re.compile(r"Matmul|Mmad|LoadData|Fixpipe|Gemm|Conv\d|\bmad\b|cbuf|\b(?:[ABC]|CO)[12]\b")


class Scan(NamedTuple):
    inputs: list[str]
    # The DTYPE_, ORIG_DTYPE_ and FORMAT_ names that it mentions. `DTYPE_` stands for them all.
    macros: list[str]
    size: int  # Of the kernel's own code, without white space.
    needs_constant_key: bool
    depends_on_core: bool
    is_mixed: bool  # It registers a Matmul object that the vector cores call.
    may_use_cube: bool
    key_expressions: list[str]
    template_keys: list[TemplateKey] | None
    kernel_types: dict[str, str]  # By key expression, or "default".
    tiling_struct: str  # REGISTER_TILING_DEFAULT's.
    has_own_tiling: bool

    def uses(self, macro: str) -> bool:
        return any(macro == name or (name.endswith("_") and macro.startswith(name)) for name in self.macros)

    def joined(self, later: "Scan") -> "Scan":
        """What the passes for the two kinds of core say together."""
        return Scan(
            inputs=self.inputs + later.inputs,
            macros=self.macros + later.macros,
            size=max(self.size, later.size),
            needs_constant_key=self.needs_constant_key or later.needs_constant_key,
            depends_on_core=True,
            is_mixed=self.is_mixed or later.is_mixed,
            may_use_cube=self.may_use_cube or later.may_use_cube,
            key_expressions=self.key_expressions + later.key_expressions,
            template_keys=later.template_keys if self.template_keys is None else self.template_keys,
            kernel_types={**self.kernel_types, **later.kernel_types},
            tiling_struct=self.tiling_struct or later.tiling_struct,
            has_own_tiling=self.has_own_tiling or later.has_own_tiling,
        )


def read_scan(text: Source, inputs: list[str], options: Iterable[str]) -> Scan:
    paths = [path for path in map(Path, sorted(user_files(text.text))) if path.is_file()]
    files = [only_code(os.fsdecode(path.read_bytes())) for path in paths]
    written = "\n".join([*files, *options])
    code = "\n".join(text.code[start:end] for start, end in text.user_ranges)
    keyed = _after_key_conditions(files)
    macros = {name.rstrip("# \t\n") for name in _PARAMETER_MACRO.findall(written)}
    keys = [key for _, arguments in calls(text, "opsbuild_scan_key ==") for key in arguments]
    kernel_types = {
        str(key if (number := integer(key)) is None else number): value.rpartition(":")[2].strip()
        for _, (key, value) in calls(text, "opsbuild_scan_task_type")
    }
    structs = [", ".join(arguments) for _, arguments in calls(text, "opsbuild_scan_tiling")]
    # A key's own branch may include a file that this pass has not seen.
    sees_all = not any(re.search(r"#\s*include", rest) for rest in keyed)
    return Scan(
        inputs=inputs,
        macros=sorted(macros) if sees_all else _EVERY_MACRO,
        size=sum(map(len, code.split())),
        needs_constant_key=bool(keyed or _CONSTANT_KEY.search(code)),
        depends_on_core=bool(NAMES_ITS_CORE.search(written)),
        is_mixed="detail::Enrolment" in code and "ASCENDC_CUBE_ONLY" not in written,
        may_use_cube=bool(keyed or _CUBE_WORK.search(code)),
        key_expressions=list(dict.fromkeys(keys)),
        template_keys=template_keys(text),
        kernel_types=kernel_types,
        tiling_struct=next(filter(None, structs), ""),
        has_own_tiling=bool(structs),
    )


def _after_key_conditions(files: list[str]) -> list[str]:
    """What follows the first #if that reads the key, itself or through macros, in each file that has one."""
    names = {"TILING_KEY_VAR", "TILING_KEY_IS", "TILING_KEY_LIST"}
    definitions = [
        (name, set(_WORD.findall(body))) for file in files for name, body in _DEFINITION.findall(file)
    ]
    while more := {name for name, words in definitions if name not in names and words & names}:
        names |= more
    firsts = (
        next(
            (found for found in _CONDITION.finditer(file) if names.intersection(_WORD.findall(found[1]))),
            None,
        )
        for file in files
    )
    return [found.string[found.start() :] for found in firsts if found]
