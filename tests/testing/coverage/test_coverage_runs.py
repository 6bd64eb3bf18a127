"""`test --coverage` on an operator and a program of which the tests miss a part."""

import json
import shutil
import subprocess

import pytest
from support.cli import opsbuild, replace_in, write_files
from support.projects import inside

HOST = """#include "register/op_def_registry.h"
namespace ops {
struct Scale : OpDef {
    explicit Scale(const char* name) : OpDef(name) {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_INT32}).FormatList({ge::FORMAT_ND});
        Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_INT32}).FormatList({ge::FORMAT_ND});
        AICore().AddConfig("ascend910b");
    }
};
OP_ADD(Scale);
}
"""
TILING = """#include "register/op_impl_registry.h"
#include "../op_kernel/count.h"
static ge::graphStatus Tile(gert::TilingContext* context) {
    const int64_t n = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    if (n > 1000) return ge::GRAPH_FAILED;  // in part
    context->GetTilingData<Count>()->n = n;
    context->SetTilingKey(1);
    if (n > 100) {
        context->SetTilingKey(2);  // large
    }
    context->SetBlockDim(2);
    return ge::GRAPH_SUCCESS;
}
IMPL_OP_OPTILING(Scale).Tiling(Tile);
"""
KERNEL = """#include "kernel_operator.h"
#include "count.h"
template <typename T>
__aicore__ inline T NeverInstantiated(T value) {
    return value;  // never
}
template <bool isLarge>
__aicore__ inline void Twice(__gm__ DTYPE_X* x, __gm__ DTYPE_X* y, uint32_t n) {
    if (AscendC::GetBlockIdx() != 0) {
        return;
    }
#pragma unroll
    for (uint32_t i = 0; i < n; i++)
        if constexpr (isLarge)
            y[i] = 3 * x[i];  // large
        else
            y[i] = 2 * x[i];  // each element
#if ORIG_DTYPE_X == DT_INT32
    y[0] = 2 * x[0];  // never
#endif
}
extern "C" __global__ __aicore__ void scale(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    REGISTER_TILING_DEFAULT(Count);
    GET_TILING_DATA(count, tiling);
    if (TILING_KEY_IS(1)) {
        Twice<false>((__gm__ DTYPE_X*)x, (__gm__ DTYPE_X*)y, count.n);  // small
    } else if (TILING_KEY_IS(2)) {  // large
        Twice<true>((__gm__ DTYPE_X*)x, (__gm__ DTYPE_X*)y, count.n);  // large
    }
}
"""
SCALE = {
    "op_host/scale_def.cpp": HOST,
    "op_host/scale_tiling.cpp": TILING,
    "op_kernel/scale.cpp": KERNEL,
    "op_kernel/count.h": "#pragma once\n#include <cstdint>\nstruct Count { uint32_t n; };\n",
    "tests/golden.py": "def scale(x):\n    return 2 * x\n",
    "tests/cases.yaml": "version: 1\ngolden: golden.py:scale\ndtype: float32\n"
    "cases:\n  - {name: a, shape: [8]}\n",
}
PROGRAM = """#include "acl/acl.h"
#include "kernel_operator.h"
__global__ __vector__ void store(GM_ADDR out) {
    __gm__ int* values = (__gm__ int*)out;
    values[4096] = 1;  // the fault
    AscendC::Trap();
    values[0] = 2;  // never
}
int main(int argc, char**) {
    void* out;
    aclInit(nullptr);
    aclrtSetDevice(0);
    aclrtMalloc(&out, 32, ACL_MEM_MALLOC_HUGE_FIRST);
    if (argc > 1) {
        return 1;  // never
    }
    store<<<1, nullptr, nullptr>>>((uint8_t*)out);
    __builtin_trap();
}
"""
KERNEL_FILE, TILING_FILE = "ops/scale/op_kernel/scale.cpp", "ops/scale/op_host/scale_tiling.cpp"


