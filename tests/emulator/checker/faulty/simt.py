"""Mistakes of SIMT threads inside a vector kernel. tests/emulator/simt has those of whole programs."""

from support.faulty import FAULT, SILENT, WARNING, faulty

FLAGS = ("--npu-arch=dav-3510",)
# Each case's threads are a lambda, so that its lines are the case's own. The driver finds SIMT's atomics by
# the keyword of the function around them, which a case lacks, so these name them in full.
PRELUDE = """
#include "simt_api/asc_simt.h"
#include "simt_api/cooperative_groups.h"
namespace own = __asc_simt_vf;
template <typename Body>
__simt_vf__ void Each(Body body) { body(threadIdx.x); }
#define THREADS(count, body) asc_vf_call<Each<decltype(body)>>(dim3(count), body)
#define POINTERS const bool fixed = FIXED; \\
    float* const x = xGm.GetPhyAddr(0); float* const z = zGm.GetPhyAddr(0); \\
    uint32_t* const words = reinterpret_cast<uint32_t*>(spaceGm.GetPhyAddr(0))
"""


def threads(name, rule, unchecked, count, code, before="", after="", **launch):
    text = f"POINTERS; {before}\nauto body = [&](uint32_t t) {{{code}\n}};\nTHREADS({count}, body); {after}"
    return faulty(name, rule, unchecked, text, **launch)


