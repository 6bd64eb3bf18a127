"""Cores that wait for each other by polling global memory, and the races that may lie beside that."""

from support.faulty import SILENT, faulty

PRELUDE = """
GlobalTensor<int32_t> Words(const GlobalTensor<uint8_t>& bytes, int block = 0) {
    GlobalTensor<int32_t> words;
    words.SetGlobalBuffer(reinterpret_cast<int32_t*>(const_cast<uint8_t*>(bytes.GetPhyAddr())) + 8 * block);
    return words;
}
void Raise(const GlobalTensor<int32_t>& flag, const LocalTensor<int32_t>& local, int32_t value) {
    PipeBarrier<PIPE_ALL>();
    Duplicate(local, value, 8);
    PipeBarrier<PIPE_ALL>();
    DataCopy(flag, local, 8);
}
void Raise(const GlobalTensor<int32_t>& flag) { Raise(flag, Scratch<int32_t>(8), 1); }
// Until the first words of some blocks add up to `sum`.
void Await(const GlobalTensor<int32_t>& flags, const LocalTensor<int32_t>& local, int blocks, int32_t sum) {
    for (int32_t found = -1; found != sum;) {
        DataCopy(local, flags, 8 * blocks);
        Sync<HardEvent::MTE2_S>();
        found = 0;
        for (int block = 0; block < blocks; ++block) found += local.GetValue(8 * block);
    }
}
void Await(const GlobalTensor<int32_t>& flags, int blocks = 1, int32_t sum = 1) {
    Await(flags, Scratch<int32_t>(8 * blocks), blocks, sum);
}
"""

