"""dav-3510's mutexes, loop mode, copies of several axes and new vector instructions."""

from support.faulty import FAULT, SILENT, WARNING, faulty

FLAGS = ("--npu-arch=dav-3510",)
PRELUDE = r"""
constexpr DataCopyMVType kIn = DataCopyMVType::OUT_TO_UB;
template <pipe_t pipe>
void Pass(MutexID id) {
    Mutex::Lock<pipe>(id);
    Mutex::Unlock<pipe>(id);
}
void Tell(int id) { CrossCoreSetFlag<4, PIPE_S>(id); }
void Hear(int id) { CrossCoreWaitFlag<4, PIPE_S>(id); }
#define SHARED auto* shared = static_cast<volatile __ssbuf__ uint32_t*>(GetSsbufBaseAddr());
// The first word starts as 0 for the cube core and the first vector core.
#define CLEARED SHARED if (GetSubBlockIdx() == 1) return; \
    if ASCEND_IS_AIC { shared[0] = 0; Tell(1); } else Hear(1);
#define KEEP(value) WriteGmByPassDCache((uint32_t*)spaceGm.GetPhyAddr(), uint32_t{value})
"""
PAIR = {"cores": "__mix__(1, 2)"}
FAULTY = [
    faulty("locked-twice", "mutex-unpaired", SILENT, """
        Mutex::Lock<PIPE_MTE2>(0);  // other
        if (FIXED) Mutex::Unlock<PIPE_MTE2>(0);
        Mutex::Lock<PIPE_V>(0);  // here
        Mutex::Unlock<PIPE_V>(0);"""),
    faulty("unlocked-by-another-pipe", "mutex-unpaired", SILENT, """
        Mutex::Lock<PIPE_MTE2>(0);
        FIXED ? Mutex::Unlock<PIPE_MTE2>(0) : Mutex::Unlock<PIPE_V>(0);  // here"""),
    faulty("left-locked", "mutex-unpaired", SILENT, """
        Mutex::Lock<PIPE_V>(3);  // here
        if (FIXED) Mutex::Unlock<PIPE_V>(3);"""),
    faulty("placed-too-long", "local-capacity/placed", SILENT, """
        LocalTensor<float> a(TPosition::VECIN, 200 << 10, FIXED ? 8 << 10 : 32 << 10);  // here
        a.SetBufferLen(8 << 10);
        Duplicate(a, 0.0F, 8 << 10);"""),
    faulty("no-such-mutex", "mutex-id", FAULT, """
        FIXED ? void() : Mutex::Lock<PIPE_V>(32);  // here"""),
    faulty("mutexes-run-out", "mutex-id", FAULT, """
        for (int i = 0; i < 29 - FIXED; ++i) AllocMutexID();  // here"""),
    faulty("mutex-of-a-queue", "mutex-id/reserved", SILENT, """
        QUEUE(1, 2);
        const MutexID id = FIXED ? AllocMutexID() : 1;
        Mutex::Lock<PIPE_V>(id);  // here
        Mutex::Unlock<PIPE_V>(id);"""),
    faulty("mutex-released-twice", "mutex-id/reserved", SILENT, """
        const MutexID id = AllocMutexID();
        if (!FIXED) ReleaseMutexID(id);
        ReleaseMutexID(id);  // here"""),
    faulty("different-mutexes", "pipe-race", SILENT, """
        auto a = Scratch<float>(8);
        DataCopy(a, xGm, 8);  // other
        Pass<PIPE_MTE2>(0);
        Pass<PIPE_MTE3>(FIXED ? 0 : 1);
        DataCopy(zGm, a, 8);  // here"""),
    faulty("mutex-within-a-pipe", "pipe-race", SILENT, """
        auto a = Scratch<float>(8);
        DataCopy(a, xGm, 8);  // other
        Pass<PIPE_MTE2>(0);
        FIXED ? PipeBarrier<PIPE_MTE2>() : Pass<PIPE_MTE2>(0);
        DataCopy(a, xGm[8], 8);  // here"""),
    faulty("loops-overlap", "copy-overlap", SILENT, """
        auto a = Scratch<float>(64);
        SetLoopModePara({2, 1, 64, FIXED ? 64U : 32U, 0, 0}, kIn);
        DataCopy(a, xGm, 16);  // here
        ResetLoopModePara(kIn);"""),
    faulty("loop-stride-in-elements", "copy-range", FAULT, """
        SetLoopModePara({2, 1, 32, FIXED ? 32U : 8U, 0, 0}, kIn);  // here
        ResetLoopModePara(kIn);"""),
    faulty("layout-in-loop-mode", "unsupported", FAULT, """
        auto a = Ones(256);
        if (!FIXED) SetLoopModePara({2, 1, 32, 32, 0, 0}, kIn);
        DataCopy(a, xGm, Nd2NzParams{1, 2, 16, 0, 16, 2, 1, 0});  // here"""),
    faulty("loop-mode-left-on", "mode-left-on", SILENT, """
        SetLoopModePara({2, 1, 32, 32, 0, 0}, kIn);  // here
        if (FIXED) ResetLoopModePara(kIn);"""),
    faulty("axes-overlap", "copy-overlap", SILENT, """
        const NdDmaParams<float, 2> params{{{1, 10}, {1, FIXED ? 6U : 4U}, {4, 3}, {2, 0}, {0, 0}}, 0};
        DataCopy(Scratch<float>(64), xGm, params);  // here"""),
    faulty("axes-past-the-source", "gm-bounds", WARNING, """
        const NdDmaParams<float, 1> params{{{FIXED ? 33U : 40U}, {1}, {4}}, 0};
        DataCopy(Scratch<float>(8), xGm, params);  // here"""),
    faulty("stale-axes", "nddma-cache", SILENT, """
        auto a = Ones(8), b = Ones(8);
        const NdDmaParams<float, 1> params{{{1}, {1}, {8}}, 0};
        DataCopy(a, zGm, params);
        PipeBarrier<PIPE_ALL>();
        DataCopy(zGm, b, 8);
        PipeBarrier<PIPE_ALL>();
        if (FIXED) NdDmaDci();
        DataCopy(a, zGm, params);  // here"""),
    faulty("interleaving-in-place", "overlap", SILENT, """
        auto a = Ones(64), b = Ones(64), c = Ones(64), d = Ones(64);
        Interleave(FIXED ? d : a, c, a, b, 64);  // here"""),
    faulty("interleaving-an-odd-count", "argument", FAULT, """
        DeInterleave(Ones(64), Ones(64), Ones(64), FIXED ? 62 : 63);  // here"""),
    faulty("scalar-in-the-destination", "argument-undocumented", SILENT, """
        auto a = Ones(64), b = Ones(64);
        Subs(a, b, FIXED ? b[1] : a[1], 64);  // here"""),
    faulty("negative-shifts", "argument/value", SILENT, """
        auto a = Ones(8).ReinterpretCast<int32_t>(), n = Scratch<int32_t>(8);
        Duplicate(n, FIXED ? 1 : -1, 8);
        ShiftLeft(a, a, n, 8);  // here"""),
    faulty("barrier-on-the-wrong-pipe", "core-race", SILENT, """
        static constexpr SyncAllConfig stores{PIPE_MTE3, PIPE_MTE2}, loads{PIPE_MTE2, PIPE_MTE2};
        auto a = Ones(8), b = Ones(8);
        if (GetBlockIdx() == 0) DataCopy(zGm, a, 8);  // other
        FIXED ? SyncAll<true, stores>() : SyncAll<true, loads>();
        if (GetBlockIdx() == 1) DataCopy(b, zGm, 8);  // here""", blocks=2),
    faulty("unwritten-scalar", "unwritten-data", SILENT, """
        auto a = Ones(8), b = Ones(8), scalars = Scratch<float>(8);
        Subs(b, a, FIXED ? a[1] : scalars[1], 8);  // here
        PipeBarrier<PIPE_ALL>();
        DataCopy(zGm, b, 8);"""),
    faulty("past-the-ssbuffer", "local-capacity", FAULT, """
        SHARED if ASCEND_IS_AIC shared[FIXED ? 767 : 768] = 1;  // here""", **PAIR),
    faulty("ssbuffer-by-bytes", "alignment/word", SILENT, """
        SHARED if (FIXED) shared[1] = 1;
        else reinterpret_cast<volatile __ssbuf__ uint8_t*>(shared)[5] = 1;  // here"""),
    faulty("ssbuffer-never-written", "unwritten-data", SILENT, """
        SHARED if (FIXED) shared[3] = 1;
        KEEP(shared[3]);  // here"""),
    faulty("ssbuffer-with-no-flag", "core-race", SILENT, """
        CLEARED if ASCEND_IS_AIC {
            shared[0] = 5;  // other
            if (FIXED) Tell(2);
            return;
        }
        if (FIXED) Hear(2);
        KEEP(shared[0]);  // here""", **PAIR),
    faulty("ssbuffer-from-both-vector-cores", "core-race", SILENT, """
        SHARED if ASCEND_IS_AIC return;
        if (GetSubBlockIdx() == 0) shared[0] = 1;  // other
        else shared[FIXED] = 2;  // here""", **PAIR),
    faulty("ssbuffer-message-after-its-flag", "core-race", SILENT, """
        CLEARED if ASCEND_IS_AIC {
            if (!FIXED) shared[0] = 1;
            shared[1] = 7;  // other
            if (FIXED) shared[0] = 1;
            return;
        }
        while (shared[0] == 0) {}
        KEEP(shared[1]);  // here""", **PAIR),
]  # fmt: skip
