"""A kernel may include any of the toolkit's kernel headers, by any of the spellings that CANN resolves."""

from pathlib import Path

import pytest
from support.programs import shell, toolkit_home

SPELLINGS = """
    kernel_macros.h kernel_event.h kernel_utils.h kernel_log.h kernel_reg.h kernel_pop_stack_buffer.h
    dav_c220/kernel_operator_common_impl.h impl/dav_c220/kernel_operator_reg_others_impl.h
    ../impl/kernel_utils.h ../impl/basic_api/kernel_utils.h impl/basic_api/utils/kernel_utils_constants.h
    interface/kernel_tensor.h tikcfw/kernel_operator.h include/adv_api/math/sin.h lib/xor/xor.h math/floor.h
    lib/matrix/matmul/tiling.h lib/hccl/hccl.h detail/matmul/policy/matmul_policy.h std/tuple.h
    c_api/asc_simd.h simt_api/asc_simt.h tensor_api/tensor.h kernel_reg_compute_intf.h
"""
KERNEL = """
__global__ __vector__ void Twice(GM_ADDR) {
    AscendC::TPipe pipe;
    AscendC::TBuf<AscendC::TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, 256);
    AscendC::Duplicate(buffer.Get<float>(), 2.0F, 64);
    vabs((__ubuf__ float*)0, (__ubuf__ float*)0, 1, 1, 1, 8, 8);
}
"""


def compile_with(headers, arch="dav-2201"):
    Path("headers.asc").write_text("".join(f'#include "{header}"\n' for header in headers) + KERNEL)
    shell("bisheng", f"--npu-arch={arch}", "-O0", "-c", "headers.asc")
    assert Path("headers.o").exists()


@pytest.mark.parametrize("arch", ["dav-2201", "dav-3510"])
def test_every_header_can_be_included(arch):
    found = sorted((toolkit_home() / "asc").rglob("*.h"))
    # CANN has none of these, and kernel_operator.h chooses among them by the chip.
    own = {"opsbuild_emu", "supplement", "unmodelled.h"}
    headers = [header for header in found if own.isdisjoint(header.parts)]
    assert len(headers) > 1500
    compile_with([*SPELLINGS.split(), *headers], arch)


@pytest.mark.parametrize("header", ["kernel_tensor.h", "basic_api/kernel_vec_intf.h"])
def test_a_part_brings_in_what_it_rests_on(header):
    compile_with([header])
