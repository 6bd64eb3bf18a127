"""`opsbuild -u --opkernel`."""

import json

import pytest
from support.cli import opsbuild, replace_in, write_files
from support.projects import NEWER_MSOPGEN, inside, operator

from opsbuild.testing.unit.kernel_registration import Registration, read_registration
from opsbuild.toolkit.soc import find_soc

HOST = """#include "register/op_def_registry.h"
#include "register/op_impl_registry.h"
#include "register/tilingdata_base.h"
namespace optiling {
BEGIN_TILING_DATA_DEF(Sizes)
TILING_DATA_FIELD_DEF(uint8_t, unused);
TILING_DATA_FIELD_DEF(uint32_t, count);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Twice, Sizes)
IMPL_OP_OPTILING(Twice).Tiling([](gert::TilingContext*) -> ge::graphStatus { return ge::GRAPH_SUCCESS; });
}
namespace ops {
struct Twice : OpDef {
    explicit Twice(const char* name) : OpDef(name) {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        AICore().AddConfig("ascend910b");
    }
};
OP_ADD(Twice);
}
"""
KERNEL = """#include "kernel_operator.h"
extern "C" __global__ __aicore__ void twice(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA(sizes, tiling);
    if (!TILING_KEY_IS(3)) return;
    for (uint32_t i = 0; i < sizes.count; i++) ((__gm__ DTYPE_X*)y)[i] = 2 * ((__gm__ DTYPE_X*)x)[i];
}
"""
CASES = """#include <spawn.h>
#include <fstream>
#include "kernel_log.h"
#include "base/registry/op_impl_space_registry_v2.h"
#include "gtest/gtest.h"
#include "tikicpulib.h"
extern "C" __global__ __aicore__ void twice(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling);
struct K : testing::Test {
    float *x = (float*)AscendC::GmAlloc(32), *y = (float*)AscendC::GmAlloc(32);
    void SetUp() override { system("cp -r ../../../../twice/tests/ut/op_kernel/data ./"); }
    void Launch(uint32_t count = 8, int key = 3) {
        auto* sizes = (Sizes*)AscendC::GmAlloc(sizeof(Sizes));
        sizes->count = count;
        for (int i = 0; i < 8; ++i) x[i] = i;
        ICPU_SET_TILING_KEY(key);
        AscendC::SetKernelMode(KernelMode::AIV_MODE);
        ICPU_RUN_KF(twice, 1, (uint8_t*)x, (uint8_t*)y, nullptr, (uint8_t*)sizes);
        std::ofstream("data/y.bin").write((char*)y, 32);
    }
};
TEST_F(K, asserts) { Launch(); EXPECT_EQ(y[7], 14); }
TEST_F(K, inherits_the_mode_and_key) {
    auto* sizes = (Sizes*)AscendC::GmAlloc(sizeof(Sizes));
    sizes->count = 1, x[0] = 4;
    ICPU_RUN_KF(twice, 1, (uint8_t*)x, (uint8_t*)y, nullptr, (uint8_t*)sizes);
    EXPECT_EQ(y[0], 8);
}
TEST_F(K, asserts_no_result) { Launch(); EXPECT_EQ(x[7], 7); }
TEST_F(K, checks_nothing) { Launch(); }
TEST_F(K, runs_only_once) { EXPECT_EQ(system("mkdir once"), 0); Launch(); }
TEST_F(K, misses_its_key) { Launch(8, 4); EXPECT_EQ(y[0], 0); }
TEST_F(K, overruns) { Launch(30); EXPECT_EQ(y[7], 14); }
TEST_F(K, script_passes) { Launch(); system("cd data && python3 compare.py 2 exit"); }
TEST_F(K, script_fails) { Launch(); system("cd data && python3 compare.py 3 exit"); }
TEST_F(K, script_prints) { Launch(); system("cd data && python3 compare.py 3 print"); }
TEST_F(K, quiet_script_passes) { Launch(); system("cd data && python3 quiet.py 2"); }
TEST_F(K, quiet_script_fails) { Launch(); system("cd data && python3 quiet.py 3"); }
TEST_F(K, script_is_blind) { Launch(); system("python3 -c 'print(\\"PASSED!\\")'"); }
TEST_F(K, script_is_missing) { Launch(); system("cd nowhere && python3 compare.py"); }
TEST_F(K, lacks_data) { system("python3 make.py"); Launch(); system("rm nothing"); }
TEST_F(K, lacks_a_module) { system("python3 data/make.py"); Launch(); EXPECT_EQ(y[7], 0); }
TEST_F(K, hides_its_lack) { system("python3 -c 1/0; seq 50"); Launch(); EXPECT_EQ(y[7], 14); }
TEST_F(K, piped) {
    Launch();
    char line[9] = {};
    FILE* pipe = popen("cd data && python3 compare.py '2' print", "r");
    EXPECT_STREQ(fgets(line, sizeof(line), pipe), "PASSED!\\n");
    EXPECT_EQ(pclose(pipe), 0);
}
TEST_F(K, piped_prints) { Launch(); pclose(popen("cd data && python3 compare.py 3 print", "r")); }
TEST_F(K, executed_fails) {
    Launch(), chdir("data");
    if (fork() == 0) execlp("python3", "python3", "compare.py", "3", "exit", nullptr);
    wait(nullptr);
}
TEST_F(K, spawned_passes) {
    Launch(), chdir("data");
    const char* argv[] = {"python3", "compare.py", "2", "exit", nullptr};
    posix_spawnp(nullptr, argv[0], nullptr, nullptr, (char**)argv, environ);
    wait(nullptr);
}
TEST_F(K, does_not_wait) { Launch(); EXPECT_EQ(y[7], 14); popen("kill -KILL $PPID", "r"); }
TEST_F(K, only_tiles) {
    EXPECT_TRUE(gert::DefaultOpImplSpaceRegistryV2::GetInstance().GetSpaceRegistry()->GetOpImpl("Twice"));
}
"""
COMPARE = """import array, sys, warnings
warnings.warn("passing copy=False failed", DeprecationWarning)
right = list(array.array("f", open("y.bin", "rb").read())) == [int(sys.argv[1]) * i for i in range(8)]
if sys.argv[2] == "exit":
    sys.exit(not right)
print("PASSED!" if right else "FAILED!")
"""
TESTS = {
    "CMakeLists.txt": 'AddOpTestCase(twice "ascend910B1" "-DDTYPE_X=float" "")\n',
    "test_twice.cpp": CASES,
    "data/compare.py": COMPARE,
    "data/quiet.py": COMPARE.partition("if sys")[0] + 'if right:\n    print("PASSED!")\n',
    "data/make.py": "import absent_framework\n",
}
EXPECTED = {
    "asserts": ("verified", "its assertions passed"),
    "inherits_the_mode_and_key": ("verified", "its assertions passed"),
    "asserts_no_result": ("ran", "also passes when its kernel does not run"),
    "checks_nothing": ("ran", "it checks no value"),
    "runs_only_once": ("ran", "also passes when its kernel does not run"),
    "misses_its_key": ("ran", "also passes when its kernel does not run"),
    "overruns": ("failed", "gm-bounds"),
    "script_passes": ("verified", "compare.py passed"),
    "script_fails": ("failed", "compare.py exited with status 1"),
    "script_prints": ("failed", "but said: FAILED!"),
    "quiet_script_passes": ("verified", "quiet.py passed"),
    "quiet_script_fails": ("failed", "quiet.py did not say PASSED!"),
    "script_is_blind": ("ran", "also passes when its kernel does not run"),
    "script_is_missing": ("failed", "nowhere"),
    "lacks_data": ("failed", "make.py exited with status 2"),
    "hides_its_lack": ("failed", "ZeroDivisionError"),
    "piped": ("verified", "compare.py and its assertions passed"),
    "piped_prints": ("failed", "but said: FAILED!"),
    "executed_fails": ("failed", "compare.py exited with status 1"),
    "spawned_passes": ("verified", "compare.py passed"),
    "does_not_wait": ("failed", "ended before a command"),
    "lacks_a_module": ("failed", "No module named 'absent_framework'"),
    "only_tiles": ("ran", "it launched no kernel"),
}


