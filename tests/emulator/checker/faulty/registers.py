"""Vector functions of dav-3510."""

from support.faulty import FAULT, SILENT, WARNING, faulty

FLAGS = ("--npu-arch=dav-3510",)
PRELUDE = """
using namespace Reg;
float* At(const LocalTensor<float>& tensor) { return reinterpret_cast<float*>(tensor.GetPhyAddr()); }
__simd_callee__ MaskReg First(uint32_t count) { return UpdateMask<float>(count); }
// `in` holds 0 to 95, and all of `out` becomes the result. `next` follows `in` in UB.
#define START                                                            \\
    const bool fixed = FIXED;                                            \\
    auto inTensor = Scratch<float>(96), nextTensor = Ones(128), outTensor = Ones(64); \\
    DataCopy(inTensor, xGm, 96);                                         \\
    Sync<HardEvent::MTE2_V>();                                           \\
    float *in = At(inTensor), *next = At(nextTensor), *out = At(outTensor); \\
    RegTensor<float> a, b;                                               \\
    RegTensor<uint32_t> index;                                           \\
    UnalignReg held;
#define ROW(tensor) float* row = At(tensor)
#define ALL MaskReg all = First(64)
#define FINISH Sync<HardEvent::V_MTE3>(); DataCopy(zGm, outTensor, 64);
__simd_vf__ void Fill(float* to, float value) {
    RegTensor<float> values;
    MaskReg all = First(64);
    Duplicate(values, value);
    StoreAlign(to, values, all);
}
"""


def inside(name, rule, unchecked, code, before=""):
    return faulty(f"reg-{name}", rule, unchecked, f"START {before} __VEC_SCOPE__ {{ ALL; {code}\n}} FINISH")


