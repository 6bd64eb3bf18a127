"""The scalar unit's data cache, and the modes that a core keeps."""

from support.faulty import FAULT, SILENT, faulty

PRELUDE = """
template <CacheLine lines = CacheLine::SINGLE_CACHE_LINE>
void Flush(const GlobalTensor<float>& tensor) {
    DataCacheCleanAndInvalid<float, lines, DcciDst::CACHELINE_OUT>(tensor);
}
int32_t* Words(const GlobalTensor<float>& tensor) { return reinterpret_cast<int32_t*>(tensor.GetPhyAddr(0)); }
"""

LINES = [
    faulty("cores-share-a-line", "cache-line", SILENT, """
        zGm.SetValue(block_idx * (FIXED ? 16 : 1), 1.0F);  // here // other
        Flush(zGm[block_idx * (FIXED ? 16 : 1)]);""", blocks=4),
    faulty("references-share-a-line", "cache-line", SILENT, """
        if (FIXED) WriteGmByPassDCache(Words(zGm) + block_idx, 1);
        if (!FIXED) zGm(block_idx) = 1.0F;  // here // other""", blocks=2),
    faulty("turns-without-a-flush", "cache-line", SILENT, """
        if (block_idx == 0) zGm.SetValue(0, 1.0F);  // other
        if (FIXED) Flush<CacheLine::ENTIRE_DATA_CACHE>(xGm);
        SyncAll();
        if (block_idx == 1) zGm.SetValue(1, 2.0F);  // here""", blocks=2),
    faulty("store-beside-an-earlier-cores-copy", "cache-line", SILENT, """
        if (block_idx == 0) DataCopy(zGm, Ones(8), 8);  // other
        if (FIXED) SyncAll();
        if (block_idx == 1) zGm.SetValue(8, 2.0F);  // here""", blocks=2),
    faulty("store-beside-a-later-cores-copy", "cache-line", SILENT, """
        if (block_idx == 0) zGm.SetValue(FIXED ? 16 : 8, 2.0F);  // here
        if (block_idx == 1) DataCopy(zGm, Ones(8), 8);  // other""", blocks=2),
    faulty("copy-into-a-dirty-line", "cache-line", SILENT, """
        zGm.SetValue(8, 2.0F);  // here
        if (FIXED) Flush(zGm);
        DataCopy(zGm, Ones(8), 8);  // other"""),
    faulty("cores-store-the-same", "cache-line", SILENT, """
        for (int i = 0; i < (FIXED || block_idx == 0 ? 2 : 1); ++i) {
            zGm.SetValue(i, 1.0F);  // here // other
            Flush(zGm);
        }""", blocks=2),
    faulty("store-under-a-copy", "cache-line/transfer", SILENT, """
        DataCopy(zGm, Ones(16), 16);  // other
        if (FIXED) Sync<HardEvent::MTE3_S>();
        zGm.SetValue(3, 2.0F);  // here"""),
]  # fmt: skip

