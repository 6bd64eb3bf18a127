"""The files through which opsbuild talks to reference.py, the child program that runs a row's functions."""

import json
import zlib
from collections.abc import Mapping, Sequence
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np

from opsbuild import process
from opsbuild.call.arguments import Argument, Tensor
from opsbuild.call.signature import Parameter
from opsbuild.dtypes import DType, dtype_of, savable
from opsbuild.errors import UsageError
from opsbuild.testing.binding import Binding
from opsbuild.testing.functions import Functions
from opsbuild.testing.trials import MAX_ELEMENTS
from opsbuild.testing.ttk.binding import attributes_of
from opsbuild.testing.ttk.row import Operand, Row


def ask(functions: Functions, folders: Sequence[Path]) -> process.Result:
    return functions.run(Path(__file__).with_name("reference.py"), folders)


def request_of(binding: Binding, values: Mapping[Parameter, Argument], folder: Path) -> dict[str, Any]:
    """Saves the arrays of `values` in the folder."""
    case = binding.trial.case
    row = case.row
    assert row, "this is a row"
    given, attributes = attributes_of(row, binding.signature)
    if row.launch == "opdef":
        tensors = {p.name for p in given if p.holds_tensors}
        attributes = {name: value for name, value in row.attributes.items() if name not in tensors}
    return {
        "launch": row.launch,
        "target": row.target,
        "hooks": {name: hook and [str(hook.file), hook.name] for name, hook in vars(row.hooks).items()},
        "values": {p.name: described(value, folder, p.name) for p, value in values.items()},
        "tensors": [p.name for p in values if p.holds_tensors],
        "only_outputs": [p.name for p in values if p not in binding.inputs],
        "attributes": attributes,
        "facts": {**_facts(row), "testcase_name": case.name},
        "seed": zlib.crc32(repr(binding.trial.seed).encode()),
        "max_elements": max(MAX_ELEMENTS, row.elements),
    }


def described(argument: object, folder: Path, name: str) -> dict[str, Any]:
    if isinstance(argument, list):
        return {"items": [described(item, folder, f"{name}.{i}") for i, item in enumerate(argument)]}
    if isinstance(argument, DType):
        return {"torch_dtype": argument.name}
    if not isinstance(argument, Tensor | np.ndarray | np.generic):
        return {"value": argument}
    array = argument.array if isinstance(argument, Tensor) else np.asarray(argument)
    dtype = dtype_of(array)
    np.save(folder / f"{name}.npy", savable(array))
    return {"file": f"{name}.npy", "dtype": dtype.library_name, "library": dtype.library}


def read_answer(folder: Path, functions: Functions) -> dict[str, Any]:
    answer: dict[str, Any] = json.loads((folder / "answer.json").read_text())
    if missing := answer.get("missing_module"):
        raise UsageError(functions.lacking(missing))
    if "error" in answer:
        raise UsageError(answer["error"].encode(errors="backslashreplace").decode())
    return answer


def _facts(row: Row) -> dict[str, Any]:
    """The keywords that TTK gives a golden function besides the attributes."""

    def of(operands: Sequence[Operand], fact: str) -> list[Any]:
        return [
            of(each, fact) if isinstance(each, tuple) else each and attrgetter(fact)(each)
            for each in operands
        ]

    facts: dict[str, Any] = dict(row.soc_facts)
    if row.launch == "aclnn":
        facts |= {"tensor_dtypes": of(row.inputs, "dtype"), "tensor_formats": of(row.inputs, "format")}
        return {**facts, "scalar_dtypes": of(row.scalars, "dtype"), "use_torch": True}
    for side, operands in (("input", row.inputs), ("output", row.outputs)):
        facts |= {
            f"{side}_dtypes": of(operands, "written_dtype"),
            f"{side}_formats": of(operands, "format"),
            f"{side}_ori_formats": of(operands, "description.original_format"),
            f"{side}_ori_shapes": of(operands, "written_original_shape"),
        }
    return {**facts, "input_ranges": of(row.inputs, "bounds")}
