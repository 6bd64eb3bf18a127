"""New operators and programs, as renamed copies of working samples in templates/scaffolds/."""

import re
from pathlib import Path

from opsbuild.errors import UsageError
from opsbuild.naming import snake_case
from opsbuild.project.includes import files_under

SCAFFOLDS = Path(__file__).parents[1] / "templates" / "scaffolds"
SAMPLE_NAMES = {
    "aicore": "add_example",
    "register": "row_softmax",
    "simt": "value_histogram",
    "aicpu": "add_example_aicpu",
    "program": "element_wise_arithmetic",
}
"""For each kind, the name that its sample goes by."""

_LONGEST_NAME = 64
_KEYWORDS = """
    alignas alignof and asm auto bitand bitor bool break case catch char class compl const constexpr continue
    decltype default delete do double else enum explicit export extern false float for friend goto if inline
    int long mutable namespace new noexcept not nullptr operator or private protected public register return
    short signed sizeof static struct switch template this throw true try typedef typeid typename union
    unsigned using virtual void volatile while xor
"""
CPP_KEYWORDS = _KEYWORDS.split()
# The kernel's entry point is a C++ function with the operator's name.
_RESERVED = (*CPP_KEYWORDS, "half", "main")
_UPSTREAM_AICPU_KERNEL = """\
set(CMAKE_CXX_COMPILER ${{ASCEND_DIR}}/toolkit/toolchain/hcc/bin/aarch64-target-linux-gnu-g++)
set_property(GLOBAL APPEND PROPERTY AICPU_JSON_FILES ${{CMAKE_CURRENT_SOURCE_DIR}}/{name}.json)
add_aicpu_cust_kernel_modules({name}_cust_obj)
target_sources({name}_cust_obj PRIVATE {name}_aicpu.cpp)
"""


def pascal_case(name: str) -> str:
    return "".join(word.capitalize() for word in name.split("_"))


def scaffold_files(folder: Path, kind: str, upstream: bool = False) -> dict[Path, str]:
    """What `opsbuild new` writes. In an upstream checkout, that includes what its own build needs."""
    name, sample = folder.name, SAMPLE_NAMES[kind]
    check_new_folder(folder, is_operator=kind != "program")
    spellings = {sample: name, sample.upper(): name.upper(), pascal_case(sample): pascal_case(name)}

    def renamed(text: str) -> str:
        return re.sub("|".join(spellings), lambda match: spellings[match[0]], text)

    files = {
        folder / renamed(str(file.relative_to(SCAFFOLDS / kind))): renamed(file.read_text(encoding="utf-8"))
        for file in files_under(SCAFFOLDS / kind, ["__pycache__", "build"])
    }
    if upstream and kind == "aicpu":
        declaration = upstream_declaration(name, "aclnn_exclude")
        files[folder / "CMakeLists.txt"] = f"{declaration}add_subdirectory(op_kernel_aicpu)\n"
        files[folder / "op_kernel_aicpu/CMakeLists.txt"] = _UPSTREAM_AICPU_KERNEL.format(name=name)
    elif upstream and kind != "program":
        files[folder / "CMakeLists.txt"] = upstream_declaration(name, "aclnn")
    return files


def upstream_declaration(name: str, api: str) -> str:
    return f"add_all_modules_sources(OPTYPE {name} ACLNNTYPE {api})\n"


def check_new_folder(folder: Path, is_operator: bool, may_hold: Path | None = None) -> None:
    _check_name(folder.name, is_operator)
    if folder.exists() and (not folder.is_dir() or any(entry != may_hold for entry in folder.iterdir())):
        raise UsageError(f"{folder} already exists", "Choose another path, or remove it.")


def _check_name(name: str, is_operator: bool) -> None:
    suggestion = snake_case(pascal_case(snake_case(re.sub(r"[^A-Za-z0-9]+", "_", name))))[:_LONGEST_NAME]
    if not re.fullmatch(r"[a-z]\w*", suggestion) or (is_operator and suggestion in _RESERVED):
        suggestion = f"my_{suggestion or 'op'}"
    if not re.fullmatch(rf"[a-z][a-z0-9_]{{0,{_LONGEST_NAME - 1}}}", name):
        raise UsageError(
            f"'{name}' cannot be a name: it takes up to {_LONGEST_NAME} lower-case letters, digits and `_`",
            f"Try {suggestion}.",
        )
    if is_operator and name != suggestion:
        raise UsageError(
            f"'{name}' cannot be an operator's name: CANN derives its kernel's name from {pascal_case(name)}",
            f"Try {suggestion}.",
        )
