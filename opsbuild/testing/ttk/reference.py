"""A child program: calls the functions that an operator registers for TTK, as questions.py asks.

It runs under the user's Python, so it imports only NumPy and, when a row needs them, torch and dtypes'
modules. For each row's folder it reads request.json, and writes answer.json, which names arrays or holds an
error.
"""

import importlib
import inspect
import json
import pkgutil
import random
import runpy
import sys
import traceback
from functools import cache, partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

_WIDER = {"float16": "float32", "bfloat16": "float32", "float32": "float64", "complex64": "complex128"}


class Mistake(Exception):
    """In what a file registers, or in what a function returned."""


@cache
def names_in(file: str) -> dict[str, Any]:
    sys.path.insert(0, str(Path(file).parent))
    return runpy.run_path(file, run_name=Path(file).stem)


def load_hook(hook: "list[str] | None") -> Any:
    if hook and hook[1] not in names_in(hook[0]):
        raise Mistake(f"{Path(hook[0]).name} registers {hook[1]}, and does not define it")
    return hook and names_in(hook[0])[hook[1]]


def is_short_float(dtype: str) -> bool:
    return dtype.startswith(("bfloat", "hifloat", "float8", "float4", "complex32"))


def load_value(described: Any, folder: Path, as_torch: bool) -> Any:
    if "items" in described:
        return [load_value(item, folder, as_torch) for item in described["items"]]
    if "torch_dtype" in described:
        return getattr(importlib.import_module("torch"), described["torch_dtype"])
    if "file" not in described:
        return described["value"]
    array, dtype = np.load(folder / described["file"]), described["dtype"]
    if as_torch:
        torch = importlib.import_module("torch")
        return torch.from_numpy(array).to(getattr(torch, dtype))
    if not is_short_float(dtype):
        return array
    return array.astype(getattr(importlib.import_module(described["library"]), dtype))


def flattened(value: Any) -> list[Any]:
    return (
        [each for item in value for each in flattened(item)] if isinstance(value, (list, tuple)) else [value]
    )


def save_arrays(value: Any, folder: Path, prefix: str, most: int) -> "list[str | None]":
    files: list[str | None] = []
    for index, item in enumerate(flattened(value)):
        if hasattr(item, "detach"):
            item = item.detach().cpu().resolve_conj().resolve_neg()
            if is_short_float(str(item.dtype).partition(".")[2]):
                item = item.cfloat() if item.is_complex() else item.float()
            item = item.numpy()
        array = np.asarray(item)
        if is_short_float(array.dtype.name):
            array = array.astype(np.complex64 if array.dtype.kind == "c" else np.float32)
        if item is not None and array.dtype.kind not in "fciub":
            raise Mistake(f"it returned a {type(item).__name__}, where an array of numbers is needed")
        if array.size > most:
            raise Mistake(f"it returned more than {most} elements")
        files.append(None if item is None else f"{prefix}.{index}.npy")
        if item is not None:
            np.save(folder / f"{prefix}.{index}.npy", array)
    return files


def call_in_order(function: Any, inputs: dict[str, Any], keywords: dict[str, Any]) -> Any:
    """A kernel's function gets the inputs by position, and the keywords that it can take."""
    wanted = inspect.signature(function).parameters
    takes_all = any(each.kind is each.VAR_KEYWORD for each in wanted.values())
    return function(*inputs.values(), **{k: v for k, v in keywords.items() if takes_all or k in wanted})


def call_by_name(function: Any, ordered: dict[str, Any], keywords: dict[str, Any]) -> Any:
    """A parameter with another name than the operator's, such as selfT, takes the next value that is left."""
    wanted = inspect.signature(function).parameters
    left = {name: value for name, value in ordered.items() if name not in wanted}
    pool, by_place, by_name = {**keywords, **ordered}, [], {}
    for name, each in wanted.items():
        if each.kind is each.VAR_POSITIONAL:
            by_place += [left.pop(key) for key in list(left)]
        elif each.kind is each.VAR_KEYWORD:
            by_name.update({k: v for k, v in {**keywords, **left}.items() if k not in wanted and k != "self"})
        elif each.kind is each.KEYWORD_ONLY:
            by_name.update({name: pool[name]} if name in pool else {})
        elif name in pool:
            by_place.append(pool[name])
        elif each.default is not each.empty and not inspect.isfunction(function):
            by_place.append(each.default)
        elif left:
            by_place.append(left.pop(next(iter(left))))
        elif each.default is each.empty:
            raise Mistake(f"it asks for {name}, and there are only: {', '.join(ordered)}")
        else:
            by_place.append(each.default)
    return function(*by_place, **by_name)


