"""Output from a vector function, the forms that do not compile, and ops/row_softmax under each tool."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from support.cli import REPOSITORY, opsbuild, replace_in, write_files
from support.programs import shell
from support.registers import table, vector

X = {"x": np.arange(64, dtype=np.float32)}
PRINTING = vector(
    "printing",
    """__ubuf__ const char* format = "x[%d] is %f\\n"; printf(format, 3, xAt[3]);
    Adds(x, x, 0.5F, all);
    asc_dump_reg<float>(x, 7, 2); asc_dump<float>(x, 8, 1); asc_dump<float>(xAt, 9, 2);""",
    X,
    {},
    after='printf("done\\n");',
)
OVERFLOWING = vector("overflowing", "for (int turn = 0; turn < 7; ++turn) asc_dump<float>(x, 0, 64);", X, {})
TABLE = table([PRINTING, OVERFLOWING])


@pytest.mark.parametrize("check", ["1", "0"])
def test_a_vector_function_prints_and_dumps(check):
    run = TABLE.run(PRINTING, OPSBUILD_EMU_CHECK=check)
    assert not run.findings
    assert run.stdout.startswith("x[3] is 3.000000\n") and run.stdout.endswith("[AIV Block 0/1] done\n")
    assert re.findall(r"desc=(\d).*position=(\w+).*\n(.*)", run.stdout) == [
        ("7", "REG", "[0.500000, 1.500000]"),
        ("8", "REG", "[0.500000]"),
        ("9", "UB", "[0.000000, 1.000000]"),
    ]


def test_more_output_than_a_device_holds_is_reported():
    # Each record has 72 bytes before its 256, so the seventh passes 2048.
    [finding] = TABLE.run(OVERFLOWING).findings
    assert finding["id"] == "lost-output" and "2296 bytes" in finding["message"] and finding["count"] == 1


REFUSED = [
    "{ RegTensor<int8_t> r; Mul(r, r, r, m); }",
    "{ RegTensor<bfloat16_t> r; Exp(r, r, m); }",
    "Sub<float, MaskMergeMode::MERGING>(f, f, f, m);",
    "Add<half>(f, f, f, m);",
    "Move<float, MaskMergeMode::ZEROING>(f, f, m);",
    "{ RegTensor<uint32_t> r; ShiftLefts(r, r, 1, m); }",
    "{ RegTensor<uint32_t> r; ShiftLeft(r, r, r, m); }",
    "{ RegTensor<half> r; Sqrt<half, &kExact>(r, r, m); }",
    "{ RegTensor<int16_t> r; Reduce(r, r, m); }",
    "{ RegTensor<int64_t> r; Reg::Interleave(r, r, r, r); }",
    "{ RegTensor<int32_t> index; Reg::Gather(f, p, index, m); }",
    "LoadAlign<float, LoadDist::DIST_DINTLV_B32>(f, p);",
    "LoadAlign<float, PostLiteral::POST_MODE_NORMAL>(f, p, 64);",
    "{ RegTensor<int64_t, RegTraitNumTwo> r; Load(r, (int64_t*)p); }",
    "MaskGenWithRegTensor<float, 32>(m, f);",
    "LocalMemBar<MemType::VEC_LOAD, MemType::VEC_LOAD>();",
    "LocalMemBar<MemType::VEC_ALL, MemType::VEC_STORE>();",
]
HEAD = """#include "kernel_operator.h"
using namespace AscendC::Reg;
namespace Reg = AscendC::Reg;
constexpr SqrtSpecificMode kExact{MaskMergeMode::ZEROING, true};
__simd_vf__ void Forms(__ubuf__ float* p) { RegTensor<float> f; MaskReg m; Add(f, f, f, m);
"""


def test_forms_that_cann_refuses_do_not_compile(tmp_path):
    write_files(tmp_path, {"forms.asc": HEAD + "\n".join(REFUSED) + "\n}\n"})
    errors = shell("bisheng", "--npu-arch=dav-3510", "-c", "forms.asc", status=1).stderr
    named = {int(line) - HEAD.count("\n") - 1 for line in re.findall(r"forms\.asc:(\d+):\d+:", errors)}
    assert named == set(range(len(REFUSED))), errors


OPERATOR = ("row_softmax", "--soc", "ascend950")
ONE_CASE = ("--case", "tails/float32/rows=3/length=65")
VECTOR_CODE = "ops/row_softmax/op_kernel/row_softmax_vector.h"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    root = tmp_path_factory.mktemp("registers")
    shutil.copytree(REPOSITORY / "ops/row_softmax", root / "ops/row_softmax")
    return root


def line_of(project, text):
    lines = (project / VECTOR_CODE).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


def test_the_operator_is_verified_and_its_vector_code_covered(project):
    lcov = Path("lines.info").absolute()
    result = opsbuild("test", "--ops", *OPERATOR, "--coverage", "--lcov", lcov, "--json", cwd=project)
    assert {row["verdict"] for row in json.loads(result.stdout)["results"]} == {"verified"}
    [record] = [record for record in lcov.read_text().split("end_of_record") if VECTOR_CODE in record]
    counts = {int(line): int(count) for line, count in re.findall(r"DA:(\d+),(\d+)", record)}
    assert (
        all(counts.values()) and counts[line_of(project, "ExpSub")] > counts[line_of(project, "LocalMemBar")]
    )


def test_the_profile_counts_each_instruction(project):
    output = opsbuild("profile", *OPERATOR, *ONE_CASE, "--json", cwd=project).stdout
    [kernel] = json.loads(output)["kernels"]
    [row] = [row for row in kernel["lines"] if row["api"] == "Reg::ExpSub"]
    # Each of the three rows has a full vector, and one with a single lane.
    assert (row["line"], row["calls"]) == (line_of(project, "ExpSub"), 6)
    assert (row["active_lanes"], row["lanes"]) == (3 * 65, 6 * 64)


@pytest.mark.skipif(not shutil.which("gdb"), reason="gdb is not installed")
def test_gdb_prints_registers_and_masks(project):
    place = f"row_softmax_vector.h:{line_of(project, 'LocalMemBar')}"
    commands = ["-x", "print mask", "-x", "print power", "-x", "print share"]
    output = opsbuild(
        "debug", *OPERATOR, *ONE_CASE, "--batch", "--break", place, *commands, cwd=project
    ).stdout
    assert f"$1 = 1{'0' * 63} {'0' * 64}" in output
    assert re.search(r"\$2 = 64 x float = \{[\d.e-]+, 0 <repeats 63 times>\}", output)
    assert "$3 = <not written>" in output


def test_it_fails_without_its_barrier(project):
    barrier = "Reg::LocalMemBar<Reg::MemType::VEC_STORE, Reg::MemType::VEC_LOAD>();"
    replace_in(project / VECTOR_CODE, barrier, "// None.")
    try:
        assert "[local-mem-bar]" in opsbuild("run", *OPERATOR, *ONE_CASE, cwd=project, status=1).stderr
    finally:
        replace_in(project / VECTOR_CODE, "// None.", barrier)


def test_a_templates_own_constants_serve_as_traits(tmp_path):
    """GCC 12 crashes on each unless the driver rewrites them."""
    trait = "{RegLayout::ZERO, SatMode::UNKNOWN, MaskMergeMode::ZEROING, AscendC::RoundMode::UNKNOWN}"
    source = f"""#include "kernel_operator.h"
    using namespace AscendC::Reg;
    template <typename T> struct Widener {{
        constexpr static AscendC::Reg::CastTrait member = {trait};
        __aicore__ void Run();
        __aicore__ void Widen(RegTensor<float>& wide, RegTensor<half>& narrow, MaskReg& mask) {{
            Cast<float, half, below>(wide, narrow, mask);
        }}
        constexpr static CastTrait below = {trait};
    }};
    template <typename T> __aicore__ void Widener<T>::Run() {{
        static constexpr CastTrait local{trait};
        __VEC_SCOPE__ {{
            RegTensor<float> wide; RegTensor<half> narrow; MaskReg mask = CreateMask<half>();
            Cast<float, half, member>(wide, narrow, mask);
            Cast<float, half, local>(wide, narrow, mask);
            Widen(wide, narrow, mask);
        }}
    }}
    __global__ __vector__ void widen() {{ Widener<int>().Run(); }}
    """
    write_files(tmp_path, {"traits.asc": source})
    shell("bisheng", "--npu-arch=dav-3510", "-c", "traits.asc", "-o", "traits.o")
    assert "reg::CastLanes" in shell("nm", "-C", "traits.o").stdout
