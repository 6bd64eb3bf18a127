"""The C API and the tensor API are built on the C++ API here. On CANN, their headers do not bring it in."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from opsbuild.cpp_text import only_code, without_comments
from opsbuild.emulator.tools.driver.assembly import Assembly, Call, Place
from opsbuild.emulator.tools.driver.device_code import DeviceCode

# The line marker on the way back from the C++ API's header, if the C API's was the first to include it.
_BROUGHT_IN = re.compile(r'/kernel_operator\.h"[^\n]*\n\s*# \d+ "[^"\n]*/c_api/functions\.h" 2')
_INCLUDE = re.compile(r"#[ \t]*include\b(.*)")
# Or a macro, which may stand for one.
_CPP_HEADER = re.compile(
    r"kernel_(?!tiling)\w+\.h|(basic|adv|micro)_api/|\blib/|matmul\w*\.h|tikicpulib|^\s*\w"
)
_DECLARED = {"AIC", "AIV", "MIX", "Hardware", "ReduceType", "Std"}
_WITH_TENSOR_API = {
    "Te",
    "GlobalTensor",
    "LocalTensor",
    "TensorAttribute",
    "MakeCoord",
    "MakeShape",
    "MakeStride",
}
_QUALIFIED = re.compile(r"\bAscendC\s*::\s*(\w+)")
# What the headers of utils/ and simt_api/ have in this namespace here starts with a small letter.
_MEMBER = re.compile(r"_ZNK?7AscendC(\d+)(?=[A-Z])")


def unincluded_names(code: DeviceCode, assembly: Assembly, calls: list[Call]) -> Iterator[tuple[Place, str]]:
    source = code.source
    if "/c_api/functions.h" not in source.text or not _BROUGHT_IN.search(source.text):
        return
    own = source.user_files()
    written = "\n".join(os.fsdecode(Path(file).read_bytes()) for file in own if Path(file).is_file())
    if any(map(_CPP_HEADER.search, _INCLUDE.findall(without_comments(written)))):
        return
    written = only_code(written)
    uses = []
    for call in calls:
        defined_at = assembly.place_of(call.callee)
        if (member := _MEMBER.match(call.callee)) and not (defined_at and defined_at[0] in own):
            uses.append((call.near, call.callee[member.end() :][: int(member[1])]))
    if not re.search(r"\bnamespace\s+AscendC\s*[{:](?!:Te\s*;)", written):
        uses += [(source.place(found.start()), found[1]) for found in source.find_in_users(_QUALIFIED)]
    declared = _DECLARED | (_WITH_TENSOR_API if "/tensor_api/" in source.text else set())
    # What the toolkit's macros expand to is no use of the kernel's.
    words = set(re.findall(r"\w+", written)) - declared
    for place, name in uses:
        if name in words:
            yield (
                place,
                f'AscendC::{name} is not part of the C API or the tensor API. Include "kernel_operator.h".',
            )
