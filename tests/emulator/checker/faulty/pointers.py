"""Mistakes through raw __gm__ and __ubuf__ pointers."""

from support.faulty import SILENT, faulty

PRELUDE = """
template <typename T>
T* Pointer(const LocalTensor<T>& tensor) { return reinterpret_cast<__ubuf__ T*>(tensor.GetPhyAddr()); }
void Flush(const volatile void* address) { dcci(address, SINGLE_CACHE_LINE); }
LocalTensor<float> At(uint32_t address) { return {TPosition::VECCALC, address, 8}; }
struct Triple { float values[3]; };
"""

FAULTY = [
    faulty("pointers-store-one-place", "core-race", SILENT, """
        float* z = zGm.GetPhyAddr();
        z[FIXED ? 16 * GetBlockIdx() : 0] = 1 + GetBlockIdx();  // here // other""", blocks=2),
    faulty("pointers-store-other-values", "core-race", SILENT, """
        float* z = zGm.GetPhyAddr();
        z[0] = FIXED ? 7 : 7 + GetBlockIdx();  // here // other""", blocks=2),
    faulty("pointers-share-a-line", "cache-line", SILENT, """
        float* z = zGm.GetPhyAddr();
        z[(FIXED ? 16 : 1) * GetBlockIdx()] = 1;  // here // other""", blocks=2),
    faulty("pointers-add-in-one-line", "cache-line", SILENT, """
        float* z = zGm.GetPhyAddr((FIXED ? 16 : 1) * GetBlockIdx());
        const float* x = xGm.GetPhyAddr();
        *z += x[1] + x[2];  // here // other""", blocks=2),
    faulty("pointers-store-halves", "cache-line", SILENT, """
        half* z = reinterpret_cast<half*>(zGm.GetPhyAddr((FIXED ? 16 : 1) * GetBlockIdx()));
        const auto a = Ones(8).ReinterpretCast<half>();
        *z = a.GetValue(1);  // here // other""", blocks=2),
    faulty("pointers-copy-structures", "cache-line", SILENT, """
        Triple* z = reinterpret_cast<Triple*>(zGm.GetPhyAddr((FIXED ? 16 : 3) * GetBlockIdx()));
        *z = reinterpret_cast<Triple*>(xGm.GetPhyAddr())[1];  // here // other""", blocks=2),
    faulty("pointer-not-flushed", "cache-unflushed", SILENT, """
        float* z = zGm.GetPhyAddr();
        if (GetBlockIdx() == 0) z[0] = 1;  // other
        if (FIXED) Flush(z);
        SyncAll();
        if (GetBlockIdx() == 1) z[16] = z[0];  // here""", blocks=2),
    faulty("pointer-reads-a-stale-line", "cache-stale", SILENT, """
        float* z = zGm.GetPhyAddr();
        const float before = z[0];
        DataCopy(zGm, Ones(8), 8);  // other
        PipeBarrier<PIPE_ALL>();
        if (FIXED) Flush(z);
        z[16] = before + z[0];  // here"""),
    faulty("pointer-does-not-poll", "core-race", SILENT, """
        volatile int32_t* ready = reinterpret_cast<int32_t*>(zGm.GetPhyAddr(64));
        if (GetBlockIdx() == 1) {
            DataCopy(zGm, Ones(8), 8);  // here
            Sync<HardEvent::MTE3_S>();
            *ready = 1;
            Flush(ready);
        } else {
            if (FIXED) do Flush(ready); while (*ready != 1);
            DataCopy(Scratch<float>(8), zGm, 8);  // other
        }""", blocks=2),
    faulty("pointer-reads-unwritten", "unwritten-data", SILENT, """
        float* a = Pointer(Scratch<float>(8));
        a[2] = 1;
        zGm.SetValue(0, a[FIXED ? 2 : 3]);  // here"""),
    faulty("pointer-gives-an-api-unwritten", "unwritten-data", SILENT, """
        half* a = Pointer(Scratch<half>(16));
        a[2] = 1.0F;
        Duplicate(Scratch<half>(16), a[FIXED ? 2 : 3], 16);  // here"""),
    faulty("pointer-reads-in-padding", "gm-bounds/padding", SILENT, """
        const float* x = xGm.GetPhyAddr();
        zGm.SetValue(0, x[0] + x[FIXED ? 99 : 104]);  // here"""),
    faulty("pointer-reads-just-before", "gm-bounds", SILENT, """
        const float* x = xGm.GetPhyAddr();
        zGm.SetValue(0, x[0] + x[FIXED ? 1 : -1]);  // here"""),
    faulty("memset-in-padding", "gm-bounds/padding", SILENT, """
        __builtin_memset(zGm.GetPhyAddr(), 1, 404 - 4 * flagGm.GetValue(0));  // here"""),
    faulty("pointer-leaves-its-buffer", "tensor-bounds", SILENT, """
        float* a = Pointer(Scratch<float>(8));
        Scratch<float>(8);
        for (int index = 0; index < (FIXED ? 8 : 9); ++index) a[index] = 0;  // here"""),
    faulty("pointer-before-its-buffer", "tensor-bounds", SILENT, """
        Ones(8);
        const float* a = Pointer(Ones(16)[8]);
        zGm.SetValue(0, a[FIXED ? -8 : -9]);  // here"""),
    faulty("pointer-far-into-another-buffer", "tensor-bounds", SILENT, """
        float* a = Pointer(Scratch<float>(8));
        Scratch<float>(4096);
        a[FIXED ? 7 : 4000] = 0;  // here"""),
    *(faulty(f"pointer-walks-into-{name}", "tensor-bounds", SILENT, f"""
        float* all[] = {{Pointer({first}), Pointer({second})}};
        for (int which = 0; which < 2; ++which) for (int index = 0; index < 8; ++index) all[which][index] = 1;
        for (int index = 0; index < (FIXED ? 8 : 12); index += 2) all[0][index] = all[1][7];  // here""")
      for name, first, second in [
        ("the-next-buffer", "Scratch<float>(8)", "Scratch<float>(8)"),
        ("the-next-static-tensor", "At(0)", "At(32)"),
    ]),
    faulty("pointers-take-turns", "tensor-bounds", SILENT, """
        const auto ping = Scratch<float>(8), pong = Scratch<float>(8);
        float* all[] = {Pointer(ping), Pointer(pong)};
        for (int tile = 0; tile < 2; ++tile) {
            for (int i = 0; i < (tile == 1 ? 3 : FIXED ? 8 : 9); ++i) all[tile][i] = 1;  // here
            PipeBarrier<PIPE_ALL>();
        }"""),
    faulty("intrinsic-leaves-its-buffer", "tensor-bounds", SILENT, """
        float *a = Pointer(Scratch<float>(64)), *b = Pointer(Ones(128));
        vabs(a, b, FIXED ? 1 : 2, 1, 1, 8, 8);  // here"""),
    faulty("intrinsics-walk-into-the-next-buffer", "tensor-bounds", SILENT, """
        float *a = Pointer(Scratch<float>(128)), *b = Pointer(Ones(256));
        for (int i = 0; i < (FIXED ? 2 : 3); ++i) vabs(a + 64 * i, b + 192, 1, 1, 1, 8, 8);  // here"""),
    faulty("pointer-after-free", "use-after-free/idle", SILENT, """
        QUEUE(1, 1);
        auto a = queue.AllocTensor<float>();
        float* values = Pointer(a);
        if (!FIXED) queue.FreeTensor(a);  // other
        values[0] = 1;  // here
        if (FIXED) queue.FreeTensor(a);"""),
    *(faulty(f"{name}-into-the-next-tensor", "use-after-free", SILENT, f"""
        QUEUE(1, 1);
        auto a = queue.AllocTensor<float>();
        float* values = Pointer(a);
        queue.FreeTensor(a);
        auto b = queue.AllocTensor<float>();  // other
        if (FIXED) values = Pointer(b);
        {use};  // here
        queue.FreeTensor(b);""")
      for name, use in [
        ("pointer", "values[0] = 1"),
        ("intrinsic", "vector_dup(values, 1.0F, 1, 1, 1, 8, 8)"),
    ]),
]  # fmt: skip
