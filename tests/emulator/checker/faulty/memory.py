"""Accesses outside memory, and races."""

from support.faulty import FAULT, SILENT, WARNING, faulty

PRELUDE = """
void* const kFresh = [] {
    void* memory = nullptr;
    aclrtSetDevice(0);
    aclrtMalloc(&memory, 64, ACL_MEM_MALLOC_HUGE_FIRST);
    return memory;
}();
"""

MEMORY = [
    faulty("write-past-gm", "gm-bounds", WARNING, """
        auto a = Ones(120);
        DataCopyPad(zGm, a, Floats(FIXED ? 100 : 113));  // here"""),
    faulty("write-in-padding", "gm-bounds/padding", WARNING, """
        auto a = Ones(112);
        DataCopyPad(zGm, a, Floats(FIXED ? 100 : 112));  // here"""),
    faulty("read-in-padding", "gm-bounds/padding", WARNING, """
        DataCopy(Scratch<float>(112), xGm, FIXED ? 104 : 112);  // here"""),
    faulty("pointer-writes-past-gm", "gm-bounds", WARNING, """
        float* z = zGm.GetPhyAddr();
        for (int index = 0; index < (FIXED ? 100 : 2000); ++index) z[index] = 1;  // here"""),
    faulty("pointer-reads-past-gm", "gm-bounds", WARNING, """
        const float first = xGm.GetPhyAddr()[0];
        const float last = xGm.GetPhyAddr()[FIXED ? 99 : 112];  // here
        zGm.SetValue(0, first + last);"""),
    faulty("pointer-reads-before-gm", "gm-bounds", WARNING, """
        zGm.SetValue(0, xGm.GetPhyAddr()[FIXED ? 0 : -16384]);  // here"""),
    faulty("pointer-past-ub", "local-capacity", FAULT, """
        auto a = reinterpret_cast<__ubuf__ float*>(Scratch<float>(8).GetPhyAddr());
        a[FIXED ? 7 : 48 * 1024] = 1;  // here"""),
    faulty("read-past-gm", "gm-bounds", WARNING, """
        auto a = Scratch<float>(128);
        DataCopy(a, xGm, FIXED ? 104 : 128);  // here"""),
    faulty("scalar-before-gm", "gm-bounds", WARNING, "zGm.SetValue(FIXED ? 0 : -1, 1.0F);  // here"),
    faulty("no-global-buffer", "gm-address", FAULT, """
        GlobalTensor<float> unset;
        DataCopy(Scratch<float>(8), FIXED ? xGm : unset, 8);  // here"""),
    faulty("null-pointer", "crash", FAULT, """
        volatile float* pointer = FIXED ? zGm.GetPhyAddr() : reinterpret_cast<float*>(64);
        *pointer = 1;  // here"""),
    faulty("write-past-tensor", "tensor-bounds", SILENT, """
        auto a = Scratch<float>(64);
        Duplicate(a, 1.0F, FIXED ? 64 : 65);  // here"""),
    faulty("stride-past-tensor", "tensor-bounds", SILENT, """
        auto a = Ones(128);
        Abs(Scratch<float>(128), a, 64, 2, {1, 1, 8, uint8_t(FIXED ? 8 : 9)});  // here"""),
    faulty("last-repeat-past-tensor", "tensor-bounds/last-repeat", SILENT, """
        auto a = Scratch<float>(FIXED ? 64 : 32), next = Ones(64), b = Ones(8);
        Brcb(a, b, 1, {1, 8});  // here
        Duplicate(next, 2.0F, 32);
        Abs(next, next, 64);"""),
    faulty("last-repeat-in-use", "tensor-bounds", SILENT, """
        auto a = Scratch<float>(FIXED ? 64 : 32), next = Ones(64), b = Ones(8);
        Brcb(a, b, 1, {1, 8});  // here
        Duplicate(next, 2.0F, 24);
        Abs(next, next, 64);  // other"""),
    faulty("whole-repeat-past-tensor", "tensor-bounds", SILENT, """
        auto b = Ones(16), a = Scratch<float>(FIXED ? 128 : 64);
        Brcb(a, b, 2, {1, 8});  // here"""),
    faulty("picked-lanes-past-tensor", "tensor-bounds/last-repeat", SILENT, """
        auto b = Ones(64), a = Scratch<float>(FIXED ? 32 : 8);
        uint64_t kept;
        GatherMask(a, b, uint8_t(2), false, 0, {1, 1, 0, 0}, kept);  // here"""),
    faulty("misaligned-vector", "alignment", FAULT, """
        auto a = Ones(64);
        Abs(a, a[FIXED ? 8 : 3], 8);  // here"""),
    faulty("misaligned-copy", "alignment", FAULT, """
        DataCopy(Scratch<float>(64)[FIXED ? 8 : 1], xGm, 8);  // here"""),
    faulty("buffers-over-capacity", "local-capacity/buffers", WARNING, """
        TQue<TPosition::VECIN, 2> queue;
        pipe.InitBuffer(queue, 2, FIXED ? 96 * 1024 : 97 * 1024);  // here"""),
    faulty("access-over-capacity", "local-capacity", FAULT, """
        auto a = Scratch<float>(48 * 1024);
        Duplicate(a, 0.0F, 48 * 1024 + !FIXED);  // here"""),
    faulty("unwritten-operand", "unwritten-data", SILENT, """
        auto a = Ones(64), sum = Scratch<float>(64);
        if (FIXED) Duplicate(sum, 0.0F, 64);
        Add(sum, sum, a, 64);  // here
        Muls(a, sum, 2.0F, 64);
        Sync<HardEvent::V_MTE3>();
        DataCopy(zGm, a, 64);"""),
    faulty("unwritten-padding-kept", "unwritten-data", SILENT, """
        auto a = Scratch<float>(64);
        Duplicate(a, 1.0F, 50);
        Exp(a, a, 64);  // here
        Sync<HardEvent::V_MTE3>();
        DataCopyPad(zGm, a, Floats(FIXED ? 50 : 51));"""),
    faulty("floats-minus-themselves", "unwritten-data", SILENT, """
        auto a = Scratch<float>(64);
        auto whole = a.ReinterpretCast<int32_t>();
        FIXED ? Sub(whole, whole, whole, 64) : Sub(a, a, a, 64);  // here
        Sync<HardEvent::V_MTE3>();
        DataCopy(zGm, a, 64);"""),
    faulty("integers-times-a-scalar", "unwritten-data", SILENT, """
        auto a = Scratch<int32_t>(64);
        Muls(a, a, FIXED ? 0 : 2, 64);  // here
        Sync<HardEvent::V_MTE3>();
        DataCopy(zGm, a.ReinterpretCast<float>(), 64);"""),
    faulty("unwritten-end-added", "unwritten-data", SILENT, """
        auto a = Scratch<int32_t>(256);
        Duplicate(a, 0, FIXED ? 256 : 252);
        Sync<HardEvent::V_MTE3>();
        GlobalTensor<int32_t> sums;
        sums.SetGlobalBuffer(reinterpret_cast<int32_t*>(spaceGm.GetPhyAddr(0)));
        SetAtomicAdd<int32_t>();
        DataCopy(sums, a, 256);  // here
        SetAtomicNone();"""),
    faulty("relies-on-fresh-zeros", "unwritten-data/fresh", SILENT, """
        GlobalTensor<float> fresh;
        fresh.SetGlobalBuffer(static_cast<float*>(kFresh));
        if (FIXED) fresh.SetValue(0, 0.0F);
        zGm.SetValue(0, fresh.GetValue(0));  // here"""),
    faulty("unwritten-scalar", "unwritten-data", SILENT, """
        auto a = Scratch<float>(8);
        if (FIXED) reinterpret_cast<float*>(a.GetPhyAddr())[3] = 0;
        zGm.SetValue(0, a.GetValue(3));  // here"""),
    faulty("use-after-reuse", "use-after-free", SILENT, """
        QUEUE(1, 1);
        auto a = queue.AllocTensor<float>();
        queue.FreeTensor(a);
        auto b = queue.AllocTensor<float>();  // other
        Duplicate((FIXED ? b : a)[8].ReinterpretCast<int32_t>(), 0, 8);  // here
        queue.FreeTensor(b);"""),
    faulty("use-after-free", "use-after-free/idle", SILENT, """
        QUEUE(1, 1);
        auto a = queue.AllocTensor<float>();
        if (!FIXED) queue.FreeTensor(a);  // other
        Duplicate(a, 0.0F, 8);  // here
        if (FIXED) queue.FreeTensor(a);"""),
    faulty("rounds-down", "copy-rounds-down", SILENT, """
        DataCopy(Scratch<float>(64), xGm, FIXED ? 24 : 20);  // here"""),
]  # fmt: skip