def call(function: Any, request: dict[str, Any], values: dict[str, Any]) -> Any:
    attributes = request["attributes"]
    keywords = {**attributes, **request["facts"]}
    if isinstance(function, str):
        inputs = [value for name, value in values.items() if name not in request["only_outputs"]]
        return pkgutil.resolve_name(function)(*inputs, **attributes)
    if inspect.isclass(function):
        ordered, keywords = {**values, **attributes}, {"device": "cpu", **keywords}
        return call_by_name(call_by_name(function, ordered, keywords), ordered, keywords)
    return (call_by_name if request["launch"] == "aclnn" else call_in_order)(function, values, keywords)


def customized(function: Any, request: dict[str, Any], values: dict[str, Any]) -> dict[str, Any]:
    """The function returns the tensors, or changes them in place. They keep their dtypes."""
    returned = call(function, request, values)
    tensors = {name: values[name] for name in request["tensors"]}
    if returned is None:
        return tensors
    before, after = (
        [t for t in flattened(each) if t is not None] for each in (list(tensors.values()), returned)
    )
    if len(before) != len(after):
        raise Mistake(f"its input function returned {len(after)} arrays, and was given {len(before)}")
    rest = iter(after)

    def next_like(old: Any) -> Any:
        if isinstance(old, list):
            return list(map(next_like, old))
        if hasattr(old, "detach"):
            return sys.modules["torch"].as_tensor(next(rest)).to(old.dtype)
        return None if old is None else np.asarray(next(rest)).astype(old.dtype)

    return {name: next_like(old) for name, old in tensors.items()}


def mapped(function: Any, value: Any) -> Any:
    if isinstance(value, dict):
        return {name: mapped(function, item) for name, item in value.items()}
    return [mapped(function, item) for item in value] if isinstance(value, list) else function(value)


def widened(item: Any) -> Any:
    """A float tensor, or the name of its dtype."""
    if isinstance(item, str):
        return _WIDER.get(item, item)
    wider = _WIDER.get(str(getattr(item, "dtype", "")).rpartition(".")[2])
    if wider and hasattr(item, "detach"):
        return item.to(getattr(sys.modules["torch"], wider))
    return item.astype(wider) if wider else item


def copied_for(framework: str, item: Any) -> Any:
    if hasattr(item, "detach"):
        return item.clone()
    if not isinstance(item, np.ndarray):
        return item
    if framework == "tf":
        return importlib.import_module("tensorflow").convert_to_tensor(item)
    torch, name = importlib.import_module("torch"), item.dtype.name
    return torch.tensor(item.astype(np.float32) if is_short_float(name) else item).to(getattr(torch, name))


def is_cross_checked(tolerance: Any, request: dict[str, Any]) -> bool:
    """A tolerance of the wrong form is reported by the parent."""
    declared = tolerance if isinstance(tolerance, dict) else {}
    own = (declared.get(name) for name in request["output_dtypes"] if "float" in name)
    standards = (request["standard"] or (isinstance(each, dict) and each.get("standard")) for each in own)
    return "cross_check" in (str(each).lower() for each in standards)


def third_party_results(spec: Any, request: dict[str, Any], values: dict[str, Any]) -> Any:
    given = getattr(spec, "third_party", None)
    by_framework = given if isinstance(given, dict) else {"torch": given}
    for framework in ("torch", "tf"):
        if by_framework.get(framework):
            return call(by_framework[framework], request, mapped(partial(copied_for, framework), values))
    raise Mistake("cross_check needs a `third_party` for torch or tf, and it has none")


def rejection(verdict: dict[str, Any]) -> str:
    text = str(verdict.get("error_info") or f"its precision is {verdict['precision']}")
    return text.encode(errors="backslashreplace").decode()


