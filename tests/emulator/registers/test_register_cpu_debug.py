"""tikicpulib's kernels go to the host's compiler, with a mark where each __simd_vf__ function starts."""

from support.cli import write_files
from support.programs import shell

SOURCE = """#include "tikicpulib.h"
#include "kernel_operator.h"
using namespace AscendC;
__simd_vf__ void Count(__ubuf__ int32_t* to, bool waits) {
    Reg::RegTensor<int32_t> steps, zeros;
    Reg::MaskReg all = Reg::CreateMask<int32_t>();
    Reg::Arange(steps, 10);
    Reg::Duplicate(zeros, 0);
    Reg::StoreAlign(to, zeros, all);
    if (waits) Reg::LocalMemBar<Reg::MemType::VEC_STORE, Reg::MemType::VEC_STORE>();
    Reg::StoreAlign(to, steps, all);
}
__global__ __aicore__ void count(GM_ADDR z, bool waits) {
    LocalTensor<int32_t> local(TPosition::VECCALC, 0, 64);
    GlobalTensor<int32_t> zGm;
    zGm.SetGlobalBuffer((__gm__ int32_t*)z, 64);
    Count((__ubuf__ int32_t*)local.GetPhyAddr(), waits);
    PipeBarrier<PIPE_ALL>();
    DataCopy(zGm, local, 64);
}
int main(int words, char**) {
    auto* z = (uint8_t*)GmAlloc(256);
    SetKernelMode(KernelMode::AIV_MODE);
    ICPU_RUN_KF(count, 1, z, words == 1);
    printf("%d\\n", ((int32_t*)z)[63]);
    GmFree(z);
}
"""
CMAKE = """cmake_minimum_required(VERSION 3.16)
project(count CXX)
find_package(tikicpulib REQUIRED PATHS $ENV{ASCEND_HOME_PATH}/tools/tikicpulib/lib/cmake)
add_executable(count count.cpp)
target_link_libraries(count tikicpulib::Ascend950PR_9599)
"""


def test_a_vector_function_that_is_called_directly_is_checked(tmp_path):
    write_files(tmp_path, {"count.cpp": SOURCE, "CMakeLists.txt": CMAKE})
    shell("cmake", "-G", "Ninja", "-B", "build")
    shell("cmake", "--build", "build")
    result = shell("build/count")
    assert result.stdout.endswith("73\n") and "error" not in result.stderr
    errors = shell("build/count", "without a barrier", status=None).stderr
    assert "count.cpp:11: error: " in errors and "[local-mem-bar]" in errors
