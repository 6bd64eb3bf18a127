"""What dav-3510's cube adds, and what it has lost."""

from functools import partial

from support.faulty import FAULT, SILENT, WARNING, faulty

FLAGS = ("--npu-arch=dav-3510", "-DENABLE_CV_COMM_VIA_SSBUF=true")
PRELUDE = """
void Drain() { PipeBarrier<PIPE_ALL>(); }
template <typename T = half>
LocalTensor<T> At(TPosition position, uint32_t address = 0, uint32_t count = 2048) {
    return {position, address, count};
}
LocalTensor<half> FilledL1() {
    Fill(At(TPosition::A1), InitConstValueParams<half>(1, 128, 0, 1));
    Drain();
    return At(TPosition::A1);
}
template <typename T = half>
LocalTensor<T> Filled(TPosition position) {
    LoadData(At(position), FilledL1(), LoadData2DParamsV2(0, 0, 8, 1, 0, 0, false, 0));
    Drain();
    return At(position).ReinterpretCast<T>();
}
using Fp8 = fp8_e4m3fn_t;
LocalTensor<Fp8> Scaled(TPosition position, uint32_t address = 0) {
    const auto l1 = FilledL1();
    LoadData(At<Fp8>(position, address), l1.ReinterpretCast<Fp8>(), l1.ReinterpretCast<fp8_e8m0_t>(),
             {0, 0, 1, 2, 1, 1, false, 0}, {0, 0, 1, 1, 1, 1});
    Drain();
    return At<Fp8>(position, address);
}
constexpr FixpipeConfig kToUb{CO2Layout::ROW_MAJOR, true};
#define L0C At<float>(TPosition::CO1)
#define UB At<float>(TPosition::VECIN)
#define PRODUCT MmadParams(16, 16, 64, 0, false, true)
#define SUMS Mmad(L0C, Filled(TPosition::A2), Filled(TPosition::B2), PRODUCT); Drain(); \\
    FixpipeParamsArch3510<> out(16, 4, 16, 16)
#define TO_UB Fixpipe<float, float, kToUb>(UB, L0C, out)
#define HALVES Retyped<half>(xGm)
"""

cube = partial(faulty, cores="__cube__")
mixed = partial(faulty, cores="__mix__(1, 2)")

LOST = [
    cube("l1-to-gm", "instruction", FAULT, """
        if (!FIXED) DataCopy(HALVES, FilledL1(), 16);  // here"""),
    cube("gm-to-l0", "instruction", FAULT, """
        const auto to = At(FIXED ? TPosition::A1 : TPosition::A2);
        LoadData(to, Retyped<half>(spaceGm), LoadData2DParams(0, 1, 1, 0, 0, 0, 0));  // here"""),
    cube("product-of-int4", "dtype", FAULT, """
        auto a = Filled<int4b_t>(TPosition::A2), b = Filled<int4b_t>(TPosition::B2);
        if (!FIXED) Mmad(At<int32_t>(TPosition::CO1), a, b, PRODUCT);  // here"""),
    cube("load-boundary", "instruction", FAULT, """
        if (!FIXED) SetLoadDataBoundary(1024);  // here"""),
    cube("plain-copy-from-l1-to-ub", "instruction", FAULT, """
        if (!FIXED) DataCopy(At(TPosition::VECIN), FilledL1(), 16);  // here"""),
]  # fmt: skip

SCALES = [
    cube("part-of-a-scaled-depth", "argument/misread", WARNING, """
        auto a = Scaled(TPosition::A2), b = Scaled(TPosition::B2);
        MmadMx(L0C, a, b, MmadParams(16, 16, FIXED ? 64 : 32, 0, false, true));  // here"""),
    cube("scaled-factor-between-scales", "argument/misread", WARNING, """
        auto a = Scaled(TPosition::A2, FIXED ? 1024 : 512), b = Scaled(TPosition::B2);
        MmadMx(L0C, a, b, PRODUCT);  // here"""),
    cube("scales-never-loaded", "unwritten-data", SILENT, """
        auto a = Scaled(TPosition::A2), b = FIXED ? Scaled(TPosition::B2) : Filled<Fp8>(TPosition::B2);
        MmadMx(L0C, a, b, PRODUCT);  // here
        Drain(); Fixpipe(zGm, L0C, FixpipeParamsArch3510<>(16, 4, 16, 16));"""),
    cube("scales-still-loading", "pipe-race", SILENT, """
        auto a = Scaled(TPosition::A2), b = Scaled(TPosition::B2);
        LoadData(a, At<Fp8>(TPosition::A1), At<fp8_e8m0_t>(TPosition::A1), {}, {0, 0, 1, 1, 1, 1});  // other
        if (FIXED) Sync<HardEvent::MTE1_M>();
        MmadMx(L0C, a, b, PRODUCT);  // here"""),
    cube("windows-with-no-stride", "overlap/strides", SILENT, """
        const uint8_t none[4] = {};
        const LoadData3DParamsV2<half> all(none, 1, 16, 32, 32, 16, 0, 0, 1, 1, 1, 1, 1, 1, false, false, 0);
        if (FIXED) SetLoadDataRepeatWithStride({0, 1, 0, 1});
        LoadDataWithStride(At(TPosition::A2), FilledL1(), all);  // here"""),
]  # fmt: skip

