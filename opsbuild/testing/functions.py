"""Calls the user's Python functions, which run in a child process: reference.py."""

import json
import os
import shutil
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from opsbuild import process
from opsbuild.call.arguments import Tensor
from opsbuild.dtypes import Array, DType, savable
from opsbuild.errors import OpsbuildError
from opsbuild.testing.trials import MAX_ELEMENTS


@dataclass(frozen=True, eq=False)
class Request:
    folder: Path
    """The case file's."""
    function: str
    """FILE:FUNCTION, or such as numpy.add."""
    arguments: Mapping[str, object]
    results: Mapping[str, bool]
    """Their names, and whether each is a list of arrays."""
    seed: Sequence[int] | None = None
    """With one, the function names the arguments that it wants, and may name `rng` too."""
    all_results: Sequence[str] = ()
    """It may return these instead, of which only `results` are kept."""


@dataclass(frozen=True, eq=False)
class Answer:
    arrays: Mapping[str, list[Array]] = field(default_factory=dict)
    overflowed: bool = False
    error: str = ""
    """Why there are no arrays."""


@dataclass(frozen=True)
class Functions:
    folder: Path
    """It is made for the purpose, and removed."""
    python: str | None
    timeout: float | None
    log: Path | None

    def call(self, requests: Sequence[Request]) -> list[Answer]:
        shutil.rmtree(self.folder, ignore_errors=True)
        folders = [self.folder / str(index) for index in range(len(requests))]
        by_script: dict[str | None, list[dict[str, Any]]] = {}
        for request, folder in zip(requests, folders, strict=True):
            script, _, function = request.function.rpartition(":")
            calls = by_script.setdefault(str(request.folder / script) if script else None, [])
            calls.append({"function": function, **_write_call(request, folder)})
        # A process for each file, since two of them, or their neighbours, may have the same name.
        for path, calls in by_script.items():
            self._run(path, calls)
        answers = list(map(self._read_answer, folders))
        shutil.rmtree(self.folder, ignore_errors=True)
        return answers

    def _run(self, script: str | None, calls: list[dict[str, Any]]) -> None:
        request = self.folder / "request.json"
        request.write_text(json.dumps({"script": script, "max_elements": MAX_ELEMENTS, "trials": calls}))
        result = self.run(Path(__file__).with_name("reference.py"), [request])
        if not result.ok or not Path(calls[-1]["folder"], "answer.json").exists():
            raise self.cut_short(
                "golden function's" if calls[-1]["seed"] is None else "input function's", result
            )

    def run(self, program: Path, arguments: Sequence[Path]) -> process.Result:
        return process.run(
            [self.python or sys.executable, program, *arguments],
            cwd=self.folder.parent,
            env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},
            timeout=self.timeout,
            merge=True,
            log=self.log,
        )

    def cut_short(self, whose: str, result: process.Result) -> OpsbuildError:
        last = "".join(result.stdout.strip().splitlines()[-1:])
        return OpsbuildError(f"the {whose} process {result.ending}. {last}", f"See {self.log}")

    def lacking(self, module: str) -> str:
        return (
            f"it needs the Python module {module}, which {self.python or sys.executable} does not have. "
            "Install it there, or set `python` in opsbuild.yaml to a Python that has it"
        )

    def _read_answer(self, folder: Path) -> Answer:
        answer = json.loads((folder / "answer.json").read_text())
        if missing := answer.get("missing_module"):
            return Answer(error=self.lacking(missing))
        if "error" in answer:
            return Answer(error=answer["error"].encode(errors="backslashreplace").decode())
        arrays = {name: [np.load(folder / file) for file in files] for name, files in answer["files"].items()}
        return Answer(arrays, answer["overflowed"])


def _write_call(request: Request, folder: Path) -> dict[str, Any]:
    folder.mkdir(parents=True)
    return {
        "folder": str(folder),
        "inputs": {name: _write_argument(value, folder, name) for name, value in request.arguments.items()},
        "outputs": request.results,
        "all_outputs": request.all_results,
        "seed": request.seed,
    }


def _write_argument(argument: object, folder: Path, name: str) -> dict[str, Any]:
    """The function gets copies, so it cannot change what the operator is called with."""
    if isinstance(argument, list):
        return {"items": [_write_argument(item, folder, f"{name}.{i}") for i, item in enumerate(argument)]}
    if isinstance(argument, tuple):
        return {"shape": argument}
    if isinstance(argument, DType):
        return {"dtype": argument.library_name, "library": argument.library}
    if not isinstance(argument, Tensor | np.generic):
        return {"value": argument}
    array = argument.array if isinstance(argument, Tensor) else np.asarray(argument)
    np.save(folder / f"{name}.npy", savable(array))
    return {"file": f"{name}.npy", "is_scalar": not isinstance(argument, Tensor)}
