"""Ways of writing that shipping kernels have, and that the host compiler needs help with."""

from pathlib import Path

from support.programs import build, numbers, shell

PROGRAM = """
#include <stdio.h>
#include "acl/acl.h"
#include "kernel_operator.h"

template <typename T, T... Ns> struct List {};
template <typename L> struct Count;
template <typename T, size_t... Ns> struct Count<List<T, Ns...>> { enum { value = sizeof...(Ns) }; };
struct Scale { int factor; };
template <typename T, const Scale& scale>
__aicore__ T Scaled(T value) { return value * scale.factor; }

template <int offset>
__aicore__ int Compute() {
    static constexpr Scale kTriple = {3};
    return Scaled<int, kTriple>(7) + offset + Count<List<int, 4, 5>>::value - 2;
}

__global__ __vector__ void Store(GM_ADDR result) {
    AscendC::WriteGmByPassDCache(reinterpret_cast<__gm__ int*>(result), Compute<100>());
}

int main() {
    aclInit(nullptr);
    aclrtSetDevice(0);
    void* memory;
    int result;
    aclrtMalloc(&memory, sizeof result, ACL_MEM_MALLOC_HUGE_FIRST);
    Store<<<1, nullptr, nullptr>>>(memory);
    aclrtSynchronizeDevice();
    aclrtMemcpy(&result, sizeof result, memory, sizeof result, ACL_MEMCPY_DEVICE_TO_HOST);
    printf("%d\\n", result);
}
"""


def test_an_older_project_launches_with_void_pointers_and_passes_a_local_constant():
    source = Path("idioms.asc").absolute()
    source.write_text(PROGRAM)
    assert numbers(build(source, f"--launch-headers={source.parent}")) == [121]


def test_the_newer_language_wants_the_pointers_own_type():
    Path("idioms.asc").write_text(PROGRAM)
    errors = shell("bisheng", "--npu-arch=dav-2201", "-fsyntax-only", "idioms.asc", status=1).stderr
    assert "idioms.asc:29" in errors and "internal compiler error" not in errors
