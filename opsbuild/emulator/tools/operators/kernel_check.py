"""python -m ...kernel_check REQUEST.json: looks in a kernel for what CANN's device compiler refuses.

It fails only on such code. A kernel that cannot be compiled from what the request says is left unchecked.
"""

import json
import os
import sys
from pathlib import Path

from opsbuild.emulator.tools.driver.commands import Refused
from opsbuild.emulator.tools.driver.toolkit import Pass
from opsbuild.emulator.tools.operators.kernel_compiler import KernelCompiler
from opsbuild.emulator.tools.operators.support import Json
from opsbuild.errors import OpsbuildError

PASSED = "The device's compiler refuses nothing."


def _check(request: Json, work: Path) -> bool:
    """Whether all of the kernel was seen."""
    os.environ["OPSBUILD_EMU_HOME"] = request["toolkit"]
    compiler = KernelCompiler(Path(request["entry"]), request["soc"], request["options"], [], work)
    scan = compiler.scan({}, "vector")
    if scan.needs_constant_key:
        return False
    struct = scan.tiling_struct or request["struct"]
    macros = {"OPSBUILD_TILING_STRUCT": struct} if struct else {}
    if any(name.endswith("/graph/types.h") for name in scan.inputs):
        macros["OPSBUILD_LATE_TYPE_IDS"] = "1"
    uses = "".join(f"auto* opsbuildUse{at} = &{name};\n" for at, name in enumerate(request["instances"]))
    passes: list[Pass | None] = ["vector", "cube"] if scan.depends_on_core else [None]
    for core in passes if scan.may_use_cube else passes[:1]:
        compiler.build(macros, core, request["structs"], uses, " for the device")
    return True


def main(file: Path) -> int:
    try:
        if _check(json.loads(file.read_bytes()), file.parent):
            print(PASSED)
    except OpsbuildError as error:
        return int(isinstance(error.__cause__, Refused))
    return 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