def marked(text, *marks):
    return [n for n, line in enumerate(text.split("\n"), 1) if line.endswith(tuple(f"// {m}" for m in marks))]


def counts(report, path):
    (file,) = (file for file in report["coverage"]["files"] if file["path"] == path)
    return {int(line): count for line, count in file["counts"].items()}


def missed(report, path):
    return [line for line, count in counts(report, path).items() if not count]


def chosen(report):
    return {key["key"]: key["chosen"] for key in report["coverage"]["keys"]}


def run(root, *arguments, status=0):
    return json.loads(opsbuild("test", "--json", *arguments, cwd=root, status=status).stdout)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    files = {**inside("ops/scale", SCALE), "ops/store/store.asc": PROGRAM, "opsbuild.yaml": "name: cover\n"}
    return write_files(tmp_path_factory.mktemp("coverage") / "a project", files)


@pytest.fixture(scope="module")
def operator(root):
    return run(root, "--coverage", "--shard", "1/2")


@pytest.fixture(scope="module")
def program(root):
    return run(root, "--coverage", "--shard", "2/2", status=1)


def test_a_fault_that_the_cases_miss_shows_as_lines_and_as_a_key(operator):
    assert [entry["verdict"] for entry in operator["results"]] == ["verified"]
    assert chosen(operator) == {"1": True, "2": False}
    assert missed(operator, KERNEL_FILE) == marked(KERNEL, "large", "never")
    assert missed(operator, TILING_FILE) == marked(TILING, "large")
    assert counts(operator, KERNEL_FILE)[marked(KERNEL, "each element")[0]] == 8


def test_a_program_that_crashes_keeps_its_counts_and_its_findings(root, program):
    assert missed(program, "ops/store/store.asc") == marked(PROGRAM, "never")
    assert program["coverage"]["files"][0]["kernel_lines"] == [4, 5, 6, 7]
    (plain,), (counted,) = run(root, "--ops", "store", status=1)["results"], program["results"]
    assert counted["findings"][0]["sites"][0]["line"] == marked(PROGRAM, "the fault")[0]
    assert [counted[name] for name in ("verdict", "findings")] == [plain["verdict"], plain["findings"]]
    binaries = {"-cov" in str(file): file for file in root.glob("build/*/store-*/build/demo")}
    assert [b"OPSBUILD_COUNTS" in binaries[is_counted].read_bytes() for is_counted in (False, True)] == [
        False,
        True,
    ]


def test_shards_merge_into_a_summary_an_lcov_file_and_a_page(operator, program, tmp_path):
    write_files(tmp_path, {"1.json": json.dumps(operator), "2.json": json.dumps(program)})
    shown = opsbuild("report", "1.json", "2.json", "--lcov", "c.info", "--html", "c.html", status=1).stdout
    assert "1 of 2 tiling keys (50%)" in shown
    assert "never chosen: Scale [ascend910b] tiling key 2\n" in shown
    assert f"never ran:    {KERNEL_FILE}:5, 15, 19, 27-28\n" in shown
    assert f"ran in part:  {TILING_FILE}:{marked(TILING, 'in part')[0]}\n" in shown
    records = (tmp_path / "c.info").read_text().split("end_of_record\n")
    assert records[1].startswith(f"TN:\nSF:{KERNEL_FILE}\nDA:5,0\nDA:9,2\n")
    assert records[1].endswith("LF:14\nLH:9\n")
    assert "Twice&lt;true&gt;" in (tmp_path / "c.html").read_text()


def test_reports_that_do_not_belong_together_are_refused(operator, program, tmp_path):
    plain = {**program, "coverage": None}
    edited = {**program, "coverage": {"files": [{**operator["coverage"]["files"][0], "source": "other"}]}}
    for other, message in (
        (plain, "only some of the reports have coverage"),
        (edited, "two different texts"),
    ):
        write_files(tmp_path, {"1.json": json.dumps(operator), "2.json": json.dumps(other)})
        assert message in opsbuild("report", "1.json", "2.json", status=2).stderr
    write_files(tmp_path, {"1.json": json.dumps({**plain, "shard": None})})
    assert "no coverage" in opsbuild("report", "1.json", "--lcov", "c.info", status=2).stderr


