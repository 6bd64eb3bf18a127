"""Queues, events and their limits."""

from support.faulty import FAULT, SILENT, WARNING, faulty

QUEUES = [
    faulty("never-freed", "queue-unpaired", SILENT, """
        QUEUE(1, 1);
        auto a = queue.AllocTensor<float>();  // here
        if (FIXED) queue.FreeTensor(a);"""),
    faulty("never-dequeued", "queue-unpaired/queued", SILENT, """
        QUEUE(1, 1);
        auto a = queue.AllocTensor<float>();
        queue.EnQue(a);  // here
        if (FIXED) queue.FreeTensor(queue.DeQue<float>());"""),
    faulty("excess-alloc", "queue-exhausted", FAULT, """
        QUEUE(1, FIXED ? 2 : 1);
        auto a = queue.AllocTensor<float>();
        queue.FreeTensor(queue.AllocTensor<float>());  // here
        queue.FreeTensor(a);"""),
    faulty("excess-enque", "queue-depth", WARNING, """
        QUEUE(1, 1 + !FIXED);
        queue.EnQue(queue.AllocTensor<float>());
        if (FIXED) queue.FreeTensor(queue.DeQue<float>());
        queue.EnQue(queue.AllocTensor<float>());  // here
        queue.FreeTensor(queue.DeQue<float>());"""),
    faulty("excess-deque", "queue-empty", FAULT, """
        QUEUE(1, 1);
        auto a = queue.AllocTensor<float>();
        if (FIXED) queue.EnQue(a);
        queue.FreeTensor(queue.DeQue<float>());  // here"""),
    faulty("deque-again", "queue-empty/again", SILENT, """
        QUEUE(1, 1);
        auto a = queue.AllocTensor<float>();
        queue.EnQue(a);
        queue.DeQue<float>();
        if (FIXED) queue.EnQue(a);
        auto again = queue.DeQue<float>();  // here
        if (again.GetBufferHandle() != a.GetBufferHandle() || queue.HasTensorInQue() == FIXED) Trap();
        queue.FreeTensor(again);"""),
    faulty("double-free", "double-free", SILENT, """
        QUEUE(1, 1);
        auto a = queue.AllocTensor<float>();
        if (!FIXED) queue.FreeTensor(a);
        queue.FreeTensor(a);  // here"""),
    faulty("no-init-buffer", "queue-uninitialised", FAULT, """
        TBuf<> buffer;
        if (FIXED) pipe.InitBuffer(buffer, 32);
        buffer.Get<float>();  // here"""),
    faulty("nine-at-once", "queue-limit", SILENT, """
        QUEUE(1, 9);
        LocalTensor<float> held[9];
        for (int i = FIXED; i < 9; ++i) held[i] = queue.AllocTensor<float>();  // here
        for (int i = FIXED; i < 9; ++i) queue.FreeTensor(held[i]);"""),
    faulty("too-many-buffers", "buffer-count", FAULT, """
        TBuf<> buffer;
        for (int i = FIXED; i < 65; ++i) pipe.InitBuffer(buffer, 32);  // here"""),
    faulty("spill-without-a-buffer", "queue-uninitialised", FAULT, """
        if (FIXED) pipe.InitSpmBuffer(zGm, 400);
        auto a = Scratch<float>(64);
        Duplicate(a, 1.0F, 64);
        pipe.WriteSpmBuffer(a, 64);  // here
        Duplicate(a, 2.0F, 64);
        pipe.ReadSpmBuffer(a, 64);
        Abs(a, a, 64);"""),
    faulty("second-pipe", "pipe-count/idle", SILENT, """
        if (FIXED) pipe.Destroy();
        TPipe second;  // here"""),
    faulty("two-pipes-in-use", "pipe-count", SILENT, """
        TBuf<> one, other;
        pipe.InitBuffer(one, 64);
        if (FIXED) pipe.Destroy();
        TPipe second;
        second.InitBuffer(other, 64);  // here"""),
]  # fmt: skip

