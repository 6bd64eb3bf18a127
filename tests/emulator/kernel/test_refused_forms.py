"""Forms of APIs that CANN's headers refuse do not compile here either."""

import re

import pytest
from support.cli import write_files
from support.programs import shell

BOTH, OLDER, NEWER = ("dav-2201", "dav-3510"), ("dav-2201",), ("dav-3510",)
# Each has types of its own, as a compiler reports an instantiation once.
FORMS = [
    ("TQue<TPosition::VECIN, 0>().AllocTensor<float>();", BOTH),
    ("TQue<TPosition::VECIN, 0>().DeQue<float>();", BOTH),
    ("TQue<TPosition::VECIN, 0>().FreeAllEvent();", BOTH),
    ("TQue<TPosition::VECIN, 0>().HasIdleBuffer();", BOTH),
    ("TQue<TPosition::VECIN, 0>().AllocTensor(local);", ()),
    ("TQue<TPosition::VECIN, 1>().AllocTensor(local);", BOTH),
    ("TQue<TPosition::VECIN, 1>().DeQue(local);", BOTH),
    ("TQue<TPosition::VECIN, 1>().EnQue<TPosition::GM, TPosition::A1>(local);", BOTH),
    ("TQue<TPosition::VECIN, 1>().EnQue<TPosition::GM, TPosition::VECIN>(local);", ()),
    ("TBufPool<TPosition::A2> left;", BOTH),
    ("TBufPool<TPosition::CO1> result;", OLDER),
    ("LocalMemAllocator<Hardware::GM> allocator;", BOTH),
    ("LocalTensor<TensorTrait<float>>(TPosition::VECIN, 0, 8);", BOTH),
    ("global.ReinterpretCast<half>();", OLDER),
    ("TQueSync<PIPE_V, PIPE_V>().SetFlag(0);", BOTH),
    ("PipeBarrier<PIPE_S>();", NEWER),
    ("WriteGmByPassDCache(global.GetPhyAddr(0), 1.0F);", BOTH),
    ("SetAtomicAdd<uint32_t>();", NEWER),
    ("{ LocalTensor<int32_t> t; Sign(t, t, 8); }", NEWER),
    ("{ LocalTensor<int32_t> t; ReGlu(t, t, t, 8); }", NEWER),
    ("{ LocalTensor<int32_t> t; Power(t, t, t, 8); }", ()),
    ("{ LocalTensor<int16_t> t; Power(t, t, t, 8); }", OLDER),
    ("{ LocalTensor<int64_t> t; Power(t, t, int64_t{2}, 8); }", BOTH),
    ("{ LocalTensor<bfloat16_t> t; Power(t, t, t, 8); }", BOTH),
    ("{ LocalTensor<half> t; AscendAntiQuant<int4b_t, half, false>(t, {}, t, t, 8); }", NEWER),
    (
        "Matmul<Scaled, Scaled, Sums, Sums, CFG_NORM, MatmulCallBackFunc<>, Mx>().SetTensorScaleA(scales);",
        BOTH,
    ),
]
HEAD = """#include "kernel_operator.h"
#include "lib/matmul_intf.h"
using namespace AscendC;
#if __NPU_ARCH__ == 3510
using Scaled = MatmulTypeWithScale<TPosition::GM, TPosition::GM, CubeFormat::ND, fp8_e5m2_t>;
using Sums = MatmulType<TPosition::GM, CubeFormat::ND, float>;
#define Mx Impl::Detail::MatmulWithScalePolicy
extern GlobalTensor<fp8_e8m0_t> scales;
#endif
__aicore__ void Forms(LocalTensor<float> local, GlobalTensor<float> global) {
"""


@pytest.mark.parametrize("arch", BOTH)
def test_only_the_chips_own_forms_compile(arch, tmp_path):
    write_files(tmp_path, {"forms.asc": HEAD + "\n".join(code for code, _ in FORMS) + "\n}\n"})
    errors = shell("bisheng", f"--npu-arch={arch}", "-c", "forms.asc", status=1).stderr
    named = {int(line) - HEAD.count("\n") - 1 for line in re.findall(r"forms\.asc:(\d+):\d+:", errors)}
    assert [FORMS[index][0] for index in sorted(named)] == [code for code, archs in FORMS if arch in archs], (
        errors
    )