def test_the_next_run_starts_from_zero_and_its_case_finds_the_fault(root, operator):
    cases = root / "ops/scale/tests/cases.yaml"
    replace_in(cases, "[8]", "[200]")
    try:
        report = run(root, "--coverage", "--ops", "scale", status=1)
    finally:
        replace_in(cases, "[200]", "[8]")
    assert "are wrong" in report["results"][0]["reason"]
    assert chosen(report) == {"1": False, "2": True}
    assert missed(report, KERNEL_FILE) == marked(KERNEL, "never", "each element", "small")


def test_build_sh_asks_for_it_with_cov(root, operator):
    assert "1 of 2 tiling keys" in opsbuild("-u", "--cov", "--ops=scale", cwd=root).stdout
    write_files(root, {"ops/scale/tests/ut/test_scale.cpp": ""})
    assert "it has no unit test" in opsbuild("-u", "--cov", "--ops=scale", cwd=root, status=1).stderr
    assert "Drop --no-build" in opsbuild("test", "--coverage", "--no-build", cwd=root, status=2).stderr


STATEMENTS = """#include <cstdlib>
#define CHECK(x) do { if (!(x)) std::abort(); } while (0)
#define NOTHING(x)
constexpr int Half(int n) {
    return n / 2;  // 1
}
struct Sum {
    int total{0};
    Sum(int first) : total{first} {
        total += 0;  // 1
    }
};
auto outside = [](int n) {
    return n;  // 0
};
int main() {
    static_assert(Half(4) == 2, "");
    NOTHING(1)
    Sum sum{Half(std::rand() % 1)};  // 1
    struct Local {  // 1
        int member;
        int Get() const {
            return member;  // 3
        }
    };
    for (int i = 0; i < 3; i++) {  // 1
        int values[2]{i, Local{i}.Get()};  // 3
        if (i == 0)  // 3
            if (values[0])  // 1
                sum.total += 100;  // 0
            else
                sum.total += 1;  // 1
        else if (i == 1) {  // 2
            continue;  // 1
        }
        switch (i) {  // 2
            case 0:
                sum.total += 2;  // 1
                [[fallthrough]];  // 1
            default:
                break;  // 2
            case 7: {
                goto end;  // 0
            }
        }
    }
    do
        sum.total++;  // 2
    while (sum.total < 5);
    try {
        [&] {  // 1
            throw 1;  // 1
        }();
    } catch (int) {
        CHECK(  // 1
            sum.total == 5);
    }
end:
    return 0;  // 1
}
"""


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_each_kind_of_statement_is_counted_and_means_the_same(compiler, tmp_path):
    from opsbuild.emulator.tools.coverage import launcher, probes
    from opsbuild.testing.coverage.lines import Hits, count_lines

    if not shutil.which(compiler):
        pytest.skip(f"needs {compiler}")
    write_files(tmp_path, {"main.cpp": STATEMENTS})
    assert launcher.main("/no/toolkit", [compiler, "-std=c++17", "-o", "main.o", "-c", "main.cpp"]) == 0
    subprocess.run([compiler, "main.o", "-o", "main"], check=True)
    (tmp_path / "counts").mkdir()
    subprocess.run(["./main"], env={probes.FOLDER_VARIABLE: "counts"}, check=True)
    hits = {}
    for probe in next(probes.read_counts(tmp_path / "counts")).probes:
        hits.setdefault(probe.line, Hits([], False)).counts.append(probe.hits)
    expected = {line: count for count in range(4) for line in marked(STATEMENTS, count)}
    assert count_lines(STATEMENTS, hits).counts == expected