EVENTS = [
    faulty("set-without-wait", "event-unpaired", SILENT, """
        SetFlag<HardEvent::V_MTE3>(1);  // here
        if (FIXED) WaitFlag<HardEvent::V_MTE3>(1);"""),
    faulty("set-twice", "event-unpaired", SILENT, """
        SetFlag<HardEvent::V_MTE3>(0);
        SetFlag<HardEvent::V_MTE3>(FIXED);  // here
        WaitFlag<HardEvent::V_MTE3>(0);
        WaitFlag<HardEvent::V_MTE3>(FIXED);"""),
    *(faulty(f"set-twice-{name}", rule, SILENT, f"""
        auto a = Ones(8), b = Ones(8);
        SetFlag<HardEvent::MTE3_V>(0);
        Sync<HardEvent::V_MTE3>();
        {before}
        SetFlag<HardEvent::MTE3_V>(FIXED);  // here
        {after}
        WaitFlag<HardEvent::MTE3_V>(0);
        WaitFlag<HardEvent::MTE3_V>(FIXED);""") for name, rule, before, after in [
            ("behind-a-transfer", "event-unpaired/timing", "DataCopy(zGm, a, 8);", ""),
            ("behind-nothing", "event-unpaired", "", ""),
            ("for-a-busy-pipe", "event-unpaired", "DataCopy(zGm, a, 8); Abs(b, b, 8);", ""),
            ("long-before-the-wait", "event-unpaired", "DataCopy(zGm, a, 8);", "Abs(b, b, 8);"),
            ("before-a-barrier", "event-unpaired", "DataCopy(zGm, a, 8);", "PipeBarrier<PIPE_ALL>();"),
        ]),
    *(faulty(f"set-twice-at-the-start-{name}", rule, SILENT, f"""
        auto a = Scratch<float>(8), b = Scratch<float>(8);
        DataCopy(a, xGm, 8);
        SetFlag<HardEvent::MTE2_V>(0);
        {between}
        SetFlag<HardEvent::MTE2_V>(FIXED);  // here
        WaitFlag<HardEvent::MTE2_V>(0);
        WaitFlag<HardEvent::MTE2_V>(FIXED);""") for name, rule, between in [
            ("behind-a-transfer", "event-unpaired/timing", "DataCopy(b, xGm, 8);"),
            ("behind-nothing", "event-unpaired", ""),
        ]),
    *(faulty(f"set-twice-{name}", rule, SILENT, f"""
        auto a = Scratch<float>(8);
        SetFlag<HardEvent::V_MTE2>(1);
        DataCopy(a, xGm, 8);
        Sync<HardEvent::MTE2_V>();
        {before}
        SetFlag<HardEvent::V_MTE2>(1 + FIXED);  // here
        WaitFlag<HardEvent::V_MTE2>(1);
        WaitFlag<HardEvent::V_MTE2>(1 + FIXED);""") for name, rule, before in [
            ("behind-the-use-of-a-transfer", "event-unpaired/timing", "Abs(a, a, 8);"),
            ("as-a-transfer-ends", "event-unpaired", ""),
            ("after-a-transfer-has-ended", "event-unpaired", "PipeBarrier<PIPE_ALL>(); Abs(a, a, 8);"),
        ]),
    faulty("wait-on-other-id", "deadlock", FAULT, """
        if (FIXED) SetFlag<HardEvent::MTE2_V>(2);
        WaitFlag<HardEvent::MTE2_V>(2);  // here"""),
    faulty("event-id", "event-id", WARNING, """
        SetFlag<HardEvent::MTE2_V>(FIXED ? 0 : 8);  // here
        WaitFlag<HardEvent::MTE2_V>(0);"""),
    faulty("core-skips-barrier", "deadlock", FAULT, """
        if (GetBlockIdx() == 2 && !FIXED) return;
        SyncAll();  // here""", blocks=4),
    faulty("cube-core-skips-the-vector-barrier", "deadlock", FAULT, """
        if (g_coreType == AIC && GetBlockIdx() == 1 && !FIXED) return;
        SyncAll();  // here""", blocks=2, cores="__mix__(1, 2)"),
    faulty("barrier-over-49", "too-many-blocks", FAULT, "if (!FIXED) SyncAll();  // here", blocks=49),
    faulty("cross-core-flag-never-set", "deadlock", FAULT, """
        if ASCEND_IS_AIC CrossCoreWaitFlag(3);  // here
        if (g_coreType == AIV && (FIXED || GetSubBlockIdx() == 0)) CrossCoreSetFlag<2, PIPE_MTE3>(3);""",
        cores="__mix__(1, 2)"),
]  # fmt: skip

LIMITS = [
    faulty("mask-too-large", "mask-range", SILENT, """
        Duplicate(Scratch<float>(128), 0.0F, FIXED ? 64 : 128, 1, 1, 8);  // here"""),
    faulty("too-many-bursts", "copy-range/count", WARNING, """
        auto a = Scratch<float>(4096 * 8);
        DataCopy(a, a, DataCopyParams(FIXED ? 4095 : 4096, 1, 0, 0));  // here"""),
    faulty("padding-too-wide", "copy-range", FAULT, """
        auto a = Scratch<float>(64);
        DataCopyPad(a, xGm, Floats(8), {true, 0, uint8_t(FIXED ? 8 : 9), 0.0F});  // here"""),
    faulty("cast-in-place", "overlap", SILENT, """
        auto a = Ones(256);
        auto wide = FIXED ? Scratch<float>(256) : a;
        Cast(wide, a.ReinterpretCast<half>(), RoundMode::CAST_NONE, 256);  // here"""),
    faulty("bfloat-sum", "dtype", FAULT, """
        auto a = Ones(64).ReinterpretCast<bfloat16_t>();
        if (!FIXED) ReduceSum(a, a, a, 64);  // here"""),
    faulty("cast-mode", "cast-mode", WARNING, """
        auto mode = FIXED ? RoundMode::CAST_RINT : RoundMode::CAST_NONE;
        Cast(Scratch<int32_t>(8), Ones(8), mode, 8);  // here"""),
    faulty("select-without-room", "spare-ub", SILENT, """
        auto a = Ones(FIXED ? 46 * 1024 : 47 * 1024);
        auto bits = a.ReinterpretCast<uint8_t>();
        Select(a[64], bits, a[64], 0.0F, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64);  // here"""),
    faulty("compare-drops-a-tail", "compare-count", WARNING, """
        Compares(Scratch<uint8_t>(32), Ones(128), 0.0F, CMPMODE::GT, FIXED ? 128 : 100);  // here"""),
    faulty("wide-and", "bitwise-width", SILENT, """
        auto a = Ones(64).ReinterpretCast<int32_t>();
        auto halves = a.ReinterpretCast<int16_t>();
        FIXED ? And(halves, halves, halves, 128) : And(a, a, a, 64);  // here"""),
]  # fmt: skip

FAULTY = [*QUEUES, *EVENTS, *LIMITS]
