"""Copies, the cube's instructions and the Matmul object."""

from functools import partial

from support.faulty import FAULT, SILENT, WARNING, faulty

PRELUDE = """
void Drain() { PipeBarrier<PIPE_ALL>(); }
template <typename T = half>
LocalTensor<T> At(TPosition position, uint32_t address = 0, uint32_t count = 512) {
    return {position, address, count};
}
LocalTensor<half> Filled(TPosition position, uint16_t blocks) {
    Fill(At(position), InitConstValueParams<half>(1, blocks, 0, 1));
    Drain();
    return At(position);
}
#define L1 At(TPosition::A1)
#define L0A At(TPosition::A2)
#define L0B At(TPosition::B2)
#define FACTORS auto a = Filled(TPosition::A2, 2), b = Filled(TPosition::B2, 2); \\
    auto c = At<float>(TPosition::CO1); MmadParams p(16, 16, 16, 0, false, true)
#define SUMS FACTORS; Mmad(c, a, b, p); Drain(); FixpipeParamsV220 out(16, 4, 16, 16, false)
#define HALVES(global) Retyped<half>(global)
#define BYTES(tensor) tensor.ReinterpretCast<int8_t>()
LoadData3DParamsV2<half> Image() {
    const uint8_t none[4] = {};
    return {none, 1, 16, 16, 16, 16, 0, 0, 1, 1, 1, 1, 1, 1, false, false, 0};
}
void* const kWorkspace = opsbuild::emu::AllocateGlobal(17 << 20);
GlobalTensor<float> InWorkspace(size_t offset) {
    GlobalTensor<float> tensor;
    tensor.SetGlobalBuffer(static_cast<float*>(kWorkspace) + offset / sizeof(float));
    return tensor;
}
constexpr MatmulConfig Changed(bool MatmulConfig::*field) {
    MatmulConfig config = CFG_NORM;
    config.*field = !(config.*field);
    return config;
}
constexpr MatmulConfig kNoTail = Changed(&MatmulConfig::enableSetTail);
template <const auto& config = CFG_NORM>
using Client = MatmulClient<Matrix, Matrix, Matrix, Matrix, config>;
#define SET(mm) mm.SetTensorA(xGm); mm.SetTensorB(xGm)
#define CLIENT(config) \
    Client<config> mm; TCubeTiling t = Tiling(); REGIST_MATMUL_OBJ(&pipe, kWorkspace, mm, &t)
"""

cube = partial(faulty, cores="__cube__")
mixed = partial(faulty, cores="__mix__(1, 1)")

