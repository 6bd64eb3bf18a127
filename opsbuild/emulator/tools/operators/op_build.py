"""op_build LIBRARY FOLDER [--compute_unit=SOCS]: writes the operators' code and descriptions."""

import json
import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from opsbuild.emulator.tools.operators import descriptions
from opsbuild.emulator.tools.operators.aclnn import BANNER, aclnn_files
from opsbuild.emulator.tools.operators.definition import (
    Operator,
    configured_socs,
    read_operator,
    runs_on_ai_core,
)
from opsbuild.emulator.tools.operators.support import (
    Json,
    inspect_library,
    read_state,
    run_tool,
    write_if_changed,
    write_json,
)
from opsbuild.errors import OpsbuildError
from opsbuild.naming import snake_case


def main(arguments: Sequence[str]) -> int:
    if len(arguments) < 2:
        print(f"usage: {__doc__}", file=sys.stderr)
        return 2
    socs = [soc for word in arguments[2:] for soc in word.removeprefix("--compute_unit=").split(";") if soc]
    library, folder = Path(arguments[0]), Path(arguments[1])
    return run_tool(lambda: generate(inspect_library(library)["operators"], folder, socs, os.environ))


def generate(declared: list[Json], folder: Path, socs: list[str], options: Mapping[str, str]) -> None:
    """With `socs`, each operator is described for all of them; without, for those that its OpDef names."""
    by_type = {definition["type"]: definition for definition in declared}
    declared = [by_type[name] for name in sorted(by_type)]
    project = options.get("OPS_PROJECT_NAME") or "aclnn"
    operators = [read_operator(definition) for definition in declared]
    files = {**_api_files(operators, project, options), **_prototype_files(operators, options)}

    on_ai_core = [definition for definition in declared if runs_on_ai_core(definition)]
    for soc in socs or sorted({soc for definition in on_ai_core for soc in configured_socs(definition)}):
        chosen = [read_operator(each, soc) for each in on_ai_core if socs or soc in configured_socs(each)]
        info = {operator.type: descriptions.ops_info(operator) for operator in chosen}
        files[f"aic-{soc}-ops-info.ini"] = descriptions.ini_text(info)
        files[f"config/{soc}/aic-{soc}-ops-info.json"] = json.dumps(info, indent=4) + "\n"
        for operator in chosen:
            description = descriptions.describe(operator, soc)
            files[f"config/{soc}/operators/{operator.type}.json"] = json.dumps(description) + "\n"
    if on_cpu := [operator for operator in operators if operator.declared.get("uses_cpu")]:
        sections = {
            op.type: descriptions.ops_info(op._replace(settings=op.declared["cpu"][0])) for op in on_cpu
        }
        files["aicpu_kernel.ini"] = descriptions.ini_text(sections)

    # Projects glob this folder, so an operator that is gone must leave nothing in it.
    record = folder / f".{project}-files.json"
    for name in set(read_state(record).get("files", [])) - files.keys():
        (folder / name).unlink(missing_ok=True)
    for name, text in files.items():
        write_if_changed(folder / name, text)
    write_json(record, {"files": sorted(files)})


def _api_files(operators: list[Operator], project: str, options: Mapping[str, str]) -> dict[str, str]:
    prefix = (options.get("OPS_PROJECT_NAME") and options.get("OPS_DIRECT_ACCESS_PREFIX")) or project
    files: dict[str, str] = {}
    for operator in operators:
        if options.get("OPS_ACLNN_GEN") == "0":
            made = {f"{project}_{snake_case(operator.type)}{ending}": "" for ending in (".h", ".cpp")}
        else:
            made = aclnn_files(operator, project, prefix[0].lower() + prefix[1:])
        for name in sorted(made.keys() & files.keys()):
            raise OpsbuildError(f"{operator.type} and another operator would both write {name}. Rename one.")
        files.update(made)
    return files


def _prototype_files(operators: list[Operator], options: Mapping[str, str]) -> dict[str, str]:
    # A prototype registers itself in the program that includes its header, so the source is empty.
    if options.get("OPS_PROTO_SEPARATE") != "1":
        return {
            "op_proto.h": BANNER + descriptions.prototype_header(operators, "OP_PROTO_H_"),
            "op_proto.cc": BANNER,
        }
    files = {}
    for operator in operators:
        stem = f"{snake_case(operator.type)}_proto"
        files[f"{stem}.h"] = BANNER + descriptions.prototype_header([operator], f"{stem.upper()}_H_")
        files[f"{stem}.cpp"] = BANNER
    return files
