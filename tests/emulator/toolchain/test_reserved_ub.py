"""The flags that give UB's reserved part to the kernel, and take it from the APIs."""

import re
from pathlib import Path

import numpy as np
import pytest
from support.kernels import Case, Table
from support.programs import shell

BOTH, OLDER, NEWER = ("dav-2201", "dav-3510"), ("dav-2201",), ("dav-3510",)
OF_APIS, OF_STACK = "--cce-disable-asc-reserved-ubuf", "--cce-disable-vf-stack-reserved-ubuf"
# Each is refused on these architectures.
FORMS = [
    ("Add(f, f, f, 8);", ()),
    ("Add(f, f, f, 8, 1, {});", NEWER),
    ("Muls(f, f, 2.0F, 8, 1, {});", NEWER),
    ("Exp(f, f, 8, 1, {});", NEWER),
    ("Duplicate(f, 1.0F, 8);", ()),
    ("Duplicate(f, 1.0F, 8, 1, 1, 8);", NEWER),
    ("Compare(b, f, f, CMPMODE::LT, 64, 1, {});", ()),
    ("Compare(f, f, CMPMODE::LT, 64, {});", NEWER),
    ("Select(f, b, f, f, SELMODE::VSEL_CMPMASK_SPR, 64, 1, {});", OLDER),
    ("Select<float, SELMODE::VSEL_CMPMASK_SPR>(f, f, f, 1, {});", BOTH),
    ("GatherMask(f, f, uint8_t{1}, false, 0, {}, n);", NEWER),
    ("GatherMask(f, f, f.ReinterpretCast<uint32_t>(), false, 0, {}, n);", ()),
    ("WholeReduceSum(f, f, 8, 1, 1, 1, 8);", NEWER),
    ("Sign(f, f, 8);", OLDER),
    ("Power(f, f, 2.0F, b);", OLDER),
    ("TopK<float>(f, i, f, i, b.ReinterpretCast<bool>(), 1, TopkTiling(), TopKInfo());", NEWER),
    ("TopK<float>(f, i, f, i, b.ReinterpretCast<bool>(), b, 1, TopkTiling(), TopKInfo());", ()),
    ('printf("outside");', ()),
    ("}\n#if __NPU_ARCH__ == 3510", ()),
    ('__simd_vf__ void Say() { printf("inside"); }\n#endif', NEWER),
]
HEAD = """#include "kernel_operator.h"
using namespace AscendC;
__aicore__ void Forms(LocalTensor<float> f, LocalTensor<uint8_t> b, LocalTensor<int> i, uint64_t n) {
"""


@pytest.mark.parametrize("arch", BOTH)
def test_the_apis_that_need_it_do_not_compile(arch):
    text = HEAD + "".join(f"{code}\n" for code, _ in FORMS)
    Path("forms.asc").write_text(text)
    errors = shell("bisheng", f"--npu-arch={arch}", OF_APIS, "-c", "forms.asc", status=1).stderr
    numbers = re.findall(rf"forms\.asc:(\d+): error: .*{OF_APIS}", errors)
    refused = [text.splitlines()[int(number) - 1] for number in numbers]
    assert refused == [code.splitlines()[0] for code, archs in FORMS if arch in archs], errors


def at_end(name, kilobytes, code):
    tensor = f"LocalTensor<int32_t> end(TPosition::VECIN, ({kilobytes} << 10) - 32, 8);"
    z = np.int32([256 << 10, 254 << 10, 248 << 10, 7, 7, 7, 7, 7])
    return Case(
        name,
        f"InitSocState(); {tensor} {code} StageOut(zGm, end);",
        {},
        {"z": z},
        staged=False,
        has_pipe=False,
    )


FILL = "Duplicate(end, 7, 8); end(0) = ASC_UB_SIZE; end(1) = GetRuntimeUBSize(); end(2) = GetUBSizeInBytes();"
FITS, PAST, STALE = at_end("fits", 256, FILL), at_end("past", 257, FILL), at_end("stale", 256, "")
# As an operator's entry does.
OPERATOR = Case("operator", "opsbuild::emu::NoteOperatorKernel();", cores="__mix__(1, 2)")
TABLE = Table([FITS, PAST, STALE, OPERATOR], flags=("--npu-arch=dav-3510", OF_STACK, OF_APIS))


def test_the_kernel_gets_all_of_ub():
    TABLE.check(FITS)
    assert "local-capacity" in {finding["id"] for finding in TABLE.run(PAST).findings}
    assert [finding["rule"] for finding in TABLE.run(STALE).findings] == ["unwritten-data"]


def test_a_mixed_operator_needs_it_for_its_tiling_data():
    run = TABLE.run(OPERATOR)
    assert run.faulted and "reads its tiling data through the reserved part" in run.stderr