COPIES = [
    faulty("copy-of-bools", "dtype-undocumented", SILENT, """
        if (FIXED) return DataCopy(Scratch<uint8_t>(32), Retyped<uint8_t>(xGm), 32);
        DataCopy(Scratch<bool>(32), Retyped<bool>(xGm), 32);  // here"""),
    faulty("padded-copy-of-bools", "dtype-undocumented", SILENT, """
        if (FIXED) return DataCopyPad(zGm, Ones(8), Floats(1));
        DataCopyPad(Retyped<bool>(zGm), Ones(8).ReinterpretCast<bool>(), Floats(1));  // here"""),
    faulty("shift-upwards", "overlap", SILENT, """
        auto a = Ones(136);
        DataCopy(a[FIXED ? 0 : 8], a[FIXED ? 8 : 0], 128);  // here"""),
    faulty("shift-upwards-in-a-repeat", "overlap-partial", SILENT, """
        auto a = Ones(64);
        DataCopy(a[FIXED ? 32 : 8], a, 32);  // here"""),
    faulty("open-gaps-in-place", "overlap", SILENT, """
        auto a = Ones(64);
        DataCopy(a, a, DataCopyParams(4, 1, FIXED, !FIXED));  // here"""),
    faulty("copy-into-the-gaps", "overlap", SILENT, """
        auto a = Ones(80);
        DataCopy(a[FIXED ? 8 : 16], a, DataCopyParams(4, 1, 1, 1));  // here"""),
    cube("pad-into-l1", "instruction", FAULT, """
        if (FIXED) return DataCopy(L1, HALVES(xGm), 32);
        DataCopyPad(L1, HALVES(xGm), DataCopyExtParams{1, 40, 0, 0, 0}, {});  // here"""),
    cube("sums-never-assigned", "position", FAULT, """
        FACTORS;
        Mmad(FIXED ? c : LocalTensor<float>(), a, b, p);  // here"""),
    cube("l1-to-l1", "position", FAULT, """
        auto l1 = Filled(TPosition::A1, 2);
        DataCopy(FIXED ? At(TPosition::C2) : l1[64], l1, 32);  // here"""),
    cube("l1-to-ub", "instruction", FAULT, """
        DataCopy(At(FIXED ? TPosition::C2 : TPosition::VECIN), Filled(TPosition::A1, 2), 32);  // here"""),
    mixed("ub-to-l1-with-nobody-listening", "instruction", FAULT, """
        Client<> mm;
        if (FIXED) REGIST_MATMUL_OBJ(&pipe, kWorkspace, mm);
        DataCopy(At<float>(TPosition::TSCM), Ones(8), 8);  // here"""),
    mixed("ub-to-l1-with-gaps", "argument/misread", WARNING, """
        CLIENT(CFG_NORM);
        const Nd2NzParams shape(1, 2, 8, 0, FIXED ? 8 : 16, 2, 1, 0);
        DataCopy(At<float>(TPosition::TSCM), Ones(32), shape);  // here"""),
    cube("quantisers-inside-a-line", "alignment", FAULT, """
        auto table = At<uint64_t>(TPosition::C2PIPE2GM, FIXED ? 128 : 64, 16);
        DataCopy(table, At<uint64_t>(TPosition::A1), 16);  // here"""),
    faulty("pad-with-no-value", "unwritten-data", SILENT, """
        auto a = Scratch<float>(8);
        if (FIXED) SetPadValue(0.0F);
        DataCopyPad(a, xGm, Floats(5), {false, 0, 3, 0});
        Drain();
        DataCopy(zGm, a, 8);  // here"""),
    faulty("pad-int64-with-one", "argument/misread", WARNING, """
        auto from = Retyped<int64_t>(xGm);
        DataCopyPad(Scratch<int64_t>(4), from, Floats(2), {true, 0, 3, !FIXED});  // here"""),
    faulty("slice-with-outer-bursts", "argument/misread", WARNING, """
        const SliceInfo to[] = {{0, 7, 0, 1, 8}, {0, 1, 0, 1, 2}};
        const SliceInfo from[] = {{0, 7, 0, 1, 10}, {0, 1, 0, FIXED ? 1U : 2U, 2}};
        DataCopy(Scratch<float>(16), xGm, to, from, 2);  // here"""),
    faulty("slice-with-a-ragged-end", "argument-undocumented", SILENT, """
        const SliceInfo to[] = {{0, 7, 0, 1, 8}}, from[] = {{0, FIXED ? 7U : 9U, 0, 1, 100}};
        DataCopy(Scratch<float>(16), xGm, to, from, 1);  // here"""),
    cube("nz-of-int64", "dtype", FAULT, """
        if (FIXED) return DataCopy(At<float>(TPosition::A1), xGm, Nd2NzParams(1, 4, 8, 0, 8, 4, 1, 0));
        auto from = Retyped<int64_t>(xGm);
        DataCopy(At<int64_t>(TPosition::A1), from, {1, 4, 4, 0, 4, 4, 1, 0});  // here"""),
    cube("strips-too-close", "overlap/strides", SILENT, """
        DataCopy(L1, HALVES(xGm), Nd2NzParams(1, 4, 32, 0, 32, FIXED ? 1 : 2, 2, 0));  // here"""),
    faulty("two-matrices-into-ub", "argument-unlike-page", WARNING, """
        const Nd2NzParams matrices(FIXED ? 1 : 2, 2, 16, 0, 16, 2, 1, 0);
        DataCopy(Scratch<half>(64), HALVES(xGm), matrices);  // here"""),
    faulty("narrow-last-strip", "argument-undocumented", SILENT, """
        DataCopy(zGm, Ones(64), Nz2NdParamsFull(1, 2, FIXED ? 32 : 28, 1, 2, 32, 1));  // here"""),
    faulty("bytes-out-of-nz", "dtype", FAULT, """
        const Nz2NdParamsFull shape(1, 2, 16, 1, 2, 16, 1);
        if (FIXED) return DataCopy(zGm, Ones(32), shape);
        DataCopy(Retyped<int8_t>(zGm), BYTES(Ones(32)), shape);  // here"""),
]  # fmt: skip