def reviewed(spec: Any, request: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Both functions get the outputs, and then the golden's results."""
    compared = [load_value(each, folder, False) for each in request["compared"]]
    if getattr(spec, "pre_compare", None) and (returned := spec.pre_compare(*compared)) is not None:
        before, after = flattened(compared), flattened(returned)
        if len(before) != len(after) or any(each is None for each in after):
            raise Mistake(f"its `pre_compare` was given {len(before)} arrays, and must return as many")
        compared = list(returned)
    if not getattr(spec, "compare", None):
        return {"changed": save_arrays(compared, folder, "changed", request["max_elements"])}
    keywords = {}
    if "compare_context" in inspect.signature(spec.compare).parameters:
        values = {name: each for name, each in request["values"].items() if "torch_dtype" not in each}
        loaded = {name: load_value(each, folder, False) for name, each in values.items()}
        keywords["compare_context"] = SimpleNamespace(
            api_name=request["target"],
            testcase_name=request["facts"]["testcase_name"],
            input_tensors=[loaded[name] for name in request["tensors"]],
            attributes=request["attributes"],
        )
    verdicts = flattened(spec.compare(*compared, **keywords))
    if not verdicts or not all(isinstance(v, dict) and {"pass", "precision"} <= v.keys() for v in verdicts):
        raise Mistake("its `compare` must return a dict with `pass` and `precision`, or a list of them")
    return {"rejections": [None if each["pass"] else rejection(each) for each in verdicts]}


def answer(request: dict[str, Any], folder: Path) -> dict[str, Any]:
    hooks, most = request["hooks"], request["max_elements"]
    spec = load_hook(hooks["spec"])
    if "compared" in request:
        return reviewed(spec, request, folder)
    golden = getattr(spec, "golden", None) or load_hook(hooks["golden"])
    customize = getattr(spec, "customize_inputs", None) or load_hook(hooks["inputs"])
    if golden is None:
        raise Mistake("it has no `golden`")
    as_torch = request["launch"] == "aclnn" or str(golden).startswith("torch.")
    values = {name: load_value(each, folder, as_torch) for name, each in request["values"].items()}
    random.seed(request["seed"])
    np.random.seed(request["seed"])
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(request["seed"])
    inputs = {}
    for name, value in customized(customize, request, values).items() if customize else ():
        values[name], inputs[name] = value, save_arrays(value, folder, f"input.{name}", most)
    reply = {
        "inputs": inputs,
        "tolerance": getattr(spec, "tolerance", None) or {},
        "is_reviewed": any(getattr(spec, name, None) for name in ("pre_compare", "compare")),
    }
    if is_cross_checked(reply["tolerance"], request) and not getattr(spec, "compare", None):
        reply["rivals"] = save_arrays(third_party_results(spec, request, values), folder, "rival", most)
        values = {
            name: each if isinstance(each, str) else mapped(widened, each) for name, each in values.items()
        }
        facts = request["facts"]
        facts.update(
            {name: mapped(widened, each) for name, each in facts.items() if name.endswith("_dtypes")}
        )
    return {**reply, "results": save_arrays(call(golden, request, values), folder, "result", most)}


def describe(error: BaseException, request: dict[str, Any]) -> dict[str, Any]:
    if isinstance(error, Mistake):
        return {"error": str(error)}
    files = [hook[0] for hook in request["hooks"].values() if hook]
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in files]
    place = f" at {frames[-1].filename}:{frames[-1].lineno}" if frames else ""
    missing = error.name if isinstance(error, ModuleNotFoundError) else None
    return {"error": f"{type(error).__name__}{place}: {error}", "missing_module": missing}


def main(*folders: str) -> None:
    # Python puts this folder first, where its files would hide the user's modules of the same names.
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != Path(__file__).resolve().parent]
    np.seterr(all="ignore")
    for folder in map(Path, folders):
        request = json.loads((folder / "request.json").read_text())
        try:
            reply = json.dumps(answer(request, folder), default=float)
        except (Exception, SystemExit) as error:
            reply = json.dumps(describe(error, request))
        (folder / "answer.json").write_text(reply)


if __name__ == "__main__":
    main(*sys.argv[1:])