RACES = [
    threads("two-threads-one-element", "thread-race", SILENT, 64, """
        if (t == 3) z[0] = 1;  // other
        if (t == 40) z[fixed] = 2;  // here"""),
    threads("threads-add-in-place", "thread-race", SILENT, 2, """
        float* const sum = z;
        if (fixed) return void(own::asc_atomic_add(sum, 1));
        if (t == 0) *sum += 1;  // other
        if (t == 1) z[0] = 5;  // here"""),
    threads("threads-store-different-values", "thread-race", SILENT, 2, """
        if (t == 0) z[0] = 1;  // other
        if (t == 1) z[0] = fixed ? 1 : 2;  // here"""),
    threads("read-before-the-barrier", "thread-race", SILENT, 64, """
        __ubuf__ float tile[64];
        tile[t] = x[t];  // other
        if (fixed) asc_syncthreads();
        z[t] = tile[t % 32];  // here"""),
    threads("write-before-the-second-barrier", "thread-race", SILENT, 64, """
        __ubuf__ float tile[64];
        tile[t] = x[t];
        asc_syncthreads();
        z[t] = tile[t % 32 + 32];  // other
        if (fixed) asc_syncthreads();
        if (t == 63) tile[t] = -1;  // here"""),
    threads("fence-is-no-barrier", "thread-race", SILENT, 64, """
        if (t == 0) z[0] = 1;  // other
        fixed ? asc_syncthreads() : asc_threadfence_block();
        if (t == 40) z[1] = z[0];  // here"""),
    threads("lanes-share-without-meeting", "thread-race", SILENT, 32, """
        if (t == 0) z[0] = 1;  // other
        if (fixed) cooperative_groups::coalesced_threads().sync();
        if (t == 1) z[1] = z[0];  // here"""),
    threads("half-of-a-word", "thread-race", SILENT, 2, """
        if (t == 0) words[0] = 1;  // other
        if (t == 1) reinterpret_cast<uint8_t*>(words)[fixed ? 4 : 3] = 2;  // here"""),
    threads("sum-read-too-soon", "thread-race", SILENT, 64, """
        own::asc_atomic_add(words, 1U);  // other
        if (fixed) asc_syncthreads();
        if (t == 63) z[0] = words[0];  // here"""),
    threads("cleared-without-a-barrier", "thread-race", SILENT, 64, """
        if (t == 0) words[0] = 7;  // other
        if (fixed) asc_syncthreads();
        if (t == 40) own::asc_atomic_add(words, 1U);  // here"""),
    threads("threads-of-two-cores", "thread-race", SILENT, 8, """
        if (blockIdx.x == 0) z[t] = 1;  // other
        if (blockIdx.x == 1) z[t + (fixed ? 8 : 7)] = 2;  // here""", blocks=2),
    threads("ticket-without-a-fence", "thread-race", SILENT, 1, """
        z[blockIdx.x] = 1;  // other
        fixed ? asc_threadfence() : asc_threadfence_block();
        if (own::asc_atomic_add(words, 1U) == 1) z[2] = z[0];  // here""", blocks=2),
    threads("atomic-at-another-address", "thread-race", SILENT, 1, """
        if (blockIdx.x == 0) z[0] = 1;  // other
        asc_threadfence();
        own::asc_atomic_add(words + (fixed ? 0 : 64 * blockIdx.x), 1U);
        if (blockIdx.x == 1) z[1] = z[0];  // here""", blocks=2),
    threads("fence-of-another-warp", "thread-race", SILENT, 96, """
        if (t == 0) z[0] = 1;  // other
        if (t == 32 || fixed) asc_threadfence();
        if (t % 32 == 0) own::asc_atomic_add(words, 1U);
        if (t == 64) z[1] = z[0];  // here"""),
    threads("ticket-before-the-other-warps", "thread-race", SILENT, 64, """
        if (blockIdx.x == 0) z[t] = 1;  // other
        asc_threadfence();
        if (fixed) asc_syncthreads();
        if (t == 0 && own::asc_atomic_add(words, 1U) == 1) z[64] = z[40];  // here""", blocks=2),
    threads("handover-with-a-gap", "thread-race", SILENT, 1, """
        if (blockIdx.x == 0) z[0] = 1;  // other
        if (blockIdx.x == 2 || (blockIdx.x == 1 && fixed)) own::asc_atomic_add(words + blockIdx.x, 0U);
        asc_threadfence();
        own::asc_atomic_add(words + blockIdx.x + 1, 1U);
        if (blockIdx.x == 2) z[1] = z[0];  // here""", blocks=3),
    threads("data-after-a-fence", "thread-race", SILENT, 64, """
        asc_threadfence();
        if (t == 0) z[0] = 1;  // other
        if (fixed) asc_syncthreads();
        if (t == 40) z[1] = z[0];  // here"""),
    # The checker takes a short cut through neighbouring threads' elements.
    threads("late-thread-of-a-run", "thread-race", SILENT, 64, """
        z[t] = x[t];  // other
        if (t == 63) words[0] = z[fixed ? 63 : 50];  // here"""),
    threads("run-that-adds-in-place", "thread-race", SILENT, 64, """
        float* const own = z + t;
        *own += t == 50;  // other
        if (t == 63) words[0] = z[fixed ? 63 : 50];  // here"""),
    threads("runs-of-a-loop", "thread-race", SILENT, 32, """
        for (uint32_t i = t; i < 256; i += 32) words[i] = i;  // other
        if (t == 31) z[0] = words[fixed ? 191 : 190];  // here"""),
    threads("run-of-structs", "thread-race", SILENT, 32, """
        reinterpret_cast<float3*>(words)[t] = reinterpret_cast<float3*>(x)[t];  // other
        if (t == 31) z[0] = words[fixed ? 93 : 92];  // here"""),
    threads("run-into-another-core", "thread-race", SILENT, 40, """
        if (blockIdx.x == 0) z[t + (fixed ? 40 : 39)] = 1;  // other
        if (blockIdx.x == 1) z[t] = 2;  // here""", blocks=2),
    faulty("threads-without-sync-all", "thread-race", SILENT, """
        POINTERS;
        auto first = [&](uint32_t t) { z[blockIdx.x * 8 + t] = 1; };  // other
        auto second = [&](uint32_t t) { if (blockIdx.x == 1) z[16 + t] = z[t]; };  // here
        THREADS(8, first);
        if (fixed) SyncAll();
        THREADS(8, second);""", blocks=2),
    threads("threads-after-a-load", "pipe-race", SILENT, 8, """
        z[t] = local[t];  // here""", before="""
        auto a = Scratch<float>(8);
        const float* local = reinterpret_cast<float*>(a.GetPhyAddr());
        DataCopy(a, xGm, 8);  // other
        if (fixed) Sync<HardEvent::MTE2_V>();"""),
    threads("store-after-threads", "pipe-race", SILENT, 8, """
        local[t] = x[t];  // other""", before="""
        auto a = Scratch<float>(8);
        float* local = reinterpret_cast<float*>(a.GetPhyAddr());""", after="""
        if (fixed) Sync<HardEvent::V_MTE3>();
        DataCopy(zGm, a, 8);  // here"""),
]  # fmt: skip