LOADS = [
    cube("fill-too-often", "argument/misread", WARNING, """
        Fill(L1, InitConstValueParams<half>(FIXED ? 1 : 32768, 0, 0, 1));  // here"""),
    cube("load-downwards", "argument-unlike-page", WARNING, """
        const LoadData2DParams two(0, 2, 1, 0, 0, false, !FIXED);
        LoadData(L0A, At(TPosition::A1, 0, 768)[256], two);  // here"""),
    cube("squares-on-each-other", "overlap/strides", SILENT, """
        const LoadData2dTransposeParams squares(0, 2, 1, FIXED, 0);
        const auto l1 = At<int8_t>(TPosition::A1, 0, 2048), l0 = At<int8_t>(TPosition::B2, 0, 2048);
        LoadDataWithTranspose(l0, l1, squares);  // here"""),
    cube("fractal-past-a-lone-tensor", "tensor-bounds-idle", SILENT, """
        auto a = At(TPosition::A2, 0, FIXED ? 512 : 384), next = At(TPosition::A2, 1024);
        LoadData(a, L1, LoadData2DParams(0, 2, 1, 0, 0, false, 0));  // here"""),
    cube("fractal-in-the-next-tensor", "tensor-bounds", SILENT, """
        auto a = At(TPosition::A2, 0, 256), next = At(TPosition::A2, 512);
        LoadData(a, L1, LoadData2DParams(0, FIXED ? 1 : 2, 1, 0, 0, false, 0));  // here"""),
    cube("image-inside-a-block", "argument/misread", WARNING, """
        auto image = Image();
        image.kStartPt = FIXED ? 0 : 8;
        LoadData(L0A, L1, image);  // here"""),
    cube("three-channels", "argument", FAULT, """
        auto image = Image();
        image.channelSize = FIXED ? 16 : 3;
        LoadData(L0A, L1, image);  // here"""),
    cube("small-boundary", "argument/misread", WARNING, """
        SetLoadDataBoundary(FIXED ? 1024 : 512);
        LoadData(L0A, L1, Image());  // here"""),
]  # fmt: skip

