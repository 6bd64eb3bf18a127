"""What a row of the table of APIs does to a call, on each architecture."""

from pathlib import Path

import numpy as np
import pytest
from support.kernels import Case, Table, bfloat16
from support.programs import shell

# The API that docs/internals/emulator.md adds.
SQUARE = """
namespace opsbuild::emu::apis {
inline constexpr Range kSquareRanges[] = {{"count", 1, 64, &rules::kArgument, "Split the call."}};
inline constexpr Api kSquare{.name = "Square", .pipe = Pipe::kVector, .types = {kF32, kF32 | kI32},
    .refusesAtCompileTime = SetOf(kDav2201), .dst = {kUb, 64}, .ranges = kSquareRanges,
    .overlap = Overlap::kApart};
}
template <typename T>
void Square(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count) {
    using namespace opsbuild::emu;
    OPSBUILD_REFUSE_TYPES(Square, T);
    Validate(apis::kSquare, kDType<T>, Argument{"count", count});
    const auto square = [](uint8_t* const* at, size_t size, const void*) {
        const T* from = reinterpret_cast<const T*>(at[1]);
        for (size_t i = 0; i < size; ++i) reinterpret_cast<T*>(at[0])[i] = from[i] * from[i];
    };
    WalkLanes(apis::kSquare, count, detail::Dense(dst, src).at, 2, square, nullptr);
}
"""
X = np.arange(64, dtype=np.float32)
RIGHT = [
    Case("square", "Square(z, x, 64);", {"x": X}, {"z": X * X}),
    Case("square-integers", "Square(z, x, 64);", {"x": X.astype(np.int32)}, {"z": (X * X).astype(np.int32)}),
    Case("add-bfloat", "Add(z, x, x, 64);", {"x": X.astype(bfloat16)}, {"z": (2 * X).astype(bfloat16)}),
    Case(
        "widen-bytes",
        "Cast(z, x, RoundMode::CAST_NONE, 64);",
        {"x": X.astype(np.int8)},
        {"z": X.astype(np.int32)},
    ),
]
AS = "x.ReinterpretCast<{}>()".format
# The code, its rule, and a part of the message.
WRONG = {
    "type": (f"Square({AS('int16_t')}[64], {AS('int16_t')}, 8);", "dtype", "only int32_t, float"),
    "range": ("Square(x[32], x, 0);", "argument", "given 0 as its count, and takes 1 to 64"),
    "alignment": ("Square(x[8], x, 8);", "alignment", "not a multiple of 64"),
    "overlap": ("Square(x, x[8], 16);", "overlap", "overlaps its source"),
    "cast-pair": (
        f"Cast({AS('int8_t')}, x, RoundMode::CAST_RINT, 8);",
        "dtype",
        "no Cast from float to int8_t",
    ),
    "cast-mode": (
        f"Cast({AS('int32_t')}, x, RoundMode::CAST_NONE, 8);",
        "cast-mode",
        "CAST_NONE on dav-3510",
    ),
    "unmodelled": (f"DumpTensor({AS('int4b_t')}, 0, 64);", "unsupported", "for int4b_t on dav-3510"),
}
MISUSED = {name: Case(name, code, {"x": X}) for name, (code, _, _) in WRONG.items()}
TABLE = Table([*RIGHT, *MISUSED.values()], SQUARE, ("--npu-arch=dav-3510",))


@pytest.mark.parametrize("case", RIGHT, ids=lambda case: case.name)
def test_what_the_row_allows_is_computed(case):
    TABLE.check(case, OPSBUILD_EMU_CHECK="1")


@pytest.mark.parametrize("name", WRONG)
def test_what_it_does_not_is_named(name):
    [finding] = TABLE.run(MISUSED[name], OPSBUILD_EMU_CHECK="1").findings
    assert finding["rule"] == WRONG[name][1] and WRONG[name][2] in finding["message"]


def test_a_row_can_refuse_a_type_at_compile_time():
    kernel = "void Use(LocalTensor<int32_t> i) { Square(i, i, 8); ReduceXorSum(i, i, i, 8); }"
    Path("k.asc").write_text(f'#include "kernel_operator.h"\nusing namespace AscendC;\n{SQUARE}{kernel}\n')
    errors = shell("bisheng", "-c", "k.asc", "--npu-arch=dav-2201", status=1).stderr
    for api in ("Square", "ReduceXorSum"):
        assert f"{api} does not take this element type" in errors
