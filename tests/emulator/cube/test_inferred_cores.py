"""A kernel that is compiled once for each kind of core, and does not say which it needs."""

import pytest
from support.programs import build, shell

SOURCE = """
#include "acl/acl.h"
#include "kernel_operator.h"
using namespace AscendC;

template <typename T, typename U>
constexpr auto min(const T& left, const U& right) { return left < right ? left : right; }

template <int32_t core = g_coreType>
__aicore__ void Work(GM_ADDR data) {
    printf("%d\\n", min(core, 9));
    if constexpr (core == AIC) {
        Fill(LocalTensor<half>(TPosition::A1, 0, 16), InitConstValueParams<half>(1, 1, 0, 0));
    } else if constexpr (COPIES) {
        GlobalTensor<float> from;
        from.SetGlobalBuffer((__gm__ float*)data);
        DataCopy(LocalTensor<float>(TPosition::VECIN, 0, 8), from, 8);
    }
}
__global__ __aicore__ void Kernel(GM_ADDR data) { Work(data); }

int main() {
    void* data;
    aclInit(nullptr), aclrtSetDevice(0), aclrtMalloc(&data, 32, ACL_MEM_MALLOC_HUGE_FIRST);
    Kernel<<<1, nullptr, nullptr>>>(static_cast<uint8_t*>(data));
    return aclrtSynchronizeDevice();
}
"""
CUBE, VECTOR = "1", "2"


@pytest.mark.parametrize(("copies", "cores"), [(0, [CUBE]), (1, [CUBE, VECTOR, VECTOR])])
def test_it_runs_on_the_cores_that_either_pass_uses(tmp_path, copies, cores):
    source = tmp_path / f"cores_{copies}.asc"
    source.write_text(SOURCE)
    printed = shell(build(source, "-O0", f"-DCOPIES={copies}")).stdout
    assert sorted(line.split()[-1] for line in printed.splitlines()) == cores
