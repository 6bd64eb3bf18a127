"""What the C API refuses to compile, and what the profile calls its functions."""

import json
import re
from pathlib import Path

import pytest
from support.programs import build, shell

BOTH, OLDER, NEWER = ("dav-2201", "dav-3510"), ("dav-2201",), ("dav-3510",)
# Each is refused on these architectures.
FORMS = [
    ("asc_add(f, f, f, 8);", NEWER),
    ("asc_div(i, i, i, 8);", BOTH),
    ("asc_abs(f, h, 8);", BOTH),
    ("asc_mul_sync(f, f, f, 1, 1, 1, 1, 8, 8, 8);", BOTH),
    ("asc_half2float(h, f, 8);", BOTH),
    ("asc_transpose(h, h);", BOTH),
    ("asc_copy_gm2ub_align(h, h, 32);", ()),
    ("asc_mmad(i, h, h, 16, 16, 16, 0, false, false, true);", BOTH),
    ("asc_lock(PIPE_V, 0);", OLDER),
    ("{ vector_float r; asc_loadalign(r, f); }", OLDER),
    ("{ vector_half r; asc_loadalign(r, f); }", BOTH),
    ("{ vector_int8_t r; asc_mul(r, r, r, vector_bool()); }", BOTH),
    ("{ vector_half r; asc_float2half_rn(r, r, vector_bool()); }", BOTH),
]
HEAD = """#include "c_api/asc_simd.h"
__aicore__ void Forms(float* f, half* h, int32_t* i) {
"""
PROGRAM = """
#include "acl/acl.h"
int main() {
    aclInit(nullptr);
    aclrtSetDevice(0);
    float* x;
    aclrtMalloc((void**)&x, 1024, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemset(x, 1024, 0, 1024);
    add<<<1, nullptr, nullptr>>>(x, x, x);
    return aclrtSynchronizeDevice();
}
"""


@pytest.mark.parametrize("arch", BOTH)
def test_only_the_chips_own_overloads_compile(arch):
    Path("forms.asc").write_text(HEAD + "\n".join(code for code, _ in FORMS) + "\n}\n")
    errors = shell("bisheng", f"--npu-arch={arch}", "-c", "forms.asc", status=1).stderr
    named = {int(line) - HEAD.count("\n") - 1 for line in re.findall(r"forms\.asc:(\d+):\d+:", errors)}
    refused = [FORMS[index][0] for index in sorted(named) if index >= 0]
    assert refused == [code for code, archs in FORMS if arch in archs], errors


def test_the_profile_names_the_manuals_calls_at_their_lines():
    manual = (Path(__file__).parents[3] / "docs/reference/c-api.md").read_text()
    kernel = manual.split("```cpp\n")[1].split("```")[0]
    Path("add.asc").write_text(kernel + PROGRAM)
    shell(build(Path("add.asc").absolute()), env={"OPSBUILD_EMU_PROFILE": "counts.jsonl"})
    tallies = re.findall(r'"line":(\d+),"api":("[^"]*")', Path("counts.jsonl").read_text())
    lines = enumerate(kernel.splitlines(), 1)
    calls = {(number, found[0]) for number, line in lines if (found := re.search(r"asc_(copy|add)\w+", line))}
    assert {(int(line), json.loads(api)) for line, api in tallies} == calls and len(calls) == 4