RACES = [
    faulty("compute-before-load", "pipe-race", SILENT, """
        auto a = Scratch<float>(64);
        DataCopy(a, xGm, 64);  // other
        if (FIXED) Sync<HardEvent::MTE2_V>();
        Abs(a, a, 64);  // here"""),
    faulty("pipe-closed-without-waiting", "pipe-race", SILENT, """
        auto a = Scratch<float>(64);
        DataCopy(a, xGm, 64);  // other
        FIXED ? pipe.Destroy() : pipe.DestroyWithoutPipeAll();
        Abs(a, a, 64);  // here"""),
    faulty("store-before-compute", "pipe-race", SILENT, """
        auto a = Scratch<float>(64);
        Duplicate(a, 1.0F, 64);  // other
        FIXED ? Sync<HardEvent::V_MTE3>() : PipeBarrier<PIPE_V>();
        DataCopy(zGm, a, 64);  // here"""),
    faulty("reload-while-storing", "pipe-race", SILENT, """
        auto a = Ones(64);
        DataCopy(zGm, a, 64);  // other
        FIXED ? Sync<HardEvent::MTE3_MTE2>() : Sync<HardEvent::V_MTE2>();
        DataCopy(a, xGm, 64);  // here"""),
    faulty("queue-of-the-wrong-pipes", "pipe-race", SILENT, """
        QUEUE(1, 1);
        auto a = queue.AllocTensor<float>();
        DataCopy(a, xGm, 64);  // other
        queue.EnQue(a);
        a = queue.DeQue<float>();
        if (FIXED) Sync<HardEvent::V_MTE3>();
        DataCopy(zGm, a, 64);  // here
        queue.FreeTensor(a);"""),
    faulty("overlapping-loads", "pipe-race", SILENT, """
        auto a = Scratch<float>(64);
        DataCopy(a, xGm, 64);  // other
        if (FIXED) PipeBarrier<PIPE_MTE2>();
        DataCopy(a, xGm[8], 8);  // here"""),
    faulty("reading-back-gm", "pipe-race", SILENT, """
        DataCopy(zGm, Ones(64), 64);  // other
        if (FIXED) PipeBarrier<PIPE_ALL>();
        DataCopy(Scratch<float>(64), zGm, 64);  // here"""),
    faulty("tails-overlap", "core-race", SILENT, """
        auto a = Scratch<float>(16);
        Duplicate(a, float(GetBlockIdx()), 16);
        Sync<HardEvent::V_MTE3>();
        DataCopyPad(zGm[10 * GetBlockIdx()], a, Floats(FIXED ? 10 : 16));  // here // other""", blocks=5),
    faulty("read-before-barrier", "core-race", SILENT, """
        if (GetBlockIdx() == 0) DataCopy(zGm, Ones(8), 8);  // other
        if (FIXED) SyncAll();
        if (GetBlockIdx() == 1) DataCopy(Scratch<float>(8), zGm, 8);  // here""", blocks=2),
    faulty("read-before-polling", "core-race", SILENT, """
        auto ready = reinterpret_cast<int32_t*>(xGm.GetPhyAddr(64));
        if (GetBlockIdx() == 1) {
            while (FIXED && ReadGmByPassDCache(ready) != 1) {}
            DataCopy(Scratch<float>(8), zGm, 8);  // here
        } else {
            DataCopy(zGm, Ones(8), 8);  // other
            Sync<HardEvent::MTE3_S>();
            WriteGmByPassDCache(ready, 1);
        }""", blocks=2),
    faulty("atomic-before-clearing", "core-race", SILENT, """
        auto a = Ones(8);
        if (GetBlockIdx() == 0) DataCopy(zGm, a, 8);  // other
        if (FIXED) SyncAll();
        SetAtomicAdd<float>();
        if (GetBlockIdx() != 0) DataCopy(zGm, a, 8);  // here
        SetAtomicNone();""", blocks=3),
]  # fmt: skip

FAULTY = [*MEMORY, *RACES]
