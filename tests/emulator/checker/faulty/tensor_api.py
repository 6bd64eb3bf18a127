"""The tensor API."""

from functools import partial

from support import tensor_api
from support.faulty import FAULT, SILENT, faulty

FLAGS = ("--npu-arch=dav-3510",)
PRELUDE = f"""{tensor_api.PRELUDE}
#define SOURCE Over<ND, half>(spaceGm, 16, 16)
#define COPY(Operation, ...) Te::Copy(Te::MakeCopy(Te::Operation{{}}), __VA_ARGS__)
"""

cube = partial(faulty, cores="__cube__")

FAULTY = [
    cube("scales-of-halves", "tensor-layout", FAULT, """
        __cbuf__ half a[256];
        if (FIXED) COPY(CopyGM2L1, On<NZ>(a, 16, 16), SOURCE);
        else COPY(CopyGM2L1, On<ZZ>(a, 16, 16), SOURCE);  // here"""),
    cube("rows-within-a-block", "tensor-layout", FAULT, """
        __cbuf__ half a[512];
        COPY(CopyGM2L1, On<ND>(a, 16, FIXED ? 32 : 20), SOURCE);  // here"""),
    cube("array-in-another-memory", "tensor-memory", FAULT, """
        __cbuf__ half a[256];
        __ca__ half b[256];
        COPY(CopyGM2L1, On<NZ>(FIXED ? a : b, 16, 16), SOURCE);  // here"""),
    cube("scalar-store-to-l1", "tensor-memory", FAULT, """
        __cbuf__ half a[256];
        if (!FIXED) On<ND>(a, 16, 16)[MakeCoord(0, 0)] = 1;  // here"""),
    cube("layout-larger-than-its-array", "tensor-bounds", SILENT, """
        __cbuf__ half first[512], a[256];
        const int rows = FIXED ? 16 : 32;
        COPY(CopyGM2L1, On<NZ>(a, rows, 16), Over<ND, half>(spaceGm, rows, 16));  // here"""),
    cube("load-before-the-copy-ends", "pipe-race", SILENT, """
        __cbuf__ half a[256];
        __ca__ half b[256];
        COPY(CopyGM2L1, On<NZ>(a, 16, 16), SOURCE);  // other
        if (FIXED) Drain();
        COPY(CopyL12L0A, On<NZ>(b, 16, 16), On<NZ>(a, 16, 16));  // here"""),
    cube("offset-in-no-named-memory", "unsupported", FAULT, """
        if (FIXED) COPY(CopyGM2L1, (In<Te::Location::L1, NZ, half>(16, 16)), SOURCE);
        else COPY(CopyGM2L1, On<NZ>((__ca__ half*)512, 16, 16), SOURCE);  // here"""),
]  # fmt: skip