PRODUCTS = [
    cube("unsigned-factors", "dtype", FAULT, """
        FACTORS;
        auto sums = c.ReinterpretCast<int32_t>();
        if (FIXED) return Mmad(sums, BYTES(a), BYTES(b), p);
        Mmad(sums, a.ReinterpretCast<uint8_t>(), BYTES(b), p);  // here"""),
    cube("sums-inside-a-fractal", "alignment", FAULT, """
        FACTORS;
        Mmad(c[FIXED ? 256 : 128], a, b, p);  // here"""),
    cube("small-products", "mmad-barrier", SILENT, """
        FACTORS;
        Mmad(c, a, b, p);  // other
        if (FIXED) PipeBarrier<PIPE_M>();
        p.cmatrixInitVal = false;
        Mmad(c, a, b, p);  // here"""),
    cube("deep-products", "mmad-barrier-deep", SILENT, """
        auto a = At(TPosition::A2, 0, 2560), b = At(TPosition::B2, 0, 2560);
        auto c = At<float>(TPosition::CO1);
        Mmad(c, a, b, MmadParams(16, 16, 160, 0, false, true));  // other
        if (FIXED) PipeBarrier<PIPE_M>();
        Mmad(c, a, b, MmadParams(16, 16, 160, 0, false, false));  // here"""),
    cube("small-products-with-two-buffers", "mmad-barrier", SILENT, """
        FACTORS;
        SetFlag<HardEvent::M_MTE1>(4);
        Mmad(c, a, b, p);  // other
        SetFlag<HardEvent::M_MTE1>(3);
        WaitFlag<HardEvent::M_MTE1>(FIXED ? 3 : 4);
        Sync<HardEvent::MTE1_M>();
        p.cmatrixInitVal = false;
        Mmad(c, a, b, p);  // here
        WaitFlag<HardEvent::M_MTE1>(FIXED ? 4 : 3);"""),
    cube("sums-never-handed-over", "unit-flag", WARNING, """
        FACTORS;
        p.unitFlag = FIXED ? 3 : 2;
        Mmad(c, a, b, p);
        Fixpipe(zGm, c, {16, 4, 16, 16, false, NoQuant, 0, 1, 0, 0, 3});  // here"""),
    cube("sums-never-taken", "unit-flag", WARNING, """
        FACTORS;
        p.unitFlag = 3;
        Mmad(c, a, b, p);
        Fixpipe(zGm, c, {16, 4, 16, 16, false, NoQuant, 0, 1, 0, 0, 2});
        if (FIXED) SetFixPipeConfig(c.ReinterpretCast<uint64_t>(), true);
        Mmad(c, a, b, p);  // here"""),
    cube("rows-on-each-other", "overlap/strides", SILENT, """
        SUMS;
        out.dstStride = FIXED ? 16 : 12;
        Fixpipe(zGm, c, out);  // here"""),
    cube("part-of-a-strip", "argument/misread", WARNING, """
        SUMS;
        out.nSize = FIXED ? 16 : 12;
        Fixpipe<float, float, CFG_NZ>(zGm, c, out);  // here"""),
    cube("floats-into-l1", "dtype", FAULT, """
        SUMS;
        if (FIXED) return Fixpipe<half, float, CFG_NZ>(L1, c, {16, 4, 16, 16, false, F322F16});
        Fixpipe<float, float, CFG_NZ>(At<float>(TPosition::A1), c, out);  // here"""),
    cube("quantisers-with-no-mode", "argument", FAULT, """
        SUMS;
        FIXED ? Fixpipe(zGm, c, out) : Fixpipe(zGm, c, At<uint64_t>(TPosition::A1), out);  // here"""),
    cube("infinite-scale", "argument/misread", WARNING, """
        SUMS;
        out.quantPre = QF322B8_PRE, out.deqScalar = FIXED ? 0x3f800000 : 0x7f800000;
        Fixpipe(Retyped<int8_t>(zGm), c, out);  // here"""),
]  # fmt: skip