def rows(root, *flags, status):
    report = opsbuild("test", "--unit", "--opkernel", "--json", *flags, cwd=root, status=status).stdout
    return {row["name"].rpartition(".")[2]: row for row in json.loads(report)["results"]}


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    root = tmp_path_factory.mktemp("kernel tests")
    files = {"op_host/twice.cpp": HOST, "op_kernel/twice.cpp": KERNEL, **inside("tests/ut/op_kernel", TESTS)}
    write_files(root, inside("twice", files))
    return rows(root, status=1)


@pytest.mark.parametrize("name", EXPECTED)
def test_a_case_is_judged_by_what_it_checks(judged, name):
    row, (verdict, words) = judged[name], EXPECTED[name]
    assert row["verdict"] == verdict, row
    assert words in row["reason"] + row["evidence"]
    assert "only for the host" not in row["evidence"]


def test_on_ascend950_vector_functions_and_threads_are_checked_as_in_a_build(tmp_path):
    kernel = """#include "kernel_operator.h"
    #include "simt_api/asc_simt.h"
    using namespace AscendC::Reg;
    __simd_vf__ void Both(__ubuf__ float* to) {
        RegTensor<float> one, two;
        MaskReg all = CreateMask<float>();
        Duplicate(one, 1.0F), Duplicate(two, 2.0F);
        StoreAlign(to, one, all), StoreAlign(to, two, all);
    }
    __simt_vf__ void Wait(__gm__ volatile float* y) {
        asc_threadfence();
        if (threadIdx.x == 0) y[0] = 2;
        if (threadIdx.x == 32) while (y[0] != 2) continue;
    }
    extern "C" __global__ __aicore__ void twice(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
        AscendC::LocalTensor<float> local(AscendC::TPosition::VECCALC, 0, 64);
        if (x == nullptr) return asc_vf_call<Wait>(dim3(33), (__gm__ float*)y);
        Both((__ubuf__ float*)local.GetPhyAddr());
        *(__gm__ float*)y = local.GetValue(0);
    }"""
    cases = """#include "gtest/gtest.h"
    #include "tikicpulib.h"
    extern "C" __global__ __aicore__ void twice(GM_ADDR, GM_ADDR, GM_ADDR, GM_ADDR);
    float Launch(bool withRegisters) {
        auto* y = (uint8_t*)AscendC::GmAlloc(32);
        *(float*)y = 0;
        AscendC::SetKernelMode(KernelMode::AIV_MODE);
        ICPU_RUN_KF(twice, 1, withRegisters ? y : nullptr, y, nullptr, nullptr);
        return *(float*)y;
    }
    TEST(K, waits) { EXPECT_EQ(Launch(false), 2); }
    TEST(K, lacks_a_barrier) { EXPECT_EQ(Launch(true), 2); }"""
    files = {"op_host/twice.cpp": HOST.replace("ascend910b", "ascend950"), "op_kernel/twice.cpp": kernel}
    write_files(tmp_path, inside("twice", {**files, "tests/ut/op_kernel/test_twice.cpp": cases}))
    judged = rows(tmp_path, "--soc", "ascend950", status=1)
    assert judged["waits"]["verdict"] == "verified", judged
    assert "local-mem-bar" in judged["lacks_a_barrier"]["reason"], judged


