"""What Reset, queues and the scalar unit order on each architecture, by the facts in CANN's headers."""

import numpy as np
import pytest
from support.faulty import PRELUDE
from support.kernels import Case, Table

OLDER, NEWER = "dav-2201", "dav-3510"
STAGES = """
// Each stage copies x to its own part of z, through a queue for each direction.
template <typename Owner>
void Stage(Owner& owner, GlobalTensor<float> z, GlobalTensor<float> x, int padding, bool outFirst) {
    TQue<TPosition::VECIN, 1> in;
    TQue<TPosition::VECOUT, 1> out;
    TBuf<> unused;
    if (padding != 0) owner.InitBuffer(unused, padding);
    if (outFirst) owner.InitBuffer(out, 1, 32);
    owner.InitBuffer(in, 1, 32);
    if (!outFirst) owner.InitBuffer(out, 1, 32);
    auto a = in.AllocTensor<float>();
    DataCopy(a, x, 8);
    in.EnQue(a);
    a = in.DeQue<float>();
    auto b = out.AllocTensor<float>();
    Abs(b, a, 8);
    in.FreeTensor(a);
    out.EnQue(b);
    b = out.DeQue<float>();
    DataCopy(z, b, 8);
    out.FreeTensor(b);
}
#define POOLS TBufPool<TPosition::LCM> one, two; pipe.InitBufPool(one, 128); pipe.InitBufPool(two, 128, one)
"""
X = np.arange(8, dtype=np.float32)
RACES = {}


def case(name, races_on, code, z=(*X, *X), **launch):
    RACES[name] = races_on
    return Case(name, code, {"x": X}, {"z": np.array(z, np.float32)}, staged=False, **launch)


def stages(first, between, second, layout):
    return f"Stage({first}, zGm, xGm, 0, false); {between}; Stage({second}, zGm[8], xGm, {layout});"


SAME, SWAPPED, SHIFTED = "0, false", "0, true", "32, false"
CASES = [
    case("same-layout", (), stages("pipe", "pipe.Reset()", "pipe", SAME)),
    # MTE2 fills what MTE3 is still reading. On dav-3510 the buffers' locks order them.
    case("swapped", [OLDER], stages("pipe", "pipe.Reset()", "pipe", SWAPPED)),
    case("shifted", [OLDER], stages("pipe", "pipe.Reset()", "pipe", SHIFTED)),
    case("after-a-barrier", (), stages("pipe", "PipeBarrier<PIPE_ALL>(); pipe.Reset()", "pipe", SWAPPED)),
    case("destroyed", (), stages("pipe", "pipe.Destroy(); TPipe next", "next", SWAPPED)),
    case("destroyed-lightly", (), stages("pipe", "pipe.DestroyWithoutPipeAll(); TPipe next", "next", SAME)),
    case("pools-alike", (), "POOLS;" + stages("one", "one.Reset()", "two", SAME)),
    case("pools-shifted", [OLDER, NEWER], "POOLS;" + stages("one", "one.Reset()", "two", SHIFTED)),
    case("pool-not-reset", [OLDER], "POOLS;" + stages("one", "", "two", SAME)),
    case("plain-buffers", [OLDER, NEWER], """
        DataCopy(zGm, Ones(16), 16);
        pipe.Reset();
        Duplicate(Scratch<float>(16), 2.0F, 16);"""),
    case("straight-through", (), """
        TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> queue;
        pipe.InitBuffer(queue, Std::make_tuple(64U, 32U), Std::make_tuple(256U, 32U));
        for (uint32_t turn = 0; turn < 2; ++turn) {
            auto a = queue.AllocTensor<float>();
            if (queue.GetBufferAddr(a.GetBufferHandle()).bufferAddr != (turn == 0 ? 64 : 256)) Trap();
            DataCopy(a, xGm, 8);
            queue.EnQue<TPosition::VECIN, TPosition::VECOUT>(a);
            a = queue.DeQue<TPosition::VECIN, TPosition::VECOUT, float>();
            DataCopy(zGm[8 * turn], a, 8);
            if (queue.GetState(a) != TBufState::OCCUPIED) Trap();
            queue.FreeTensor(a);
        }"""),
    case("tscm-from-the-end", (), """
        TSCM<TPosition::GM> own;
        TSCM<TPosition::GM, 1, 4> shared;
        pipe.InitBuffer(own, 2, 512);
        pipe.InitBuffer(shared, 1, 512);
        if ASCEND_IS_AIC return;
        auto a = own.AllocTensor<half>(), b = shared.AllocTensor<half>();
        zGm.SetValue(16 * GetSubBlockIdx(), 512 * 1024 - int(a.address_.bufferAddr));
        zGm.SetValue(16 * GetSubBlockIdx() + 1, 512 * 1024 - int(b.address_.bufferAddr));
        own.FreeTensor(a), shared.FreeTensor(b);""",
        z=[2048, 2560, *[0] * 14, 1024, 2560], cores="__mix__(1, 2)"),
    case("flags-that-the-pipe-has-set", (), """
        for (int id : {0, 1, 2, 0}) WaitFlag<HardEvent::M_MTE1>(id), SetFlag<HardEvent::M_MTE1>(id);
        zGm.SetValue(0, 1.0F);""", z=[1], cores="__cube__"),
    case("data-barrier-is-for-scalars", [OLDER, NEWER], """
        auto a = Scratch<float>(8);
        DataCopy(a, xGm, 8);
        DataSyncBarrier<MemDsbT::ALL>();
        DataCopy(zGm, a, 8);"""),
]  # fmt: skip
TABLES = {arch: Table(CASES, PRELUDE + STAGES, (f"--npu-arch={arch}",)) for arch in (OLDER, NEWER)}

STORES = [
    Case(name, f"zGm.SetValue(0, 1.0F); {flush}", {}, {"z": np.ones(1, np.float32)}, staged=False)
    for name, flush in [("dropped", ""), ("flushed", "dcci(zGm.GetPhyAddr(), SINGLE_CACHE_LINE);")]
]

# The core that takes the last ticket reads what the others wrote before they took theirs.
TICKETS = [
    Case(name, f"""
        int32_t* words = zGm.GetPhyAddr();
        {before};
        DataSyncBarrier<MemDsbT::DDR>();
        const bool isLast = AtomicAdd(words, 1) == 2;
        {after};
        if (isLast) words[4] = ReadGmByPassDCache(words + 1) + ReadGmByPassDCache(words + 2);""",
        {}, {"z": np.array([3, 5, 5, 5, 10], np.int32)}, staged=False, blocks=3)
    for write in ["WriteGmByPassDCache(words + 1 + GetBlockIdx(), 5)"]
    for name, before, after in [("ticket-last", write, ""), ("ticket-first", "", write)]
]  # fmt: skip


@pytest.mark.parametrize("arch", TABLES)
@TABLES[OLDER].each
def test_only_real_races_are_found(case, arch):
    if arch in RACES[case.name]:
        assert {finding["id"] for finding in TABLES[arch].run(case).findings} == {"pipe-race"}
    else:
        TABLES[arch].check(case)


def test_scalar_atomics_order_what_came_before_them():
    table = Table(TICKETS, flags=(f"--npu-arch={NEWER}",))
    table.check(TICKETS[0])
    assert "core-race" in [finding["id"] for finding in table.run(TICKETS[1]).findings]


def test_a_kernel_built_without_the_last_flush_needs_its_own():
    table = Table(STORES, flags=("--cce-no-dcache-flush",))
    assert [finding["id"] for finding in table.run(STORES[0]).findings] == ["cache-unflushed"]
    table.check(STORES[1])