# Each twin still multiplies unwritten padding, and leaves it behind.
UNWRITTEN = [
    cube("unwritten-row-of-a", "unwritten-data", SILENT, """
        FACTORS;
        LoadData(a, Filled(TPosition::A1, 3), LoadData2DParams(0, 1, 1, 0, 0, false, 0));  // here
        Drain(); Mmad(c, a, b, p); Drain();
        Fixpipe(zGm, c, FixpipeParamsV220(16, FIXED ? 3 : 4, 16, 16, false));"""),
    cube("unwritten-depth-of-b", "unwritten-data", SILENT, """
        FACTORS;
        LoadData(b, Filled(TPosition::A1, 3), LoadData2DParams(0, 1, 1, 0, 0, true, 0));  // here
        p.k = FIXED ? 3 : 4;
        Drain(); Mmad(c, a, b, p); Drain();
        Fixpipe(zGm, c, FixpipeParamsV220(16, 4, 16, 16, false));"""),
    cube("unwritten-column-accumulated", "unwritten-data", SILENT, """
        FACTORS;
        LoadData(b[256], Filled(TPosition::A1, 3), LoadData2DParams(0, 1, 1, 0, 0, false, 0));  // here
        Drain(); Mmad(c, a, b[256], p); Drain();
        p.cmatrixInitVal = false;
        Mmad(c, a, b, p); Drain();
        Fixpipe(HALVES(zGm), c, FixpipeParamsV220(FIXED ? 3 : 4, 8, 16, 16, false, F322F16));"""),
    cube("unwritten-row-of-an-image", "unwritten-data", SILENT, """
        FACTORS;
        LoadData(b, Filled(TPosition::A1, 3), Image());  // here
        p.k = FIXED ? 3 : 4;
        Drain(); Mmad(c, a, b, p); Drain();
        Fixpipe<float, float, CFG_NZ>(zGm, c, FixpipeParamsV220(16, 4, 16, 16, false));"""),
    cube("unwritten-integers-times-zero", "unwritten-data", SILENT, """
        Fill(L0B, InitConstValueParams<half>(1, 1, 0, FIXED ? 0 : 1));
        auto c = At<int32_t>(TPosition::CO1);
        Drain(); Mmad(c, BYTES(L0A), BYTES(L0B), MmadParams(16, 16, 32, 0, false, true));  // here
        Drain(); Fixpipe(Retyped<int32_t>(zGm), c, FixpipeParamsV220(16, 4, 16, 16, false));"""),
    cube("unwritten-bias", "unwritten-data", SILENT, """
        FACTORS;
        auto bias = At<float>(TPosition::C2, 0, 16);
        DataCopy(bias, Filled(TPosition::A1, 1).ReinterpretCast<float>(), 16);  // here
        p.cmatrixInitVal = false;
        Drain(); Mmad(c, a, b, bias, p); Drain();
        Fixpipe(zGm, c, FixpipeParamsV220(FIXED ? 8 : 9, 4, 16, 16, false));"""),
    cube("unwritten-second-strip", "unwritten-data", SILENT, """
        SUMS;
        Fixpipe(zGm, c, FixpipeParamsV220(FIXED ? 16 : 17, 2, 16, 32, false));  // here"""),
    mixed("unwritten-through-matmul", "unwritten-data", SILENT, """
        CLIENT(CFG_NORM);
        auto a = Scratch<float>(64), c = Scratch<float>(64);
        Duplicate(a, 1.0F, 60);
        mm.SetTensorA(a);  // here
        mm.SetTensorB(xGm);
        mm.IterateAll(c);
        DataCopy(zGm, c, FIXED ? 56 : 64);"""),
    mixed("unwritten-through-l1", "unwritten-data", SILENT, """
        MatmulClient<Matrix, MatmulType<TPosition::TSCM, CubeFormat::NZ, float>, Matrix> mm;
        TCubeTiling t = Tiling();
        REGIST_MATMUL_OBJ(&pipe, kWorkspace, mm, &t);
        auto source = Scratch<float>(64), b = At<float>(TPosition::TSCM);
        Duplicate(source, 1.0F, FIXED ? 64 : 63);
        Drain(); DataCopy(b, source, Nd2NzParams(1, 8, 8, 0, 8, 16, 1, 0));  // here
        mm.SetTensorA(xGm); mm.SetTensorB(b); mm.IterateAll(zGm);"""),
]  # fmt: skip


def tiled(name, rule, unchecked, change, config="CFG_NORM"):
    return cube(name, rule, unchecked, f"""
        MatmulImpl<Matrix, Matrix, Matrix, Matrix, {config}> mm;
        TCubeTiling t = Tiling();
        if (!FIXED) {change};
        mm.Init(&t, &pipe); SET(mm);
        mm.IterateAll(zGm);  // here""")  # fmt: skip


