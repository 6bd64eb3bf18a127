// The Matmul object's calls: which core does the work, and what the device orders it after and before.
#include <algorithm>
#include <tuple>

#include "machine/core.h"
#include "machine/cube_client.h"
#include "machine/system_workspace.h"
#include "opsbuild_emu/spec/apis/cube.h"
#include "opsbuild_emu/spec/rules/arguments.h"
#include "opsbuild_emu/sync.h"
#include "units/cube/matmul_batches.h"
#include "units/cube/matmul_limits.h"

namespace opsbuild::emu::cube {
namespace {

// For the modes in which one core of a block computes and the others wait for it.
struct Finished {
    std::map<std::pair<uint32_t, uint32_t>, uint64_t> requests;  // By block and object.
};
struct Arrived {
    std::map<std::pair<uint32_t, uint32_t>, uint64_t> calls;  // By block and vector core.
    std::map<uint32_t, MatmulState> asked;                    // By block, what the core that came first has set.
};
struct Meetings {
    uint64_t count = 0;
};

struct Mailbox {};

// The objects of a cube core share its buffers.
struct BufferOwner {
    const MatmulEngine* object = nullptr;
};

bool HasDualMasters(const MatmulKind& kind) { return kind.client && kind.constants.cfg.enableMixDualMaster; }
bool HasFollowers(const MatmulKind& kind) {
    return HasDualMasters(kind) || (kind.client && kind.a.shared && kind.b.shared && kind.halves == Halves::kNone);
}

// The device computes both halves from what the first vector core has set. Here each core computes its own.
void RequireSameProduct(const char* api, const MatmulState& one, const MatmulState& other) {
    const auto productOf = [](const MatmulState& s) {
        return std::tuple(s.a.at.data, s.a.transposed, s.b.at.data, s.b.transposed,
                          s.bias.given ? s.bias.at.data : nullptr, s.m, s.n, s.k, s.orgM, s.orgN, s.orgKa, s.orgKb);
    };
    if (productOf(one) == productOf(other)) return;
    Report(rules::kMatmulCombination, "Work out offsets and tails from GetBlockIdx() / 2.",
           "%s shares one product between two vector cores, which have set different operands or shapes", api);
}

// A client has one place in UB for its messages, so the scalar unit waits until MTE3 has taken the last one from there.
void PostMessage() {
    const SyncToken taken{&CoreLocal<Mailbox>(), 0};
    NoteAcquire(Pipe::kScalar, taken);
    Order(Pipe::kScalar, Pipe::kMte3);
    Barrier(Pipe::kMte3);
    NoteRelease(Pipe::kMte3, taken);
}

int64_t BlockBytes(const MatmulState& state) {
    return int64_t{state.tiling.baseM} * state.tiling.baseN * BitsOf(state.kind->c.type) / 8;
}

void RequireBlock(bool found) {
    if (found) return;
    Report(rules::kMatmul, "Call it once for each block that Iterate computes.", "GetTensorC has no block to fetch");
}

void RequireWorkspace(const char* api, const Operand& workspace) {
    if (workspace.data == nullptr)
        Report(rules::kMatmul, "Call SetWorkspace first.", "%s has no workspace for its results", api);
}

}  // namespace

MatmulEngine::~MatmulEngine() {
    if (memory_ != nullptr) memory_->wasSynchronous = false;
    if (runningCore != nullptr) End();
    delete memory_;
}

MatmulEngine& MatmulEngine::operator=(const MatmulEngine& other) {
    if (this == &other) return *this;
    if (other.computed_ != 0) Unsupported("Matmul", "copied after Iterate has started");
    state_ = other.state_;
    unsent_ = other.unsent_;
    workspace_ = other.workspace_;
    SetBatchNum(other.batchesA_, other.batchesB_);
    ordinal_ = other.ordinal_;
    subBlock_ = other.subBlock_;
    enrolled_ = other.enrolled_;
    Restart();
    return *this;
}

MatmulMemory& MatmulEngine::Scratch() {
    if (memory_ == nullptr) memory_ = new MatmulMemory;
    return *memory_;
}

bool MatmulEngine::Enrol(uint32_t ordinal, const void* systemWorkspace, const Arena* arena) {
    const CoreState& core = ThisCore();
    const MatmulKind& kind = *state_.kind;
    if (core.ratio.cube == 0) {
        Report(rules::kMatmul, "Declare the kernel __cube__ or __mix__(1, 2), or give it a mixed KERNEL_TASK_TYPE.",
               "REGIST_MATMUL_OBJ is in a kernel that has no cube core");
    }
    if (kind.client && core.ratio.vector == 0) {
        Report(rules::kMatmul, "Define ASCENDC_CUBE_ONLY before including lib/matmul_intf.h.",
               "REGIST_MATMUL_OBJ waits for ever: the kernel has no vector core to drive Matmul");
    }
    ordinal_ = ordinal;
    subBlock_ = core.subBlock;
    enrolled_ = true;
    // The cube core goes no further than this, so it has the mode that was set before.
    state_.cubeSaturates = core.registers.saturates;
    if (HasDualMasters(kind)) return true;
    const bool usesUb = kind.a.memory == Memory::kUb || kind.b.memory == Memory::kUb || kind.c.memory == Memory::kUb;
    if (kind.client) ClaimSystemWorkspace(systemWorkspace, usesUb);
    if (kind.client && !core.cube) {
        BecomeCubeClient(kind.a.memory == Memory::kL1 || kind.b.memory == Memory::kL1);
        Validate(apis::kMatmul, Argument{"number of objects in CANN's table", ordinal + 1},
                 Argument{"number of objects", ordinal + 1});
        if (arena != nullptr && arena->slotCount != 0) {
            Report(rules::kArgumentUndocumented, "Register the objects first.",
                   "REGIST_MATMUL_OBJ comes after InitBuffer");
        }
    }
    return core.cube != kind.client;
}

void MatmulEngine::Start(const TCubeTiling* tiling) {
    const MatmulApiStaticTiling& constants = state_.kind->constants;
    TCubeTiling& own = state_.tiling;
    if (tiling != nullptr) own = *tiling;
#define OPSBUILD_FIELD(name) own.name = constants.name != -1 ? constants.name : own.name;
    OPSBUILD_CUBE_TILING_FIELDS(OPSBUILD_FIELD)
#undef OPSBUILD_FIELD
    unsent_ = {};
    SetOrgShape(own.M, own.N, own.Ka, own.Kb);
    state_.m = own.singleCoreM, state_.n = own.singleCoreN, state_.k = own.singleCoreK;
    SetBatchNum(own.BatchNum, own.BatchNum);
    Restart();
}

void MatmulEngine::Restart() {
    computed_ = fetched_ = 0;
    buffered_ = false;
    ForgetPanels();
}

void MatmulEngine::ForgetPanels() {
    if (memory_ != nullptr) memory_->ForgetPanels();
}

void MatmulEngine::End() {
    if (memory_ != nullptr && memory_->wasSynchronous) PostMessage();
    unsent_ = {};
    ForgetPanels();
    if (CoreLocal<BufferOwner>().object == this) CoreLocal<BufferOwner>().object = nullptr;
}

void MatmulEngine::SetOrgShape(int m, int n, int ka, int kb, int kc) {
    unsent_.RequireNone();
    SendOwnMessage("SetOrgShape");
    state_.orgM = m, state_.orgN = n, state_.orgKa = ka, state_.orgKb = kb, state_.orgKc = kc;
    ForgetPanels();
}

void MatmulEngine::SetTail(int m, int n, int k) {
    const auto differs = [](int given, int kept) { return given != -1 && given != kept; };
    unsent_.Note(UnsentSettings::kShape, differs(m, state_.m) || differs(n, state_.n) || differs(k, state_.k));
    if (m != -1) state_.m = m;
    if (n != -1) state_.n = n;
    if (k != -1) state_.k = k;
    ForgetPanels();
}

void MatmulEngine::SetHF32(bool enabled, int32_t mode) {
    SendOwnMessage("SetHF32");
    state_.hf32 = enabled, state_.hf32TiesAway = mode == 1;
}

void MatmulEngine::SetUserDefInfo(uint64_t info) {
    SendOwnMessage("SetUserDefInfo");
    state_.userInfo = info;
}

bool MatmulEngine::SendsMessages() const {
    return state_.kind->client && !HasDualMasters(*state_.kind) && Computes() && CurrentArch().reachesCubeThroughGm;
}

void MatmulEngine::SendOwnMessage(const char* api) {
    if (!SendsMessages()) return;
    unsent_.Discard(api);
    PostMessage();
}

void MatmulEngine::SetQuantScalar(uint64_t parameter) {
    unsent_.Note(UnsentSettings::kQuantisation, !state_.hasQuantScalar || state_.quantScalar != parameter);
    state_.quantScalar = parameter;
    state_.hasQuantScalar = true;
    state_.quantVector.given = false;
}

void MatmulEngine::SetInput(MatmulInput& input, const Operand& at, uint32_t localBytes, bool transposed) {
    if (&input != &state_.sparseIndex) {
        const auto setting = &input == &state_.a      ? UnsentSettings::kA
                             : &input == &state_.b    ? UnsentSettings::kB
                             : &input == &state_.bias ? UnsentSettings::kBias
                                                      : UnsentSettings::kQuantisation;
        const bool same = input.given && input.at.data == at.data && input.transposed == transposed;
        unsent_.Note(setting, !same || at.memory == Memory::kUb);
    }
    const bool isFactor = &input == &state_.a || &input == &state_.b;
    const bool byColumns = isFactor && (&input == &state_.a ? state_.kind->a : state_.kind->b).ByColumns();
    input = {at, true, transposed != byColumns, 0, -1};
    if (&input != &state_.quantVector) Restart();
    if (at.memory != Memory::kUb) return;
    if (ThisCore().cube) Unsupported("Matmul", "with an operand in UB, on a cube core");
    input.snapshot = reinterpret_cast<uint8_t*>(&input) - reinterpret_cast<uint8_t*>(&state_);
    Order(Pipe::kVector, Pipe::kMte3);
    Instruction instruction(apis::kSetTensor);
    const Span span = instruction.Read(at, 0, localBytes);
    Scratch().snapshots[input.snapshot] = {{span.start, span.start + span.bytes}, FindTainted(instruction, span)};
}

void MatmulEngine::SetScalar(MatmulInput& input, float value) {
    if ((&input == &state_.a ? state_.kind->a : state_.kind->b).format != CubeFormat::SCALAR) {
        Report(rules::kMatmul, "Give its MatmulType CubeFormat::SCALAR.",
               "a matrix that is not a scalar is set to one");
    }
    unsent_.Note(&input == &state_.a ? UnsentSettings::kA : UnsentSettings::kB, !input.given || input.scalar != value);
    input = {{}, true, false, value, -1};
    Restart();
}

bool MatmulEngine::Computes() const {
    const MatmulKind& kind = *state_.kind;
    if (!kind.client || HasDualMasters(kind)) return ThisCore().cube;
    return !ThisCore().cube && (!HasFollowers(kind) || ThisCore().subBlock == 0);
}

// A client's request leaves through MTE3, behind whatever that pipe has written.
bool MatmulEngine::Begin(const char* api) {
    if (state_.kind->client && !enrolled_) {
        Report(rules::kMatmul, "Pass it to REGIST_MATMUL_OBJ, or define ASCENDC_CUBE_ONLY for a kernel on cube cores.",
               "a Matmul object sends a request before it has been registered with the cube core");
    }
    // A message with an operand in it starts a product afresh, and switches off a bias that it does not carry.
    const bool restarts = unsent_.Has(UnsentSettings::kA) || unsent_.Has(UnsentSettings::kB);
    if (SendsMessages() && restarts && !unsent_.Has(UnsentSettings::kBias)) DisableBias();
    unsent_.Send(api);
    if (!Computes()) return false;
    if (ThisCore().cube) {
        const MatmulEngine*& owner = CoreLocal<BufferOwner>().object;
        if (owner != nullptr && owner != this) {
            Report(rules::kArgumentUndocumented, "Call End on the other first.",
                   "a Matmul object computes while another has not been ended");
        }
        owner = this;
        return true;
    }
    Order(Pipe::kMte3, Pipe::kCube);
    // Its copies into L1 were earlier requests to the same cube core.
    for (const MatmulInput* input :
         {&state_.a, &state_.b, &state_.bias, &state_.quantVector, &state_.scaleA, &state_.scaleB}) {
        if (input->at.memory == Memory::kL1) Order(Pipe::kMte2, Pipe::kCube);
    }
    return true;
}

// One product serves a block's vector cores, so it starts when all have asked, and after what their MTE3 has written.
void MatmulEngine::Meet(const char* api) {
    const CoreState& core = ThisCore();
    TakeTurn();
    auto& calls = LaunchLocal<Arrived>().calls;
    const uint64_t meeting = ++CoreLocal<Meetings>().count;
    if (state_.kind->halves != Halves::kNone) {
        MatmulState& asked = LaunchLocal<Arrived>().asked[core.block];
        calls[{core.block, 1 - core.subBlock}] == meeting ? RequireSameProduct(api, asked, state_)
                                                          : void(asked = state_);
    }
    if (!core.cube) {
        uint64_t& own = calls[{core.block, core.subBlock}];
        own = meeting;
        NoteRelease(Pipe::kMte3, {&own, meeting});
    }
    for (uint32_t other = 0; Computes() && other < core.ratio.vector; ++other) {
        const uint64_t& arrived = calls[{core.block, other}];
        WaitUntil(api, [&] { return arrived >= meeting; });
        NoteAcquire(core.cube ? Pipe::kScalar : Pipe::kCube, {&arrived, meeting});
    }
}

void MatmulEngine::Finish(const char* api, bool sync) {
    ++requests_;
    if (SendsMessages()) {
        PostMessage();
        Scratch().wasSynchronous = sync;
    }
    if (HasFollowers(*state_.kind) && Computes()) {
        TakeTurn();
        uint64_t& finished = LaunchLocal<Finished>().requests[{ThisCore().block, ordinal_}];
        finished = requests_;
        NoteRelease(Pipe::kFixpipe, {&finished, requests_});
    }
    if (sync) Await(api);
}

void MatmulEngine::Await(const char* api) {
    if (!state_.kind->client || ThisCore().cube) return;
    if (Computes()) {
        Order(Pipe::kCube, Pipe::kFixpipe);
        return Order(Pipe::kFixpipe, Pipe::kScalar);
    }
    TakeTurn();
    const uint64_t& finished = LaunchLocal<Finished>().requests[{ThisCore().block, ordinal_}];
    WaitUntil(api, [&] { return finished >= requests_; });
    NoteAcquire(Pipe::kScalar, {&finished, requests_});
}

void MatmulEngine::AwaitNotice(const char* api) {
    if (state_.kind->client && !HasFollowers(*state_.kind) && !ThisCore().cube && notices_-- == 0) {
        Report(rules::kMatmul, "Make the call asynchronous, with waitIterateAll or waitIterateBatch true.",
               "%s waits for ever: no call has asked the cube core to say when it is done", api);
    }
    Await(api);
}

bool MatmulEngine::ComputeNext(bool sync, bool accumulates, const Operand* accumulator) {
    const Api& api = apis::kIterate;
    if (state_.kind->constants.cfg.scheduleType == ScheduleType::OUTER_PRODUCT)
        Unsupported(api.name, "with OUTER_PRODUCT");
    CheckMode(api, *state_.kind, ITERATE_MODE_NORMAL);
    BlockProduct product(api, state_, Scratch());
    if (computed_ >= product.Count()) return false;
    if (computed_++ == 0) buffered_ = state_.kind->client && !sync;
    if (state_.kind->halves != Halves::kNone) {
        if (buffered_) Unsupported(api.name, "asynchronously, with C in halves");
        Meet(api.name);
    }
    if (!buffered_) {
        if (Begin(api.name)) product.Compute(product.At(computed_ - 1), accumulates, accumulator);
        if (state_.kind->client) Finish(api.name, true);
    } else if (computed_ == 1) {
        RequireWorkspace("an asynchronous Iterate", workspace_);
        for (int64_t index = 0; index < product.Count() && Begin(api.name); ++index) {
            product.Compute(product.At(index), accumulates);
            product.Store(product.At(index), {Advanced(workspace_, index * BlockBytes(state_)), 0, true});
        }
        Finish(api.name, false);
    }
    return true;
}

uint8_t* MatmulEngine::FetchFromWorkspace() {
    if (!buffered_)
        Report(rules::kMatmul, "Call Iterate<false>() first.", "GetTensorC finds no block in the workspace");
    Await("GetTensorC");
    return workspace_.data + fetched_++ * BlockBytes(state_);
}

void MatmulEngine::FetchBlock(bool sync, const Operand& to, uint8_t atomic, bool sequential, const Operand* alsoTo) {
    const Api& api = apis::kGetTensorC;
    BlockProduct product(api, state_, Scratch());
    RequireBlock(computed_ != 0 && computed_ <= product.Count());
    if (buffered_) Unsupported(api.name, "into global memory after an asynchronous Iterate");
    if (Begin(api.name)) {
        const Block block = product.At(computed_ - 1);
        if (to.memory == Memory::kUb || alsoTo != nullptr) Order(Pipe::kMte2, Pipe::kFixpipe);
        product.Store(block, {to, atomic, sequential});
        if (alsoTo != nullptr) product.Store(block, {*alsoTo, 0, sequential});
    }
    Finish(api.name, sync || to.memory == Memory::kUb);
}

void MatmulEngine::FetchBuffered(const Operand& to, uint32_t room, bool waits) {
    const Api& api = apis::kGetTensorC;
    const BlockProduct product(api, state_, Scratch());
    RequireBlock(fetched_ < product.Count());
    const int64_t bytes = std::min<int64_t>(product.StoredBytes(product.At(fetched_)), room);
    const Operand from{FetchFromWorkspace(), Memory::kGlobal};
    Instruction(api, Pipe::kMte2).Move(to, 0, from, 0, bytes);
    if (waits) Order(Pipe::kMte2, Pipe::kVector);
}

void MatmulEngine::FetchPadded(const Operand& to, Bursts rows) {
    if (!buffered_) Unsupported("GetTensorC", "with doPad after a synchronous Iterate");
    const DType type = state_.kind->c.type;
    const auto padding = static_cast<uint32_t>(RoundUp(rows.length, RowElements(type)) - rows.length);
    rows.length *= BitsOf(type) / 8;
    CopyPadded(to, {FetchFromWorkspace(), Memory::kGlobal}, rows, BitsOf(type), type, {true, 0, padding, 0});
    Order(Pipe::kMte2, Pipe::kVector);
}

void MatmulEngine::ComputeAll(bool sync, const Operand& to, uint8_t atomic, bool sequential, bool fake) {
    const Api& api = apis::kIterateAll;
    CheckMode(api, *state_.kind, ITERATE_MODE_ALL);
    Restart();
    if (fake) unsent_ = {};
    if ((HasFollowers(*state_.kind) && to.memory == Memory::kGlobal) || state_.kind->halves != Halves::kNone)
        Meet(api.name);
    if (!fake && Begin(api.name)) {
        if (state_.kind->constants.cfg.isPartialOutput) Unsupported(api.name, "with isPartialOutput");
        if (to.memory == Memory::kUb) Order(Pipe::kMte2, Pipe::kFixpipe);
        // Only the cube core's server for clients writes sequentially.
        sequential = sequential && !ThisCore().cube;
        BlockProduct product(api, state_, Scratch());
        Operand next = to;
        for (int64_t index = 0; index < product.Count(); ++index) {
            const Block block = product.At(index);
            if (to.memory == Memory::kL0c) {
                product.Compute(block, false, &next);
                next.data += RoundUp(block.m.count, kStrip) * Parts(block.n.count, kStrip) * kStripRowBytes;
            } else {
                product.Compute(block, false);
                product.Store(block, {next, atomic, sequential});
                next.data += sequential ? BlockBytes(state_) : 0;
            }
        }
        ForgetPanels();
    }
    Finish(api.name, sync);
}

void MatmulEngine::ComputeBatches(bool sync, const Operand& to, const Batches& batches, uint32_t rounds) {
    const Api& api = &to == &workspace_ ? apis::kIterateNBatch : apis::kIterateBatch;
    if (&to == &workspace_) RequireWorkspace(api.name, workspace_);
    CheckMode(api, *state_.kind, &to == &workspace_ ? ITERATE_MODE_N_BATCH : ITERATE_MODE_BATCH);
    if (!sync && to.memory == Memory::kUb) {
        Report(rules::kArgumentUndocumented, "Leave sync true.", "%s into UB is documented only as synchronous",
               api.name);
    }
    Restart();
    if (to.memory == Memory::kUb) Order(Pipe::kMte2, Pipe::kFixpipe);
    for (uint32_t round = 0; round < rounds && Begin(api.name); ++round)
        MultiplyBatches(api, state_, Scratch(), to, batches, round);
    Finish(api.name, sync);
}

uint8_t* MatmulEngine::FetchBatches(uint32_t a, uint32_t b, const Operand* to) {
    const Api& api = apis::kGetBatchTensorC;
    RequireWorkspace(api.name, workspace_);
    Await(api.name);
    const int64_t round = fetched_++;
    if (to == nullptr) {
        return workspace_.data + round * std::max(a, b) * state_.m * state_.n * BitsOf(state_.kind->c.type) / 8;
    }
    const Batches batches{a, b, 0, 0, false, false, 0};
    GatherBatches(api, state_, *to, Advanced(workspace_, ResultOffset(state_, batches, round)), batches);
    return nullptr;
}

}  // namespace opsbuild::emu::cube
