"""Holds a tested kernel to the device compiler's rules. Its tests go through the host's compiler."""

import json
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from opsbuild import process
from opsbuild.builder.files import write_if_changed
from opsbuild.emulator.tools.driver.toolkit import Toolkit
from opsbuild.emulator.tools.operators import kernel_check
from opsbuild.testing.unit.kernel_tiling import code_of, source_files
from opsbuild.testing.unit.protocol import Job

_TEMPLATE_ENTRY = re.compile(r"\btemplate\s*<[^;{}]*\b__global__\b[^;{}(]*\b(\w+)\s*\(")
_TYPE_MACRO = re.compile(r"^[ \t]*#\s*define\s+((?:ORIG_)?DTYPE_\w+)[ \t]+([\w:]+)\s*$", re.MULTILINE)


def check_for_device(
    job: Job, entry: Path, options: Sequence[str], structs: tuple[str, str], objects: Sequence[Path]
) -> bool:
    """Whether the check could be made, with the types and instances that the tests' `objects` use.

    Raises BuildError for what the device's compiler refuses.
    """
    templates = _TEMPLATE_ENTRY.findall(code_of([entry]))
    instances = _instances(job, templates, objects)
    if templates and not instances:
        return False
    of_tests = dict(_TYPE_MACRO.findall(code_of(source_files(job.tests / "op_kernel"))))
    request = {
        "toolkit": str(job.workspace.toolkit.home),
        "entry": str(entry),
        "soc": job.soc.chip,
        "options": [*options, *(f"-D{name}={value}" for name, value in of_tests.items())],
        "structs": structs[0],
        "struct": structs[1],
        "instances": instances,
    }
    file = job.folder / "device/request.json"
    write_if_changed(file, json.dumps(request))
    command = [sys.executable, "-m", kernel_check.__name__, str(file)]
    return kernel_check.PASSED in job.compiler.run(command, file.parent, "the kernel")


def _instances(job: Job, templates: Sequence[str], objects: Sequence[Path]) -> list[str]:
    if not templates:
        return []
    symbols = process.run([Toolkit(job.workspace.toolkit.home).tool("nm"), "-C", *objects]).stdout
    instance = rf"^\w+ [TtW] void ((?:{'|'.join(templates)})<.*>)\([^()]*\)$"
    return sorted(set(re.findall(instance, symbols, re.MULTILINE)))