def test_an_msopgen_projects_kernel_needs_no_registration_and_fails_once_it_is_wrong(tmp_path):
    case = """#include "count.h"
    #include "tikicpulib.h"
    extern "C" __global__ __aicore__ void thrice(GM_ADDR, GM_ADDR, GM_ADDR, GM_ADDR);
    TEST(K, one) {
        float *x = (float*)AscendC::GmAlloc(4), *y = (float*)AscendC::GmAlloc(4);
        auto* count = (Count*)AscendC::GmAlloc(4);
        *x = 5, count->n = 1;
        AscendC::SetKernelMode(KernelMode::AIV_MODE);
        ICPU_RUN_KF(thrice, 1, (uint8_t*)x, (uint8_t*)y, nullptr, (uint8_t*)count);
        EXPECT_EQ(*y, 15);
    }"""
    files = {**NEWER_MSOPGEN, **operator("Once", 1), **operator("Thrice", 3)}
    write_files(tmp_path / "thrice", {**files, "tests/ut/op_kernel/test_it.cpp": case})
    assert rows(tmp_path, status=0)["one"]["verdict"] == "verified"
    replace_in(tmp_path / "thrice/op_kernel/thrice.cpp", "3 *", "4 *")
    assert rows(tmp_path, status=1)["one"]["verdict"] == "failed"


