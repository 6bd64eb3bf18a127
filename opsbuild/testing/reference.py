"""A child program: calls the user's functions in one file, as functions.py asks.

It runs under the user's Python, so it imports only NumPy and, for a dtype that needs one, its module. Into
each trial's folder it writes the results as .npy files, then answer.json, which names them or holds an error.
"""

import importlib.util
import inspect
import json
import random
import sys
import traceback
from functools import cache, reduce
from pathlib import Path
from typing import Any

import numpy as np


class Mistake(Exception):
    """In the function's name or parameters, or in what it returned."""


@cache
def load_module(path: Path) -> Any:
    sys.path.insert(0, str(path.parent))
    spec = importlib.util.spec_from_file_location(path.stem, path)
    if not spec or not spec.loader:
        raise Mistake(f"{path} is not a Python file")
    module = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(path.stem, module)
    spec.loader.exec_module(module)
    return module


def load_function(script: str | None, name: str) -> Any:
    module = load_module(Path(script)) if script else np
    try:
        return reduce(getattr, name.split(".")[0 if script else 1 :], module)
    except AttributeError:
        raise Mistake(f"{Path(script).name if script else 'NumPy'} has no function {name}") from None


def load_argument(argument: dict[str, Any], folder: Path) -> Any:
    if "items" in argument:
        return [load_argument(item, folder) for item in argument["items"]]
    if "shape" in argument:
        return tuple(argument["shape"])
    if "dtype" in argument:
        importlib.import_module(argument["library"])
        return np.dtype(argument["dtype"])
    if "file" not in argument:
        return argument["value"]
    array = np.load(folder / argument["file"])
    # In double precision, so that the reference rounds only once.
    array = array.astype({"f": np.float64, "c": np.complex128}.get(array.dtype.kind, array.dtype))
    return array.item() if argument["is_scalar"] else array


def named_arguments(function: Any, trial: dict[str, Any]) -> dict[str, Any]:
    """Those of the trial's that the function names."""
    offered, wanted = trial["inputs"], inspect.signature(function).parameters.values()
    for each in wanted:
        is_single = each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)
        if is_single and each.default is each.empty and each.name not in (*offered, "rng"):
            raise Mistake(f"it asks for {each.name}, and may ask for: {', '.join([*offered, 'rng'])}")
    takes_all = any(each.kind is each.VAR_KEYWORD for each in wanted)
    names = [name for name in (*offered, "rng") if takes_all or any(each.name == name for each in wanted)]
    # A function that uses the global generators gives the same values on every run too.
    generator = np.random.default_rng(trial["seed"])
    np.random.seed(generator.integers(2**32))
    random.seed(repr(trial["seed"]))
    folder = Path(trial["folder"])
    return {name: generator if name == "rng" else load_argument(offered[name], folder) for name in names}


def save_result(name: str, result: Any, file: Path, most: int) -> str:
    array = np.asarray(result)
    if array.dtype.name.startswith(("bfloat", "hifloat", "float8", "float4", "complex32")):
        array = array.astype(np.complex64 if array.dtype.kind == "c" else np.float32)
    if array.dtype.kind not in "fciub":
        what = "nothing" if result is None else type(result).__name__
        raise Mistake(f"it returned {what} for {name}, where an array of numbers is needed")
    if array.size > most:
        raise Mistake(f"its result for {name} has more than {most} elements")
    np.save(file, array)
    return file.name


def answer(trial: dict[str, Any], request: dict[str, Any]) -> dict[str, Any]:
    folder, outputs = Path(trial["folder"]), trial["outputs"]
    function = load_function(request["script"], trial["function"])
    by_name = {} if trial["seed"] is None else named_arguments(function, trial)
    in_order = [load_argument(each, folder) for each in trial["inputs"].values() if trial["seed"] is None]
    overflows: list[Any] = []
    with np.errstate(all="ignore", over="call", call=lambda *event: overflows.append(event)):
        returned = function(*in_order, **by_name)
    every = trial["all_outputs"]
    if isinstance(returned, tuple) and len(returned) == len(every) > len(outputs):
        kept = tuple(result for name, result in zip(every, returned, strict=True) if name in outputs)
        returned = kept if len(kept) > 1 else kept[0]
    results = returned if len(outputs) > 1 and isinstance(returned, tuple | list) else [returned]
    if len(results) != len(outputs):
        raise Mistake(f"it must return one result for each of: {', '.join(outputs)}")
    files = {}
    for (name, is_list), result in zip(outputs.items(), results, strict=True):
        if is_list and not np.iterable(result):
            raise Mistake(f"it must return a list of arrays for {name}")
        files[name] = [
            save_result(name, item, folder / f"result.{name}.{index}.npy", request["max_elements"])
            for index, item in enumerate(result if is_list else [result])
        ]
    return {"files": files, "overflowed": bool(overflows)}


def describe(error: BaseException, trial: dict[str, Any], script: str | None) -> str:
    if isinstance(error, Mistake):
        return str(error)
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == script]
    if frames:
        return f"{type(error).__name__} at {frames[-1].filename}:{frames[-1].lineno}: {error}"
    return f"{type(error).__name__}: {error}; it is called with ({', '.join(trial['inputs'])})"


def main(request_file: str) -> None:
    # Python puts this folder first, where its files would hide the user's modules of the same names.
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != Path(__file__).resolve().parent]
    request = json.loads(Path(request_file).read_text())
    for trial in request["trials"]:
        try:
            reply = answer(trial, request)
        except (Exception, SystemExit) as error:
            missing = error.name if isinstance(error, ModuleNotFoundError) else None
            reply = {"error": describe(error, trial, request["script"]), "missing_module": missing}
        Path(trial["folder"], "answer.json").write_text(json.dumps(reply))


if __name__ == "__main__":
    main(sys.argv[1])