MEMORY = [
    threads("thread-writes-past-the-end", "gm-bounds", SILENT, 128, """
        if (t < 100 || (!fixed && t == 110)) z[t] = 1;  // here"""),
    threads("thread-reads-one-too-many", "gm-bounds", SILENT, 101, """
        if (t < 100 || !fixed) words[t] = 1 + (x[t] > 0);  // here"""),
    threads("index-past-a-shared-array", "tensor-bounds", SILENT, 64, """
        __ubuf__ float first[32], second[32];
        if (t < 32) second[t] = 0;
        if (t < 32 || !fixed) first[t] = 0;  // here"""),
    threads("no-dynamic-ub", "tensor-bounds", SILENT, 1, """
        extern __ubuf__ float dynamic[];
        if (!fixed) dynamic[t] = 0;  // here"""),
    threads("threads-run-into-the-next-buffer", "tensor-bounds", SILENT, 16, """
        if (t < 8 || !fixed) local[t] = 1;  // here""", before="""
        float* local = reinterpret_cast<float*>(Scratch<float>(8).GetPhyAddr());
        Scratch<float>(8).GetPhyAddr();"""),
    threads("thread-computes-on-unwritten-ub", "unwritten-data", SILENT, 8, """
        __ubuf__ float tile[8];
        if (t < 7 || fixed) tile[t] = 1;
        z[t] = tile[t] + 1;  // here"""),
    threads("thread-copies-unwritten-ub-out", "unwritten-data", SILENT, 8, """
        __ubuf__ float tile[8], copy[8];
        if (t < 7) tile[t] = 1;
        copy[t] = tile[t];  // here
        if (t < 7 || !fixed) z[t] = copy[t];"""),
    threads("thread-copies-unwritten-halves-out", "unwritten-data", SILENT, 1, """
        __ubuf__ half tile[2], copy[2];
        tile[0] = 1;
        for (int i = 0; i < 2; ++i) copy[i] = tile[i];  // here
        z[1] = 1;
        reinterpret_cast<half*>(z)[0] = copy[!fixed];"""),
    threads("atomic-on-unwritten-ub", "unwritten-data", SILENT, 1, """
        __ubuf__ uint32_t count;
        if (fixed) count = 0;
        own::asc_atomic_add(&count, 1U);  // here"""),
    threads("pair-at-an-odd-element", "thread-alignment", SILENT, 1, """
        *reinterpret_cast<uint64_t*>(words + (fixed ? 2 : 1)) = 1;  // here"""),
    threads("wide-atomic-in-ub", "thread-address", FAULT, 1, """
        __ubuf__ uint64_t count;
        own::asc_atomic_exch(fixed ? reinterpret_cast<uint64_t*>(words) : &count, 1);  // here"""),
    threads("cached-load-from-ub", "thread-address", FAULT, 1, """
        __ubuf__ float one;
        z[0] = asc_ldcg(fixed ? x : &one);  // here"""),
    faulty("no-room-for-the-cache", "thread-cache", WARNING, """
        __ubuf__ uint8_t most[216 * 1024];
        if (!FIXED) { __ubuf__ uint8_t more[32]; }
        auto body = [](uint32_t) {};
        THREADS(1, body);  // here"""),
    faulty("buffers-reach-the-cache", "thread-cache/buffers", SILENT, """
        Scratch<uint8_t>(216 * 1024 + (FIXED ? 0 : 32));
        auto body = [](uint32_t) {};
        THREADS(1, body);  // here"""),
    threads("thread-writes-in-the-cache", "thread-cache/used", SILENT, 8, """
        if (t < 4 || !fixed) local[120 * 1024 - 4 + t] = 1;  // here""", before="""
        auto* local = (uint8_t*)Scratch<uint8_t>((fixed ? 120 : 121) * 1024).GetPhyAddr();"""),
]  # fmt: skip