TO_UB = [
    faulty("second-vector-core", "no-such-vector-core", FAULT, """
        SUMS; out.subBlockId = !FIXED;
        TO_UB;  // here""", cores="__mix__(1, 1)"),
    mixed("ub-with-a-config-for-l1", "position", FAULT, """
        SUMS;
        FIXED ? TO_UB : Fixpipe(UB, L0C, out);  // here"""),
    mixed("halves-with-relu", "argument/misread", WARNING, """
        SUMS; out.dualDstCtl = 1; out.reluEn = !FIXED;
        TO_UB;  // here"""),
    cube("columns-with-no-row-step", "argument/misread", WARNING, """
        SUMS; FixpipeParamsArch3510<CO2Layout::COLUMN_MAJOR> columns(16, 4, 16, 4);
        columns.params.srcNzC0Stride = FIXED;
        Fixpipe<float, float, CFG_COLUMN_MAJOR>(zGm, L0C, columns);  // here"""),
    mixed("wrong-pipe-waits", "core-race", SILENT, """
        SUMS;
        TO_UB;  // other
        CrossCoreSetFlag<4, PIPE_FIX>(0);
        if (g_coreType == AIC || GetSubBlockIdx() == 1) return;
        FIXED ? CrossCoreWaitFlag<4, PIPE_MTE3>(0) : CrossCoreWaitFlag<4, PIPE_V>(0);
        DataCopy(zGm, UB, 64);  // here"""),
    mixed("sums-in-the-other-ub", "unwritten-data", SILENT, """
        SUMS; out.subBlockId = FIXED; TO_UB;
        CrossCoreSetFlag<4, PIPE_FIX>(16);
        if (g_coreType == AIC || GetSubBlockIdx() == 0) return;
        CrossCoreWaitFlag<4, PIPE_MTE3>(0);
        DataCopy(zGm, UB, 64);  // here"""),
    mixed("second-cores-flag-left-set", "flag-unpaired", SILENT, """
        if ASCEND_IS_AIV CrossCoreSetFlag<4, PIPE_V>(1);  // here
        CrossCoreWaitFlag<4, PIPE_FIX>(1);
        if (FIXED) CrossCoreWaitFlag<4, PIPE_FIX>(17);"""),
    mixed("rows-apart-in-ub", "argument/misread", WARNING, """
        if ASCEND_IS_AIC return;
        auto rows = Ones(64);
        const Nd2NzParams shape(1, 2, 8, 0, FIXED ? 8 : 16, 2, 1, 0);
        if (GetSubBlockIdx() == 0) DataCopy(At<float>(TPosition::A1), rows, shape);  // here"""),
]  # fmt: skip

PATHS = [
    mixed("ssbuffer-under-matmul", "system-workspace", SILENT, """
        MatmulClient<Matrix, Matrix, Matrix, Matrix> mm; TCubeTiling t = Tiling();
        if (!FIXED) REGIST_MATMUL_OBJ(&pipe, nullptr, mm, &t);
        if ASCEND_IS_AIV static_cast<__ssbuf__ int*>(GetSsbufBaseAddr())[GetSubBlockIdx()] = 1;  // here"""),
    faulty("ub-to-l1-in-an-operator-of-one-to-one", "instruction", FAULT, """
        // As an operator's entry does.
        if (!FIXED) opsbuild::emu::NoteOperatorKernel();
        if ASCEND_IS_AIV DataCopy(At<float>(TPosition::A1), Ones(8), 8);  // here""", cores="__mix__(1, 1)"),
    mixed("init-that-is-switched-off", "argument/value", SILENT, """
        static constexpr MatmulConfig config = [] { auto c = CFG_NORM; return c.enableInit = false, c; }();
        MatmulClient<Matrix, Matrix, Matrix, Matrix, config> mm; TCubeTiling t = Tiling();
        REGIST_MATMUL_OBJ(&pipe, nullptr, mm, &t);
        if (!FIXED) mm.Init(&t);  // here"""),
]  # fmt: skip

FAULTY = [*LOST, *SCALES, *TO_UB, *PATHS]