FAULTY = [
    *(faulty(f"data-after-the-flag-of-core-{sender}", "core-race", SILENT, f"""
        if (GetBlockIdx() == {sender}) {{
            if (!FIXED) Raise(Words(spaceGm));
            DataCopy(zGm, Ones(64), 64);  // {"here" if sender else "other"}
            if (FIXED) Raise(Words(spaceGm));
        }} else {{
            if (FIXED || !{sender}) Await(Words(spaceGm));
            DataCopy(Scratch<float>(64), zGm, 64);  // {"other" if sender else "here"}
        }}""", blocks=2) for sender in (0, 1)),
    faulty("one-look-at-the-flag", "core-race", SILENT, """
        auto local = Ones(8).ReinterpretCast<int32_t>();
        if (GetBlockIdx() == 0) return DataCopy(Words(spaceGm), local, 8);  // other
        DataCopy(local, Words(spaceGm), 8);  // here
        while (local.GetValue(0) == 0 && FIXED) DataCopy(local, Words(spaceGm), 8);""", blocks=2),
    *(faulty(f"one-look-by-{name}-after-core-{sender}", "core-race", SILENT, f"""
        auto flag = Words(spaceGm);
        int32_t* word = flag.GetPhyAddr(0);
        if (GetBlockIdx() == {sender}) {{
            DataCopy(zGm, Ones(8), 8);
            PipeBarrier<PIPE_ALL>();
            {store};  // {"here" if sender else "other"}
            return dcci(word, SINGLE_CACHE_LINE);
        }}
        for (bool done = false; !done;) {{
            dcci({flushed});
            done = {load} == 1 || !FIXED;  // {"other" if sender else "here"}
        }}
        if (FIXED) DataCopy(Scratch<float>(8), zGm, 8);""", blocks=2)
      for sender in (0, 1)
      for name, store, flushed, load in [
        ("value", "flag.SetValue(0, 1)", "word, SINGLE_CACHE_LINE", "flag.GetValue(0)"),
        ("reference", "flag(0) = 1", "word, SINGLE_CACHE_LINE", "flag(0)"),
        ("pointer", "*word = 1", "nullptr, ENTIRE_DATA_CACHE", "*word"),
        ("bypass", "WriteGmByPassDCache(word, 1)", "nullptr, SINGLE_CACHE_LINE", "ReadGmByPassDCache(word)"),
    ]),
    faulty("one-look-at-a-flag-that-another-polls", "core-race", SILENT, """
        int32_t* word = Words(spaceGm).GetPhyAddr(0);
        if (GetBlockIdx() == 0) WriteGmByPassDCache(word, 1);  // other
        if (GetBlockIdx() == 1) while (ReadGmByPassDCache(word) != 1) {}
        if (FIXED) SyncAll();
        if (GetBlockIdx() == 2) ReadGmByPassDCache(word);  // here""", blocks=3),
    faulty("flag-overtakes-a-scalar", "core-race", SILENT, """
        int32_t* word = Words(spaceGm).GetPhyAddr(0);
        if (GetBlockIdx() == 0) {
            WriteGmByPassDCache(word + 1, 7);  // other
            if (FIXED) DataSyncBarrier<MemDsbT::DDR>();
            return WriteGmByPassDCache(word, 1);
        }
        while (ReadGmByPassDCache(word) != 1) {}
        if (ReadGmByPassDCache(word + 1) != 7 && FIXED) Trap();  // here""", blocks=2),
    faulty("flag-overtakes-data", "core-race", SILENT, """
        auto a = Ones(64);
        if (GetBlockIdx() == 0) {
            DataCopy(zGm, a, 64);  // other
            if (FIXED) PipeBarrier<PIPE_MTE3>();
            return DataCopy(Words(spaceGm), a.ReinterpretCast<int32_t>(), 8);
        }
        Await(Words(spaceGm), 1, 0x3f800000);
        DataCopy(a, zGm, 64);  // here""", blocks=2),
    faulty("waits-for-the-wrong-core", "core-race", SILENT, """
        const int me = GetBlockIdx();
        if (me < 2) DataCopy(zGm[8 * me], Ones(8), 8);  // other
        if (me < 2) return Raise(Words(spaceGm, me));
        Await(Words(spaceGm, FIXED));
        DataCopy(Scratch<float>(8), zGm[8], 8);  // here""", blocks=3),
    faulty("barrier-of-flags", "core-race", SILENT, """
        const int me = GetBlockIdx();
        auto a = Ones(8);
        auto own = Scratch<int32_t>(8), all = Scratch<int32_t>(32);
        Raise(Words(spaceGm, me), own, 1);
        Await(Words(spaceGm), all, 4, 4);
        if (me == 3) DataCopy(zGm, a, 8);  // other
        if (FIXED) Raise(Words(spaceGm, 4 + me), own, 2), Await(Words(spaceGm, 4), all, 4, 8);
        if (me == 0) DataCopy(a, zGm, 8);  // here""", blocks=4),
    faulty("barrier-of-a-counter", "core-race", SILENT, """
        const int me = GetBlockIdx();
        auto store = [&] { DataCopy(zGm[8 * me], Ones(8), 8); };  // other
        if (FIXED) store();
        SetAtomicAdd<int32_t>();
        Raise(Words(spaceGm));
        SetAtomicNone();
        if (!FIXED) store();
        Await(Words(spaceGm), 1, 6);
        if (me == 5) DataCopy(Scratch<float>(48), zGm, 48);  // here""", blocks=6),
    faulty("buffer-reused-without-an-answer", "core-race", SILENT, """
        auto a = Ones(8);
        auto own = Scratch<int32_t>(8), seen = Scratch<int32_t>(8);
        for (int round = 0; round < (FIXED ? 100 : 1); ++round) {
            if (GetBlockIdx() == 0) {
                Await(Words(spaceGm), seen, 1, 0);
                Adds(a, a, 1.0F, 8);
                PipeBarrier<PIPE_ALL>();
                DataCopy(zGm, a, 8);  // other
                if (FIXED) Raise(Words(spaceGm), own, 1);
            } else {
                if (FIXED) Await(Words(spaceGm), seen, 1, 1);
                DataCopy(a, zGm, 8);  // here
                if (FIXED && a.GetValue(0) != round + 2) Trap();
                if (FIXED) Raise(Words(spaceGm), own, 0);
            }
        }""", blocks=2),
    faulty("scalar-waits-for-a-transfer", "core-race", SILENT, """
        if (GetBlockIdx() == 0) {
            DataCopy(zGm, Ones(8), 8);  // other
            return Raise(Words(spaceGm));
        }
        while (FIXED && ReadGmByPassDCache(Words(spaceGm).GetPhyAddr()) != 1) {}
        DataCopy(Scratch<float>(8), zGm, 8);  // here""", blocks=2),
    faulty("transfer-waits-for-a-scalar", "core-race", SILENT, """
        if (GetBlockIdx() == 0) {
            DataCopy(zGm, Ones(8), 8);  // other
            if (FIXED) Sync<HardEvent::MTE3_S>();
            return WriteGmByPassDCache(Words(spaceGm).GetPhyAddr(0), 1);
        }
        Await(Words(spaceGm));
        DataCopy(Scratch<float>(8), zGm, 8);  // here""", blocks=2),
    faulty("waits-only-for-its-own-block", "core-race", SILENT, """
        const LocalTensor<float> a(g_coreType == AIC ? TPosition::A1 : TPosition::VECCALC, 0, 8);
        DataCopy(a, zGm, 8);  // other
        if (FIXED) SyncAll<false>();
        if ASCEND_IS_AIC return CrossCoreSetFlag<2, PIPE_MTE2>(0);
        CrossCoreSetFlag<1, PIPE_MTE2>(1);
        CrossCoreWaitFlag(0), CrossCoreWaitFlag(1);
        Adds(a, a, 1.0F, 8), Sync<HardEvent::V_MTE3>();
        if (GetBlockIdx() == 3) DataCopy(zGm, a, 8);  // here""",
        blocks=2, cores="__mix__(1, 2)"),
    faulty("last-core-reads-the-sum", "core-race", SILENT, """
        SetAtomicAdd<float>();
        DataCopy(zGm, Ones(8), 8);  // other
        SetAtomicNone();
        FIXED ? SyncAll() : PipeBarrier<PIPE_ALL>();
        if (GetBlockIdx() == 2) DataCopy(Scratch<float>(8), zGm, 8);  // here""", blocks=3),
]  # fmt: skip