MATMUL = [
    tiled("no-depth", "matmul/tiling", WARNING, "t.depthA1 = 0"),
    tiled("base-inside-a-fractal", "matmul/tiling", WARNING, "t.baseM = 4"),
    tiled("depth-unlike-steps", "matmul/tiling", WARNING, "t.depthB1 = 3", "CFG_MDL"),
    tiled("two-sums", "local-capacity/buffers", WARNING, "t.baseM = t.baseN = 144, t.dbL0C = 2"),
    tiled("deeper-than-l1", "local-capacity/buffers", WARNING, "t.depthA1 = 512"),
    cube("bias-of-integers", "dtype", FAULT, """
        MatmulImpl<Matrix, Matrix, Matrix, MatmulType<TPosition::GM, CubeFormat::ND, int32_t>> mm;
        TCubeTiling t = Tiling();
        mm.Init(&t, &pipe); SET(mm);
        if (!FIXED) mm.SetBias(Retyped<int32_t>(xGm));
        mm.IterateAll(zGm);  // here"""),
    cube("partial-sum-of-nothing", "matmul/combination", WARNING, """
        Product mm;
        TCubeTiling t = Tiling();
        mm.Init(&t, &pipe); SET(mm);
        mm.Iterate(!FIXED);  // here"""),
    cube("other-object-not-ended", "argument-undocumented", SILENT, """
        Product first, second;
        TCubeTiling t = Tiling();
        first.Init(&t, &pipe); SET(first); first.IterateAll(zGm);
        if (FIXED) first.End();
        second.Init(&t, &pipe); SET(second); second.IterateAll(zGm);  // here"""),
    mixed("no-system-workspace", "matmul/workspace", WARNING, """
        Client<> mm;
        REGIST_MATMUL_OBJ(&pipe, FIXED ? kWorkspace : spaceGm.GetPhyAddr(), mm);  // here"""),
    mixed("reuse-before-the-next-message", "pipe-race", SILENT, """
        CLIENT(CFG_NORM);
        auto a = Ones(8);
        DataCopy(zGm, a, 8);  // other
        mm.SetOrgShape(8, 8, 8);
        if (FIXED) mm.SetHF32(false);
        Abs(a, a, 8);  // here"""),
    mixed("write-over-the-messages", "system-workspace", SILENT, """
        CLIENT(CFG_NORM); SET(mm);
        mm.IterateAll(FIXED ? zGm : InWorkspace(0));  // here"""),
    mixed("write-over-staged-operands", "system-workspace", SILENT, """
        CLIENT(CFG_NORM);
        const auto ones = Ones(8);
        DataCopy(At<float>(TPosition::TSCM), ones, 8);
        DataCopy(InWorkspace(FIXED ? 16 << 20 : 900 << 10), ones, 8);  // here"""),
    mixed("write-at-the-system-workspaces-end", "system-workspace-idle", SILENT, """
        CLIENT(CFG_NORM);
        DataCopy(InWorkspace((16 << 20) - (FIXED ? 0 : 32)), Ones(8), 8);  // here"""),
    mixed("shape-after-operands", "matmul/order", WARNING, """
        CLIENT(CFG_NORM);
        if (!FIXED) { SET(mm); }
        mm.SetOrgShape(8, 8, 8);
        if (FIXED) { SET(mm); }
        mm.IterateAll(zGm);  // here"""),
    mixed("hf32-after-a-tail", "matmul/order", WARNING, """
        CLIENT(CFG_NORM);
        mm.SetTail(7); mm.SetHF32(false);
        if (FIXED) mm.SetTail(7);
        SET(mm); mm.IterateAll(zGm);  // here"""),
    cube("shape-after-operands-on-the-cube", "argument-undocumented", SILENT, """
        Product mm;
        TCubeTiling t = Tiling();
        mm.Init(&t, &pipe); SET(mm);
        if (FIXED) mm.IterateAll(zGm);
        mm.SetOrgShape(8, 8, 8);  // here"""),
    cube("undeclared-transpose-of-halves", "argument-undocumented", SILENT, """
        using Halves = MatmulType<TPosition::GM, CubeFormat::ND, half>;
        MatmulImpl<Halves, Halves, Matrix, Matrix> mm;
        TCubeTiling t = Tiling();
        mm.Init(&t, &pipe); mm.SetTensorA(HALVES(xGm)); mm.SetTensorB(HALVES(xGm), !FIXED);
        mm.IterateAll(zGm);  // here"""),
    cube("part-of-a-fractal", "argument-undocumented", SILENT, """
        MatmulImpl<Matrix, MatmulType<TPosition::GM, CubeFormat::NZ, float>, Matrix, Matrix> mm;
        TCubeTiling t = Tiling();
        if (!FIXED) t.N = t.singleCoreN = 7;
        mm.Init(&t, &pipe); SET(mm);
        mm.IterateAll(zGm);  // here"""),
    mixed("never-registered", "matmul", FAULT, """
        Client<> mm;
        TCubeTiling t = Tiling();
        if (FIXED) REGIST_MATMUL_OBJ(&pipe, kWorkspace, mm);
        if ASCEND_IS_AIC return;
        mm.Init(&t); SET(mm);
        mm.IterateAll(zGm);  // here"""),
    mixed("wait-for-no-notice", "matmul", FAULT, """
        CLIENT(CFG_NORM); SET(mm);
        mm.IterateAll<false>(zGm, 0, false, FIXED);
        mm.WaitIterateAll();  // here"""),
    mixed("tail-switched-off", "matmul/undeclared", SILENT, """
        CLIENT(kNoTail); SET(mm);
        mm.SetTail(FIXED ? 8 : 7);
        mm.IterateAll(zGm);  // here"""),
]  # fmt: skip

FAULTY = [*COPIES, *LOADS, *PRODUCTS, *UNWRITTEN, *MATMUL]