FAULTY = [
    inside("load-after-store", "local-mem-bar", SILENT, """
        Duplicate(a, 2.0F);
        StoreAlign(next, a, all);  // other
        fixed ? LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>()
              : LocalMemBar<MemType::VEC_LOAD, MemType::VEC_STORE>();
        LoadAlign(b, next);  // here
        StoreAlign(out, b, all);"""),
    inside("load-into-another-register", "local-mem-bar", SILENT, """
        Duplicate(a, 2.0F);
        StoreAlign(next, a, all);  // other
        LoadAlign(fixed ? a : b, next);  // here
        StoreAlign(out, fixed ? a : b, all);"""),
    inside("store-after-load", "local-mem-bar", SILENT, """
        LoadAlign(a, out);  // other
        fixed ? Adds(b, a, 1.0F, all) : Duplicate(b, 2.0F);
        StoreAlign(out, b, all);  // here"""),
    inside("store-after-store", "local-mem-bar", SILENT, """
        Duplicate(a, 2.0F);
        Duplicate(b, 3.0F);
        StoreAlign(out, a, all);  // other
        if (fixed) LocalMemBar<MemType::VEC_ALL, MemType::VEC_ALL>();
        StoreAlign(out, b, all);  // here"""),
    inside("scalar-after-store", "local-mem-bar", SILENT, """
        Duplicate(a, 2.0F);
        StoreAlign(next, a, all);  // other
        if (fixed) LocalMemBar<MemType::VEC_STORE, MemType::SCALAR_LOAD>();
        Duplicate(b, next[3]);  // here
        StoreAlign(out, b, all);"""),
    inside("load-after-scalar", "local-mem-bar", SILENT, """
        next[3] = 5;  // other
        if (fixed) LocalMemBar<MemType::SCALAR_STORE, MemType::VEC_LOAD>();
        LoadAlign(b, next);  // here
        StoreAlign(out, b, all);"""),
    inside("store-after-a-scalar-load", "local-mem-bar", SILENT, """
        const float first = out[3];  // other
        Duplicate(a, 2.0F);
        if (fixed) LocalMemBar<MemType::SCALAR_LOAD, MemType::VEC_STORE>();
        StoreAlign(out, a, all);  // here
        Duplicate(b, first);
        StoreAlign(next, b, all);"""),
    inside("store-that-does-not-need-the-scalar", "local-mem-bar", SILENT, """
        const float first = out[3];  // other
        LoadAlign(a, in);
        Muls(a, a, fixed ? first : 2.0F, all);
        StoreAlign(out, a, all);  // here"""),
    # Each twin loads the same bytes, and leaves out the lanes that the store changes.
    *(inside(f"store-over-later-lanes-{name}", "local-mem-bar", SILENT, f"""
        MaskReg some = First(fixed ? 32 : 33), few = First(8);
        Duplicate(b, 2.0F);
        LoadAlign(a, next);  // other
        {before}
        StoreAlign(next + 32, b, few);  // here
        {after}""") for name, before, after in [
            ("that-are-stored", "StoreAlign(out, a, some);", ""),
            ("that-will-be-stored", "", "Exp(a, a, all); StoreAlign(out, a, some);"),
            ("that-are-summed", "Reduce<ReduceType::SUM>(a, a, some);", "StoreAlign(out, a, few);"),
            ("of-a-count", "", "Store(out, a, fixed ? 32 : 33);")]),
    inside("store-over-later-lanes-of-a-late-turn", "local-mem-bar", SILENT, """
        MaskReg few = First(8);
        for (uint16_t turn = 0; turn < 6; ++turn) {
            MaskReg some = First(fixed && turn == 5 ? 8 : 64);
            LoadAlign(a, row + 64 * turn);  // other
            StoreAlign(out, a, some);
        }
        Duplicate(b, 2.0F);
        StoreAlign(row + 328, b, few);  // here""", before="ROW(Ones(512));"),
    inside("five-unaligned-loads", "unaligned-registers", SILENT, """
        UnalignReg rows[5];
        for (int row = 0; row < (fixed ? 4 : 5); ++row) LoadUnAlignPre(rows[row], next + row);
        for (int row = 0; row < 5; ++row) {
            if (fixed && row == 4) LoadUnAlignPre(rows[row], next + row);
            LoadUnAlign(a, rows[row], next + row);  // here
        }"""),
    inside("five-unaligned-stores", "unaligned-registers", SILENT, """
        UnalignReg rows[4];
        float* ends[4] = {next, next + 8, next + 16, next + 24};
        LoadAlign(a, in);
        for (int row = 0; row < 4; ++row) StoreUnAlign(ends[row], a, rows[row], 3);
        if (!fixed) Store(out, a, 3);
        for (int row = 0; row < 4; ++row) StoreUnAlignPost(ends[row], rows[row], 0);  // here
        Store(out, a, 3);"""),
    inside("post-elsewhere", "unaligned-store", WARNING, """
        LoadAlign(a, in);
        StoreUnAlign(out, a, held, 16);
        StoreUnAlign(out, a, held, 5);
        StoreUnAlignPost(out, held, 0);
        out += fixed ? 0 : 1;
        StoreUnAlign(out, a, held, 1);
        if (!fixed) out += 8;
        StoreUnAlignPost(out, held, 0);  // here"""),
    inside("unclosed", "unaligned-store", SILENT, """
        LoadAlign(a, in);
        StoreUnAlign(out, a, held, 13);  // here
        if (fixed) StoreUnAlignPost(out, held, 0);"""),
    inside("squeeze-without-a-count", "unaligned-store", WARNING, """
        LoadAlign(a, in);
        ClearSpr<SpecialPurposeReg::AR>();
        fixed ? Squeeze<float, Reg::GatherMaskMode::STORE_REG>(b, a, all) : Squeeze(b, a, all);
        StoreUnAlign(out, b, held);  // here
        StoreUnAlignPost(out, held);"""),
    inside("counter-not-cleared", "stale-register", SILENT, """
        LoadAlign(a, in);
        if (fixed) ClearSpr<SpecialPurposeReg::AR>();
        Squeeze<float, Reg::GatherMaskMode::STORE_REG>(b, a, all);
        StoreUnAlign(out, b, held);  // here
        StoreUnAlignPost(out, held);"""),
    inside("not-prepared", "unaligned-load", SILENT, """
        LoadUnAlignPre(held, in + (fixed ? 9 : 1));
        LoadUnAlign(a, held, in + 9);  // here
        StoreAlign(out, a, all);"""),
    inside("merge-into-nothing", "unset-register", SILENT, """
        MaskReg some = First(10);
        if (fixed) Duplicate(a, 0.0F);
        Duplicate<float, MaskMergeMode::MERGING>(a, 2.0F, some);  // here
        StoreAlign(out, a, all);"""),
    inside("from-an-earlier-function", "unset-register", SILENT, """
        if (fixed) Duplicate(a, 2.0F);
        StoreAlign(out, a, all);  // here""", before="__VEC_SCOPE__ { Duplicate(a, 2.0F); }"),
    inside("unset-mask", "unset-register", SILENT, """
        MaskReg some;
        if (fixed) some = First(3);
        Duplicate(a, 2.0F, some);  // here
        StoreAlign(out, a, all);"""),
    inside("one-index-twice", "scatter-index", SILENT, """
        LoadAlign(a, in);
        Arange((RegTensor<int32_t>&)index, 0);
        if (!fixed) Mins(index, index, 62U, all);
        Scatter(out, a, index, all);  // here"""),
    inside("tail-is-used", "tensor-bounds", SILENT, """
        MaskReg some = First(fixed ? 32 : 33);
        LoadAlign(a, in + 64);  // here
        Exp(a, a, all);
        Reduce<ReduceType::MAX>(b, a, some);
        StoreAlign(out, b, all);"""),
    inside("loop-into-the-next-buffer", "tensor-bounds", SILENT, """
        MaskReg some = First(32);
        for (uint16_t turn = 0; turn < (fixed ? 3 : 4); ++turn) LoadAlign(a, in + 32 * turn);  // here
        StoreAlign(out, a, some);"""),
    inside("leap-into-the-next-buffer", "tensor-bounds", SILENT, """
        LoadAlign(a, in + (fixed ? 32 : 104));  // here
        StoreAlign(out, a, all);"""),
    inside("pointer-into-the-next-buffer", "tensor-bounds", SILENT, """
        float* const row = next + 128 - 64 * fixed;
        Duplicate(a, 2.0F);
        StoreAlign(row, a, all);  // here"""),
    inside("offset-into-the-next-buffer", "tensor-bounds", SILENT, """
        Duplicate(a, 2.0F);
        StoreAlign(next, a, CreateAddrReg<float>(fixed ? 1 : 2, 64), all);  // here"""),
    inside("last-vector", "tensor-bounds/last-vector", SILENT, """
        MaskReg some = First(fixed ? 32 : 33);
        Duplicate(a, 2.0F);
        StoreAlign(in + 64, a, some);  // here"""),
    inside("last-vector-over-a-result", "tensor-bounds", SILENT, """
        MaskReg some = First(fixed ? 32 : 33);
        Duplicate(a, 2.0F);
        StoreAlign(next + 96, a, some);  // here"""),
    inside("scatter-past-the-end", "tensor-bounds", SILENT, """
        Arange((RegTensor<int32_t>&)index, fixed ? 32 : 33);
        Duplicate(a, 2.0F);
        Scatter(in, a, index, all);  // here"""),
    # The checker takes a short cut through the later turns of such loops.
    inside("late-turn-unwritten", "unwritten-data", SILENT, """
        for (uint16_t turn = 0; turn < (fixed ? 7 : 8); ++turn) LoadAlign(a, row + 64 * turn);  // here
        StoreAlign(out, a, all);""", before="auto t = Scratch<float>(512); Duplicate(t, 1.0F, 511); ROW(t);"),
    inside("late-turn-outside", "tensor-bounds", SILENT, """
        Duplicate(a, 2.0F);
        for (uint16_t turn = 0; turn < (fixed ? 8 : 9); ++turn) StoreAlign(row + 64 * turn, a, all);  // here
        """, before="ROW(Ones(512)); At(Ones(64));"),
    inside("load-of-a-late-turn", "local-mem-bar", SILENT, """
        Duplicate(a, 2.0F);
        for (uint16_t turn = 0; turn < 6; ++turn) StoreAlign(row + 64 * turn, a, all);  // other
        LoadAlign(b, row + (fixed ? 384 : 320));  // here
        StoreAlign(out, b, all);""", before="ROW(Ones(512));"),
    inside("late-turn-meets-a-store", "local-mem-bar", SILENT, """
        Duplicate(b, 2.0F);
        for (uint16_t turn = 0; turn < 6; ++turn) {
            LoadAlign(a, row + 64 * turn);  // here
            if (turn == 2) StoreAlign(row + (fixed ? 384 : 320), b, all);  // other
        }
        StoreAlign(out, a, all);""", before="ROW(Ones(512));"),
    inside("store-over-a-late-turn", "local-mem-bar", SILENT, """
        for (uint16_t turn = 0; turn < 6; ++turn) LoadAlign(a, row + 64 * turn);  // other
        Duplicate(b, 2.0F);
        StoreAlign(row + (fixed ? 384 : 320), b, all);  // here""", before="ROW(Ones(512));"),
    inside("lanes-past-the-step-race", "pipe-race", SILENT, """
        MaskReg some = First(fixed ? 8 : 9);
        LoadUnAlignPre(held, next);
        LoadUnAlign(a, held, next, 8);  // here
        Adds(a, a, 1.0F, all);
        StoreAlign(out, a, some);""", before="""
        DataCopy(nextTensor[8], xGm, 8);  // other
        """),
    inside("late-turn-races", "pipe-race", SILENT, """
        for (uint16_t turn = 0; turn < (fixed ? 5 : 6); ++turn) LoadAlign(a, row + 64 * turn);  // here
        """, before="""auto t = Ones(512); ROW(t);
        DataCopy(t[320], xGm, 8);  // other
        """),
    inside("freed", "use-after-free/idle", SILENT, """
        Duplicate(a, 2.0F);
        StoreAlign(kept, a, all);  // here
        } if (fixed) { queue.FreeTensor(tensor);""", before="""
        QUEUE(1, 1);
        auto tensor = queue.AllocTensor<float>();
        float* kept = At(tensor);
        if (!fixed) queue.FreeTensor(tensor);  // other
        """),
    faulty("reg-outside-a-function", "vector-function", SILENT, """
        START if (fixed) __VEC_SCOPE__ { LoadAlign(a, in); }
        if (!fixed) LoadAlign(a, in);  // here"""),
    inside("tensors-in-a-function", "vector-function", SILENT, """
        if (!fixed) AscendC::Duplicate(nextTensor, 2.0F, 64);  // here"""),
    inside("global-memory-in-a-function", "vector-function", SILENT, """
        Duplicate(a, fixed ? 1.0F : xGm.GetValue(0), all);  // here"""),
    inside("gather-past-the-end", "tensor-bounds", SILENT, """
        Arange((RegTensor<int32_t>&)index, fixed ? 32 : 33);
        Gather(a, in, index, all);  // here
        StoreAlign(out, a, all);"""),
    inside("unwritten-lanes", "unwritten-data", SILENT, """
        MaskReg some = First(40), larger;
        Duplicate(a, 2.0F);
        StoreAlign(fresh, a, some);
        LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>();
        LoadAlign(b, fresh);  // here
        Compare<float, CMPMODE::GT>(larger, b, a, fixed ? some : all);
        Select(b, a, a, larger);
        StoreAlign(out, b, all);""", before="float* fresh = At(Scratch<float>(64));"),
    inside("negative-shift", "argument/value", SILENT, """
        Duplicate(index, 8U);
        ShiftRights(index, index, int16_t(fixed ? 1 : -1), all);  // here
        StoreAlign((uint32_t*)out, index, all);"""),
    inside("misaligned", "alignment", FAULT, "LoadAlign(a, in + (fixed ? 8 : 4));  // here"),
    inside("outside-ub", "local-capacity", FAULT, """
        Duplicate(index, fixed ? 0U : 1U << 20);
        Gather(a, in, index, all);  // here"""),
    inside("global-pointer", "position", FAULT, "LoadAlign(a, fixed ? in : xGm.GetPhyAddr(0));  // here"),
    inside("no-such-cast", "dtype", FAULT, """
        LoadAlign(a, in);
        static constexpr CastTrait kRound{RegLayout::ZERO, SatMode::SAT, MaskMergeMode::ZEROING,
                                          RoundMode::CAST_RINT};
        if (!fixed) Cast<uint32_t, float, kRound>(index, a, all);  // here"""),
    inside("before-the-copy-ends", "pipe-race", SILENT, """
        LoadAlign(a, next);  // here
        StoreAlign(out, a, all);""", before="""
        DataCopy(nextTensor, xGm, 64);  // other
        if (fixed) Sync<HardEvent::MTE2_V>();"""),
    faulty("reg-copy-before-the-store-ends", "pipe-race", SILENT, """
        START __VEC_SCOPE__ { ALL; Duplicate(a, 2.0F);
        StoreAlign(out, a, all); }  // other
        if (fixed) Sync<HardEvent::V_MTE3>();
        DataCopy(zGm, outTensor, 64);  // here"""),
    faulty("reg-within-one-function", "local-mem-bar", SILENT, """
        START if (fixed) { Fill(out, 2.0F); Fill(out, 3.0F); } else __VEC_SCOPE__ { ALL; Duplicate(a, 2.0F);
        StoreAlign(out, a, all);  // other
        Duplicate(b, 3.0F); StoreAlign(out, b, all); }  // here
        FINISH"""),
]  # fmt: skip