FLUSHES = [
    faulty("read-by-a-later-core", "cache-unflushed", SILENT, """
        if (block_idx == 0) zGm.SetValue(0, 1.0F);  // other
        if (FIXED) Flush(zGm);
        SyncAll();
        if (block_idx == 1) zGm.SetValue(16, zGm.GetValue(0));  // here""", blocks=2),
    faulty("flushed-after-the-barrier", "cache-unflushed", SILENT, """
        if (block_idx == 1) zGm.SetValue(0, 1.0F);  // other
        if (FIXED) Flush(zGm);
        SyncAll();
        Flush(zGm);
        if (block_idx == 0) DataCopy(Scratch<float>(8), zGm, 8);  // here""", blocks=2),
    faulty("second-line-not-flushed", "cache-unflushed", SILENT, """
        for (int i = 0; i < 32; ++i) zGm.SetValue(i, 1.0F);  // other
        Flush(zGm);
        if (FIXED) Flush(zGm[16]);
        DataCopy(Scratch<float>(32), zGm, 32);  // here"""),
    faulty("read-after-own-copy", "cache-stale", SILENT, """
        const float before = zGm.GetValue(0);
        DataCopy(zGm, Ones(8), 8);  // other
        PipeBarrier<PIPE_ALL>();
        if (FIXED) Flush(zGm);
        zGm.SetValue(16, before + zGm.GetValue(1));  // here"""),
    faulty("fetched-for-a-neighbour", "cache-stale", SILENT, """
        if (block_idx == 0) DataCopy(zGm, Ones(8), 8);  // other
        if (block_idx == 1) zGm.GetValue(8);
        SyncAll();
        if (FIXED) Flush(zGm);
        if (block_idx == 1) zGm.GetValue(0);  // here""", blocks=2),
    faulty("spinning-on-the-cache", "cache-stale", SILENT, """
        if (block_idx == 1) WriteGmByPassDCache(Words(zGm), 1);  // other
        for (bool done = block_idx == 1; !done;) {
            if (FIXED) Flush(zGm);
            done = zGm.GetValue(0) != 0;  // here
        }""", blocks=2),
    faulty("reading-back-a-shared-result", "core-race", SILENT, """
        if (FIXED && block_idx == 1) zGm.SetValue(0, 1.0F);
        for (int i = 0; i < 2; ++i) SyncAll();  // Core 0 is the last to reach the second, and goes on first.
        if (block_idx == 0) zGm.SetValue(0, 1.0F);  // other
        if (block_idx == 1) zGm.GetValue(0);  // here""", blocks=2),
    faulty("long-preload", "cache-usage", SILENT, "ICachePreLoad(FIXED ? 7 : 8);  // here"),
    faulty("flush-for-atomics", "cache-usage", SILENT, """
        dcci(Words(zGm), SINGLE_CACHE_LINE, FIXED ? CACHELINE_OUT : CACHELINE_ATOMIC);  // here"""),
    faulty("scalar-in-l1", "position", FAULT, """
        LocalTensor<float>(FIXED ? TPosition::VECIN : TPosition::A1, 0, 8).SetValue(0, 1.0F);  // here"""),
]  # fmt: skip

MODES = [
    faulty("atomic-left-on", "mode-left-on", SILENT, """
        SetAtomicMax<float>();  // here
        if (FIXED) DisableDmaAtomic();"""),
    faulty("counter-mode-left-on", "mode-left-on", SILENT, """
        SetMaskCount();  // here
        if (FIXED) pipe.Reset();"""),
    faulty("hf32-left-on", "mode-left-on", SILENT, """
        SetHF32Mode(HF32Mode::ENABLE);  // here
        if (FIXED) SetHF32Mode(HF32Mode::DISABLE);""", cores="__cube__"),
    faulty("mask-never-set", "state-unset", SILENT, """
        FIXED ? InitSocState() : SetMaskNorm();
        Duplicate<float, false>({TPosition::VECCALC, 0, 64}, 1.0F, MASK_PLACEHOLDER, 1, 1, 8);  // here""",
        has_pipe=False),
    *(faulty(name, rule, SILENT, f"""
        if (block_idx == 0) return {before};
        if (block_idx != 48) return;  // It runs on the core that block 0 has left.
        if (FIXED) InitSocState();
        const LocalTensor<float> a(TPosition::VECCALC, 0, 8);
        Duplicate(a, 1.0F, 8);
        PipeBarrier<PIPE_ALL>();
        DataCopy(zGm, a, 8);  // here""", blocks=49, has_pipe=False)
      for name, rule, before in [
        ("atomic-mode-never-set", "state-unset/usual", "void()"),
        ("atomic-mode-of-another-block", "state-unset", "FIXED ? void() : SetAtomicAdd<float>()"),
    ]),
]  # fmt: skip

FAULTY = [*LINES, *FLUSHES, *MODES]
