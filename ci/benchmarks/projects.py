"""The projects that are built. Their operators add two tensors, as ops/add_example does."""

import itertools
import re
from pathlib import Path

import jinja2

from opsbuild.project.scaffold import scaffold_files

API_FILES = 6
TILING_KEYS = 30
_LARGE = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).with_name("large")))
_edits = itertools.count(1)


def make_project(root: Path, operators: int) -> Path:
    for number in range(operators):
        _write(scaffold_files(root / f"ops/op{number}", "aicore"))
    _write({root / "opsbuild.yaml": "name: bench\n"})
    return root


def make_large_project(root: Path) -> Path:
    """One operator, `large`, with hand-written APIs, and a kernel class in a header for each tiling key."""
    folder, keys = root / "ops/large", range(TILING_KEYS)
    files = scaffold_files(folder, "aicore")
    for name in ("Large", *(f"LargeV{number}" for number in range(2, API_FILES + 1))):
        stem = f"aclnn_{name.replace('V', '_v').lower()}"
        for suffix in ("h", "cpp"):
            template = _LARGE.get_template(f"api.{suffix}.j2")
            files[folder / f"op_api/{stem}.{suffix}"] = template.render(name=name, stem=stem)
    kernel = files.pop(folder / "op_kernel/large.h")
    for key in keys:
        files[folder / f"op_kernel/large_{key}.h"] = re.sub("LargeKernel|LARGE_H", rf"\g<0>{key}", kernel)
    files[folder / "op_kernel/large.cpp"] = _LARGE.get_template("kernel.cpp.j2").render(keys=keys)
    tiling = folder / "op_host/large_tiling.cpp"
    files[tiling] = files[tiling].replace("GET_TPL_TILING_KEY(elementType)", "elementType")
    _write({**files, root / "opsbuild.yaml": "name: bench\n"})
    return root


def edit_kernel(root: Path, operator: str = "op0", header: str = "") -> None:
    with (root / f"ops/{operator}/op_kernel/{header or operator}.h").open("a") as kernel:
        kernel.write(f"constexpr int EDIT_{next(_edits)} = 0;\n")


def edit_host_code(root: Path) -> None:
    """So that no object of an earlier build can stand in."""
    for file in root.glob("ops/*/op_[ah]*/*.cpp"):
        with file.open("a") as source:
            source.write(f"constexpr int EDIT_{next(_edits)} = 0;\n")


def _write(files: dict[Path, str]) -> None:
    for file, text in files.items():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