CACHE = [
    *(faulty(f"second-load-without-{name}", "thread-cache/stale", SILENT, f"""
        POINTERS;
        auto peek = [&](uint32_t) {{ words[64 * blockIdx.x] = z[1]; }};
        auto change = [&](uint32_t) {{ if (blockIdx.x == 0) z[0] = 1; }};  // other
        auto read = [&](uint32_t) {{
            if (fixed) {{ {mended} }}
            if (blockIdx.x == 1) words[64] = z[0];  // here
        }};
        THREADS(1, peek); SyncAll(); THREADS(1, change); SyncAll(); THREADS(1, read);""", blocks=2)
      for name, mended in {
        "a-flush": "own::asc_dcci_single(z + 31);", "a-whole-flush": "own::asc_dcci_entire(x);",
        "volatile": "const volatile float* newest = z; words[64 * blockIdx.x] = *newest; return;",
        "ldcg": "words[64 * blockIdx.x] = asc_ldcg(z); return;"}.items()),
    faulty("load-after-a-copy", "thread-cache/stale", SILENT, """
        POINTERS;
        auto peek = [&](uint32_t) { words[0] = z[fixed ? 32 : 31]; };
        auto read = [&](uint32_t) { words[0] = z[0]; };  // here
        THREADS(1, peek);
        DataCopy(zGm, Ones(8), 8);  // other
        PipeBarrier<PIPE_ALL>();
        THREADS(1, read);"""),
    # It does not matter which core gets there first.
    *(threads(f"core-{waiter}-waits-in-its-cache", "thread-cache/stale", SILENT, 1, f"""
        if (blockIdx.x != {waiter}) {{
            asc_threadfence();
            words[0] = 1;  // other
        }} else if (fixed) {{
            while (words[0] == 0) own::asc_dcci_single(words);
        }} else {{
            while (words[0] == 0) continue;  // here
        }}""", blocks=2) for waiter in (0, 1)),
    threads("sum-under-a-lock", "thread-cache/stale", SILENT, 33, """
        if (t % 32 != 0) return;
        while (own::asc_atomic_cas(words, 0U, 1U) != 0) continue;
        if (fixed) own::asc_dcci_single(z);
        const float sum = z[0];  // here
        z[t / 64] = sum + 1;  // other
        asc_threadfence();
        own::asc_atomic_exch(words, 0U);""", blocks=2),
]  # fmt: skip

TOGETHER = [
    threads("return-before-the-barrier", "thread-barrier", WARNING, 64, """
        if (t >= 40 && !fixed) return;
        asc_syncthreads();  // here"""),
    threads("a-barrier-in-each-branch", "thread-barrier", WARNING, 64, """
        if (t < 32 || fixed) asc_syncthreads();  // other
        else asc_syncthreads();  // here"""),
    threads("half-a-tile-syncs", "thread-barrier", WARNING, 32, """
        const auto tile = cooperative_groups::tiled_partition<8>(cooperative_groups::this_thread_block());
        if (t < (fixed ? 8 : 4)) tile.sync();  // here"""),
    threads("shuffle-in-threes", "thread-argument", WARNING, 32, """
        z[t] = asc_shfl(x[t], 0, fixed ? 4 : 3);  // here"""),
    faulty("magic-of-zero", "thread-argument/unused", SILENT, """
        uint32_t magic, shift;
        GetUintDivMagicAndShift<uint32_t>(magic, shift, FIXED);  // here"""),
    threads("fast-division-by-zero", "thread-argument", WARNING, 1, """
        words[0] = Simt::UintDiv(7U, magic, shift);  // here""", before="""
        uint32_t magic, shift;
        GetUintDivMagicAndShift<uint32_t>(magic, shift, fixed);"""),
    threads("shuffle-from-a-missing-lane", "idle-lane", SILENT, "fixed ? 32 : 31", """
        z[t] = asc_shfl_down(x[t], 1);  // here"""),
    threads("waiting-for-nobody", "deadlock", FAULT, 33, """
        volatile uint32_t* const flag = words;
        if (t == 0) while (*flag == 0) continue;  // here
        asc_threadfence();
        if (t == 32 && fixed) *flag = 1;"""),
    faulty("too-many-threads", "thread-count", FAULT, """
        auto body = [](uint32_t) {};
        THREADS(FIXED ? dim3(32, 32) : dim3(32, 32, 3), body);  // here"""),
    faulty("vote-of-the-scalar-unit", "thread-call", FAULT, """
        auto body = [](uint32_t) { asc_any(1); };  // here
        FIXED ? THREADS(1, body) : body(0);"""),
    threads("a-thread-traps", "trap", FAULT, 4, """
        if (t == 2 && !fixed) own::__trap();  // here"""),
    threads("thread-reads-a-tensor", "thread-call", FAULT, 1, """
        z[0] = fixed ? x[0] : xGm.GetValue(0);  // here"""),
    # The driver puts these after the arrays of a function that is marked, which a case is not.
    threads("arrays-of-a-thread", "thread-stack", SILENT, "fixed ? 256 : 1024", """
        const opsbuild::emu::simt::StackArray first{1024};
        asc_syncthreads();
        const opsbuild::emu::simt::StackArray second{512};  // here"""),
    faulty("threads-start-threads", "thread-call", FAULT, """
        const bool fixed = FIXED;
        auto inner = [](uint32_t) {};
        auto outer = [&](uint32_t) { if (!fixed) THREADS(1, inner); };  // here
        THREADS(1, outer);"""),
]  # fmt: skip

FAULTY = [*RACES, *MEMORY, *CACHE, *TOGETHER]