def test_a_test_with_its_own_entry_point_does_without_the_operators(tmp_path):
    case = """#include "tikicpulib.h"
    __global__ __aicore__ void one(GM_ADDR y) { *y = 1; }
    TEST(K, own) {
        auto* y = (uint8_t*)AscendC::GmAlloc(1);
        AscendC::SetKernelMode(KernelMode::AIV_MODE);
        ICPU_RUN_KF(one, 1, y);
        EXPECT_EQ(*y, 1);
    }
    __global__ __aicore__ void stale(GM_ADDR y, GM_ADDR, GM_ADDR) {
        AscendC::GlobalTensor<uint8_t> out;
        out.SetGlobalBuffer(y);
        AscendC::DataCopy(out, AscendC::LocalTensor<uint8_t>(AscendC::TPosition::VECOUT, 0, 32), 32);
    }
    uint8_t* const systemWorkspace = nullptr;
    #define STALE(name, ...) TEST(K, name) { \\
        auto* name = (uint8_t*)AscendC::GmAlloc(32); \\
        AscendC::SetKernelMode(KernelMode::AIV_MODE); \\
        ICPU_RUN_KF(stale, 1, name, __VA_ARGS__); }
    STALE(networkOut, nullptr, nullptr)
    STALE(workspaceSum, nullptr, nullptr)
    STALE(userWorkspace, systemWorkspace, nullptr)"""
    files = {**operator("Thrice", "DTYPE_THAT_NOTHING_DEFINES(3)"), "tests/ut/op_kernel/test_it.cpp": case}
    write_files(tmp_path / "thrice", files)
    found = rows(tmp_path, status=1)
    assert found["userWorkspace"]["verdict"] == "ran"
    assert all("unwritten-data" in found[name]["reason"] for name in ("networkOut", "workspaceSum"))
    row = found["own"]
    assert row["verdict"] == "verified"
    assert row["evidence"].endswith("but the kernel was compiled only for the host")


def test_what_the_devices_compiler_refuses_fails_in_the_instance_that_is_tested(tmp_path):
    kernel = """#include "kernel_operator.h"
    template <typename T>
    __global__ __aicore__ void thrice(GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
        *(__gm__ T*)y = *(__gm__ T*)y + *(__gm__ T*)y;
    }"""
    case = """#include "../../../op_kernel/thrice.cpp"
    #include "tikicpulib.h"
    TEST(K, one) { ICPU_RUN_KF(thrice<half>, 1, (uint8_t*)AscendC::GmAlloc(4), nullptr, nullptr); }"""
    files = {"op_kernel/thrice.cpp": kernel, "tests/ut/op_kernel/test_it.cpp": case}
    write_files(tmp_path / "thrice", {**operator("Thrice", 3), **files})
    reason = rows(tmp_path, status=1)["cpp"]["reason"]
    assert "thrice.cpp:4: error: this chip cannot compute or compare half scalars" in reason


@pytest.mark.parametrize(
    ("call", "options", "sources"),
    [
        ('AddOpTestCase(a "ascend950;ascend910b" "-DA=1 -DB=2" "x.cpp")', ("-DA=1", "-DB=2"), ()),
        ('AddOpTestCase(a "Ascend910B1" "" "x.cpp")', (), ()),
        ("AddOpsTestCase(OP_NAME a SOC_VERSION ascend910b UT_SRC_FILES b.cpp)", (), ("b.cpp",)),
        ('AddOpTestCase(a "ascend950" "-DA=1" "x.cpp")', None, ()),
    ],
)
def test_a_registration_is_read_for_its_soc(tmp_path, call, options, sources):
    write_files(tmp_path, {"CMakeLists.txt": f"if(UT_TEST_ALL OR OP_KERNEL_UT)\n{call}\nendif()\n"})
    files = tuple(tmp_path / name for name in sources)
    expected = None if options is None else Registration(options, files)
    assert read_registration(tmp_path, tmp_path, find_soc("ascend910b")) == expected
