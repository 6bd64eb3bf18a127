"""The high-level APIs that work on rows or whole arrays."""

from support.faulty import SILENT, WARNING, faulty

SOFTMAX = "SoftMaxTiling tiling; const SoftMaxShapeInfo shape{2, 64, 2, 60};"
TOP_K = """TopkTiling tiling; tiling.sortRepeat = 1, tiling.maskVreducev2FourBytes = 16;
    auto scores = Scratch<float>(32), best = Ones(8); auto places = Scratch<int32_t>(8);"""

FAULTY = [
    faulty("softmax-with-no-room-for-a-row", "temporary-size", WARNING, SOFTMAX + """
        SoftMax(Ones(128), Ones(128), Scratch<uint8_t>(FIXED ? 288 : 256), tiling, shape);  // here"""),
    faulty("softmax-of-an-unwritten-score", "unwritten-data", SILENT, SOFTMAX + """
        auto a = Scratch<float>(128), b = Ones(128);
        Duplicate(a, 1.0F, FIXED ? 124 : 123); PipeBarrier<PIPE_V>();
        SoftMax(b, a, tiling, shape);  // here
        Sync<HardEvent::V_S>(); zGm.SetValue(0, b.GetValue(64));  // other"""),
    faulty("maximum-in-one-lane", "argument/value", SILENT, SOFTMAX + """
        auto max = Ones(16);
        Duplicate(max, 2.0F, FIXED ? 8 : 1); PipeBarrier<PIPE_V>();
        SimpleSoftMax(Ones(128), Ones(16), max, Ones(128), tiling, shape);  // here"""),
    faulty("layer-norm-of-padded-rows", "unlike-page", SILENT, """
        LayerNormTiling t; t.bLength = t.sLength = 1, t.hLength = t.oneTmpSize = 8, t.thirdTmpStartPos = 16;
        t.originalHLength = FIXED ? 8 : 5, t.lastDimValueBack = 0.125F;
        LayerNorm(Ones(8), Ones(8), Ones(8), Ones(8), Ones(8), Ones(8), 0.25F, t);  // here"""),
    faulty("sum-with-too-small-a-buffer", "temporary-size", WARNING, """
        const uint32_t shape[] = {4, 256};
        auto room = Scratch<uint8_t>(FIXED ? 2048 : 2016);
        ReduceSum<float, Pattern::Reduce::AR>(Ones(8), Ones(1024), room, shape, true);  // here"""),
    faulty("source-read-after-reuse", "unwritten-data", SILENT, """
        const uint32_t shape[] = {2, 64};
        auto rows = Ones(128);
        ReduceSum<float, Pattern::Reduce::RA, true>(Ones(64), FIXED ? Ones(128) : rows, shape, true);
        Sync<HardEvent::V_S>(); zGm.SetValue(0, rows.GetValue(0));  // here"""),
    faulty("float-scales-used-twice", "unwritten-data", SILENT, """
        auto scales = Ones(32);
        AscendQuant(Scratch<int8_t>(32), Ones(32), FIXED ? Ones(32) : scales, 0.0F);
        Sync<HardEvent::V_S>(); zGm.SetValue(0, scales.GetValue(0));  // here"""),
    faulty("top-k-of-unwritten-padding", "unwritten-data", SILENT, TOP_K + """
        Duplicate(scores, 1.0F, FIXED ? 32 : 20); PipeBarrier<PIPE_V>();
        TopK(best, places, scores, places, LocalTensor<bool>(), 8, tiling, {1, 32, 20});  // here
        Sync<HardEvent::V_S>(); zGm.SetValue(0, best.GetValue(0));  // other"""),
    faulty("short-temporary-in-a-long-buffer", "temporary-undocumented", SILENT, TOP_K + """
        auto room = Scratch<uint8_t>(640); room.SetSize(FIXED ? 640 : 400);
        TopK(best, places, Ones(32), places, LocalTensor<bool>(), room, 8, tiling, {1, 32, 20});  // here"""),
    faulty("source-in-the-temporary-of-top-k", "temporary-overlap", SILENT, TOP_K + """
        auto all = Ones(256); auto room = all.ReinterpretCast<uint8_t>();
        const auto source = all[FIXED ? 160 : 128]; room.SetSize(640);
        TopK(best, places, source, places, LocalTensor<bool>(), room, 8, tiling, {1, 32, 32});  // here"""),
    faulty("top-k-unlike-its-tiling", "argument/value", SILENT, TOP_K + """
        const uint32_t k = FIXED ? 8 : 5;
        TopK(best, places, Ones(32), places, LocalTensor<bool>(), k, tiling, {1, 32, 32});  // here"""),
    faulty("padding-of-a-format-change", "unwritten-data", SILENT, """
        auto plain = MakeLayout(MakeShape(1, 16, 1, 3, 5), MakeStride());
        auto blocked = MakeLayout(MakeShape(1, 1, 1, 3, 5, 16), MakeStride());
        static constexpr TransDataConfig back{DataFormat::NDC1HWC0, DataFormat::NCDHW};
        auto from = Ones(120).ReinterpretCast<int16_t>(), to = Ones(128).ReinterpretCast<int16_t>();
        TransData<back>(to, from, TransDataParams<decltype(blocked), decltype(plain)>{blocked, plain});
        Sync<HardEvent::V_S>(); zGm.SetValue(0, to.GetValue(FIXED ? 14 : 15));  // here"""),
    faulty("unwritten-through-a-broadcast", "unwritten-data", SILENT, """
        const uint32_t from[] = {8, 1}, to[] = {8, 8};
        auto column = Scratch<float>(8), matrix = Ones(64);
        Duplicate(column, 1.0F, 7); PipeBarrier<PIPE_V>();
        Broadcast<float, 2, 1>(matrix, column, to, from);  // here
        Sync<HardEvent::V_S>(); zGm.SetValue(0, matrix.GetValue(FIXED ? 55 : 56));  // other"""),
]  # fmt: skip
