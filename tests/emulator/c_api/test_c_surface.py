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


def errors_at(source):
    Path("a.asc").write_text(source)
    errors = shell("bisheng", "--npu-arch=dav-3510", "-c", "a.asc", status=None).stderr
    return {int(line): text for line, text in re.findall(r"a\.asc:(\d+):(?:\d+:)? error: (.*)", errors)}


def test_the_cpp_api_needs_its_own_header():
    source = """#include "tensor_api/tensor.h"
        // #include "kernel_operator.h"
        using namespace AscendC;
        __global__ __vector__ void k(__gm__ int* out) {
            if ASC_IS_AIV out[AscendC::AIV] = asc_get_block_idx() + Te::MakeLayout(Te::MakeShape(2)).Size();
            out[1] = GetBlockIdx();
            TPipe pipe;
            out[2] = AscendC::ONE_BLK_SIZE;
        }"""
    errors = errors_at(source)
    assert {6, 7, 8} <= errors.keys() <= {6, 7, 8, 9} and "GetBlockIdx is not part of the C API" in errors[6]
    assert not errors_at(source.replace("// ", ""))


@pytest.mark.parametrize(
    "call",
    [
        "asc_copy_l12l0a(b, l1 + 256, 0, 0, 1, 1, 1, 1)",
        "asc_copy_l12l0b_sync(b, (__ubuf__ half*)0, 0, 0, 1, 1, 1, 1)",
        "asc_mmad((__cc__ float*)0, b, b, 16, 16, 16, 0, true, false, true)",
    ],
)
def test_a_pointer_in_another_address_space_is_refused(call):
    source = (
        f'#include "c_api/asc_simd.h"\n__aicore__ void f(__cb__ half* b, __cbuf__ half* l1) {{\n{call}; }}'
    )
    assert re.search("must be __(ca|cbuf)__", errors_at(source)[3])
