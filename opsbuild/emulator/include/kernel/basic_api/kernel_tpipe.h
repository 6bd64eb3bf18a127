// TPipe and its queues and buffers.
#pragma once

#include "basic_api/kernel_operator_block_sync_intf.h"
#include "basic_api/kernel_operator_data_copy_intf.h"
#include "basic_api/kernel_operator_sys_var_intf.h"
#include "opsbuild_emu/pools.h"
#include "utils/std/tuple.h"

namespace AscendC {

enum class TBufState : uint8_t { FREE, OCCUPIED, ENQUE, DEQUE };

namespace detail {

// The pipes that a queue between two positions orders.
constexpr EventPipes QueuePipes(TPosition source, TPosition destination) {
    using opsbuild::emu::Pipe;
    const Hardware from = GetPhyType(source);
    const Hardware to = GetPhyType(destination);
    if (from == Hardware::L0C) return {Pipe::kCube, Pipe::kFixpipe};
    if (to == Hardware::GM) return {Pipe::kVector, Pipe::kMte3};
    if (to == Hardware::UB) return {Pipe::kMte2, from == Hardware::UB ? Pipe::kMte3 : Pipe::kVector};
    const Pipe producer = from == Hardware::GM ? Pipe::kMte2 : from == Hardware::UB ? Pipe::kMte3 : Pipe::kMte1;
    return {producer, to == Hardware::L1 ? Pipe::kMte1 : to == Hardware::FIXBUF ? Pipe::kFixpipe : Pipe::kCube};
}

// For the EnQue and DeQue that name positions. From VECIN to VECOUT, data goes straight from MTE2 to MTE3.
constexpr EventPipes UserPipes(TPosition source, TPosition destination) {
    using opsbuild::emu::Pipe;
    if (!opsbuild::emu::kKernelArch.namesVectorPipe) return QueuePipes(source, destination);
    const auto at = [](TPosition position, TPosition other) {
        if (position == TPosition::GM) return other == TPosition::VECIN ? Pipe::kMte2 : Pipe::kMte3;
        if (position == TPosition::VECCALC || other == TPosition::GM) return Pipe::kVector;
        return position == TPosition::VECIN ? Pipe::kMte2 : Pipe::kMte3;
    };
    return {at(source, destination), at(destination, source)};
}

inline TBuffAddr AddressOf(TBufHandle buffer, TPosition position) {
    const opsbuild::emu::BufferSlot* slot =
        opsbuild::emu::RequireBuffer(reinterpret_cast<opsbuild::emu::BufferSlot*>(buffer));
    return {slot->bytes, slot->address, buffer, static_cast<uint8_t>(position)};
}

constexpr bool IsUserPath(TPosition source, TPosition destination) {
    const auto named = [](TPosition at) {
        return at == TPosition::GM || (at >= TPosition::VECIN && at <= TPosition::VECCALC);
    };
    return named(source) && named(destination) && (source != TPosition::GM || destination != TPosition::GM);
}

constexpr TPosition SourceOf(TPosition position) {
    switch (position) {
        case TPosition::A2:
            return TPosition::A1;
        case TPosition::B2:
        case TPosition::C2PIPE2GM:
            return TPosition::B1;
        case TPosition::C2:
            return TPosition::C1;
        case TPosition::CO1:
        case TPosition::VECOUT:
        case TPosition::VECCALC:
            return position;
        default:
            return TPosition::GM;
    }
}

constexpr TPosition DestinationOf(TPosition position) {
    return position == TPosition::CO1 ? TPosition::CO2 : position == TPosition::VECOUT ? TPosition::GM : position;
}

}  // namespace detail

struct TQueConfig {
    bool nd2nz = false;
    bool nz2nd = false;
    bool scmBlockGroup = false;
    uint32_t bufferLen = 0;
    uint32_t bufferNumber = 0;
    uint32_t consumerSize = 0;
    TPosition consumer[8] = {};
    bool enableStaticEvtId = false;
    bool enableLoopQueue = false;
};

namespace detail {
template <auto config>
constexpr TQueConfig ConfigOf() {
    if constexpr (std::is_pointer_v<decltype(config)>) {
        return *config;
    } else {
        return {(config & 1) != 0, (config & 2) != 0, (config & 4) != 0};
    }
}
}  // namespace detail

template <TPosition source, TPosition destination, int32_t depth, auto config = 0>
class TQueBind {
public:
    static constexpr TPosition kPosition = GetPhyType(destination) == Hardware::GM ? source : destination;
    static constexpr TQueConfig kConfig = detail::ConfigOf<config>();
    static constexpr bool isTQue = true;

    template <typename T>
    LocalTensor<T> AllocTensor() {
        static_assert(depth != 0, "a queue of depth 0 has only the in-place calls");
        return TensorOf<T>(opsbuild::emu::AllocateSlot(State()));
    }
    template <typename T>
    void AllocTensor(LocalTensor<T>& tensor) {
        static_assert(depth == 0, "the in-place calls need a queue of depth 0");
        tensor = TensorOf<T>(opsbuild::emu::AllocateSlot(State()));
    }
    template <typename T>
    void FreeTensor(const LocalTensor<T>& tensor) {
        opsbuild::emu::FreeSlot(State(), tensor.Slot());
    }

    template <typename T>
    bool EnQue(const LocalTensor<T>& tensor) {
        opsbuild::emu::EnqueueSlot(State(), tensor.Slot(), kPipes.from, kPipes.to);
        return true;
    }
    template <TPosition from, TPosition to, typename T>
    bool EnQue(const LocalTensor<T>& tensor) {
        constexpr detail::EventPipes pipes = PipesBetween<from, to>();
        opsbuild::emu::EnqueueSlot(State(), tensor.Slot(), pipes.from, pipes.to);
        return true;
    }
    template <typename T>
    LocalTensor<T> DeQue() {
        static_assert(depth != 0, "a queue of depth 0 has only the in-place calls");
        return TensorOf<T>(opsbuild::emu::DequeueSlot(State(), nullptr, kPipes.to));
    }
    template <typename T>
    void DeQue(LocalTensor<T>& tensor) {
        static_assert(depth == 0, "the in-place calls need a queue of depth 0");
        tensor = TensorOf<T>(opsbuild::emu::DequeueSlot(State(), tensor.Slot(), kPipes.to));
    }
    template <TPosition from, TPosition to, typename T>
    LocalTensor<T> DeQue() {
        return TensorOf<T>(opsbuild::emu::DequeueSlot(State(), nullptr, PipesBetween<from, to>().to));
    }

    // The same steps on a bare handle.
    TBufHandle AllocBuffer() { return reinterpret_cast<TBufHandle>(opsbuild::emu::AllocateSlot(State())); }
    bool EnQue(TBufHandle buffer) {
        opsbuild::emu::EnqueueSlot(State(), reinterpret_cast<opsbuild::emu::BufferSlot*>(buffer), kPipes.from,
                                   kPipes.to);
        return true;
    }
    TBufHandle DeQue() { return DeQue<uint8_t>().GetBufferHandle(); }
    void FreeBuffer(TBufHandle buffer) {
        opsbuild::emu::FreeSlot(State(), reinterpret_cast<opsbuild::emu::BufferSlot*>(buffer));
    }

    TBuffAddr GetBufferAddr(TBufHandle buffer) const { return detail::AddressOf(buffer, kPosition); }
    // A device keeps ENQUE and DEQUE only in debugging builds.
    template <typename T>
    TBufState GetState(const LocalTensor<T>& tensor) const {
        const opsbuild::emu::BufferSlot* slot = tensor.Slot();
        const bool isFree = slot == nullptr || slot->state == opsbuild::emu::SlotState::kFree;
        return isFree ? TBufState::FREE : TBufState::OCCUPIED;
    }
    bool VacantInQue() const {
        static_assert(depth != 0, "a queue of depth 0 has only the in-place calls");
        return queue_.Count() < depth;
    }
    bool HasTensorInQue() const {
        static_assert(depth != 0, "a queue of depth 0 has only the in-place calls");
        return queue_.Count() != 0;
    }
    int32_t GetTensorCountInQue() const {
        static_assert(depth != 0, "a queue of depth 0 has only the in-place calls");
        return queue_.Count();
    }
    bool HasIdleBuffer() const {
        static_assert(depth != 0, "a queue of depth 0 has only the in-place calls");
        for (uint32_t index = 0; index < queue_.slotCount; ++index) {
            if (queue_.slots[index].state == opsbuild::emu::SlotState::kFree) return true;
        }
        return false;
    }
    void FreeAllEvent() {
        static_assert(depth != 0, "a queue of depth 0 has only the in-place calls");
        opsbuild::emu::DrainQueue(State());
    }

    // For a user's own pool.
    void InitStartBufHandle(TBufHandle first, uint8_t count, uint32_t bytes) {
        opsbuild::emu::BindQueue(State(), reinterpret_cast<opsbuild::emu::BufferSlot*>(first), count, bytes);
    }
    template <typename Pool>
    void InitBufHandle(Pool* pool, uint32_t index, TBufHandle first, uint32_t address, uint32_t bytes) {
        opsbuild::emu::PlacePoolSlot(pool->emulatedPool, pool->emulatedSlots,
                                     reinterpret_cast<opsbuild::emu::BufferSlot*>(first) + index, address, bytes,
                                     opsbuild::emu::SlotState::kFree);
    }

    opsbuild::emu::Queue& State() {
        queue_.order = order_;  // Set at each use, so that a queue can be copied.
        return queue_;
    }

private:
    static constexpr detail::EventPipes kPipes = detail::QueuePipes(source, destination);

    template <TPosition from, TPosition to>
    static constexpr detail::EventPipes PipesBetween() {
        static_assert(depth != 0, "a queue of depth 0 has only the in-place calls");
        static_assert(detail::IsUserPath(from, to),
                      "the positions must be GM, VECIN, VECOUT or VECCALC, and not both GM");
        return detail::UserPipes(from, to);
    }

    template <typename T>
    static LocalTensor<T> TensorOf(opsbuild::emu::BufferSlot* slot) {
        LocalTensor<T> tensor;
        tensor.Attach(slot, kPosition);
        return tensor;
    }

    opsbuild::emu::Queue queue_{
        opsbuild::emu::MemoryOf(kPosition), kPipes.from,          kPipes.to,         depth,
        static_cast<uint8_t>(kPosition),    kConfig.bufferNumber, kConfig.bufferLen, kConfig.enableLoopQueue};
    opsbuild::emu::BufferSlot* order_[depth + 1] = {};
};

template <TPosition position, int32_t depth, auto config = 0>
class TQue : public TQueBind<detail::SourceOf(position), detail::DestinationOf(position), depth, config> {};

template <TPosition source, int32_t depth = 1, auto config = 0>
using TSCM = TQueBind<source, TPosition::TSCM, depth, config>;

template <TPosition position = TPosition::LCM>
class TBuf {
public:
    static constexpr bool isTQue = false;

    template <typename T>
    LocalTensor<T> Get() const {
        LocalTensor<T> tensor;
        tensor.Attach(opsbuild::emu::RequireBuffer(slot), position);
        return tensor;
    }
    template <typename T>
    LocalTensor<T> Get(uint32_t count) const {
        return GetWithOffset<T>(count, 0);
    }
    template <typename T>
    LocalTensor<T> GetWithOffset(uint32_t count, uint32_t offsetBytes) const {
        LocalTensor<T> tensor = Get<uint8_t>()[offsetBytes].template ReinterpretCast<T>();
        opsbuild::emu::CheckPart(*slot, offsetBytes, detail::BytesOf<PrimT<T>>(count));
        tensor.SetSize(count);
        return tensor;
    }
    // On the device too, a TBuf accepts a queue's calls and orders nothing.
    template <typename T>
    LocalTensor<T> AllocTensor() const {
        return Get<T>();
    }
    template <typename T>
    LocalTensor<T> DeQue() const {
        return Get<T>();
    }
    template <typename T>
    void EnQue(const LocalTensor<T>&) const {}
    template <typename T>
    void FreeTensor(const LocalTensor<T>&) const {}
    template <typename T>
    TBufState GetState(const LocalTensor<T>&) const {
        return TBufState::FREE;
    }
    bool EnQue(TBufHandle) const { return true; }
    TBufHandle DeQue() const { return Get<uint8_t>().GetBufferHandle(); }
    void FreeBuffer(TBufHandle) const {}
    TBuffAddr GetBufferAddr(TBufHandle buffer) const { return detail::AddressOf(buffer, position); }

    // For a user's own pool.
    void InitStartBufHandle(TBufHandle first, uint8_t, uint32_t) {
        slot = reinterpret_cast<opsbuild::emu::BufferSlot*>(first);
    }
    template <typename Pool>
    void InitBufHandle(Pool* pool, uint32_t index, TBufHandle first, uint32_t address, uint32_t bytes) {
        opsbuild::emu::PlacePoolSlot(pool->emulatedPool, pool->emulatedSlots,
                                     reinterpret_cast<opsbuild::emu::BufferSlot*>(first) + index, address, bytes,
                                     opsbuild::emu::SlotState::kPlain);
    }

    opsbuild::emu::BufferSlot* slot = nullptr;
};

class TPipe {
public:
    TPipe() {
        InitSocState();
        Init();
    }
    // A copy goes on from the memory that the original has handed out, and is not another live TPipe.
    TPipe(const TPipe& other) : arena(other.arena) { arena.open = false; }
    TPipe& operator=(const TPipe& other) {
        const bool open = arena.open;
        arena = other.arena;
        arena.open = open;
        return *this;
    }
    ~TPipe() { Destroy(); }

    void Init() {
        opsbuild::emu::OpenArena(arena);
        opsbuild::emu::ThisCore().registers.pipe = this;
    }
    void Reset() {
        opsbuild::emu::ResetArena(arena);
        InitSocState();
    }
    void Destroy() {
        if (opsbuild::emu::runningCore != nullptr) opsbuild::emu::CloseArena(arena, true);
    }
    void DestroyWithoutPipeAll() { opsbuild::emu::CloseArena(arena, false); }

    template <typename Queue>
    bool InitBuffer(Queue& queue, uint8_t count, uint32_t bytes) {
        static_assert(Queue::isTQue, "a TBuf has one buffer: give InitBuffer only its length");
        using namespace opsbuild::emu;
        BufferSlot* slots = Queue::kPosition == TPosition::TSCM
                                ? ReserveTscmSlots(arena, count, bytes, Queue::kConfig.scmBlockGroup)
                                : ReserveSlots(arena, queue.State().memory, count, bytes, SlotState::kFree);
        BindQueue(queue.State(), slots, count, bytes);
        return true;
    }
    // Each tuple has a buffer's address and length.
    template <typename Queue, typename Address, typename Length, typename... Others>
    bool InitBuffer(Queue& queue, const Std::tuple<Address, Length>& first, const Others&... others) {
        static_assert(Queue::isTQue && Queue::kPosition != TPosition::TSCM, "only a TQue's buffers can be placed");
        opsbuild::emu::Queue& state = queue.State();
        opsbuild::emu::BufferSlot* slots = arena.slots + arena.slotCount;
        opsbuild::emu::AddSlot(arena, state.memory, Std::get<0>(first), Std::get<1>(first));
        (opsbuild::emu::AddSlot(arena, state.memory, Std::get<0>(others), Std::get<1>(others)), ...);
        opsbuild::emu::BindQueue(state, slots, 1 + sizeof...(others), Std::get<1>(first));
        return true;
    }
    template <TPosition position>
    bool InitBuffer(TBuf<position>& buffer, uint32_t bytes) {
        buffer.slot = opsbuild::emu::ReserveSlots(arena, opsbuild::emu::MemoryOf(position), 1, bytes,
                                                  opsbuild::emu::SlotState::kPlain);
        return true;
    }

    template <typename Pool>
    bool InitBufPool(Pool& pool, uint32_t bytes) {
        opsbuild::emu::PlacePool(pool.emulatedPool, opsbuild::emu::ReserveLocal(arena, pool.emulatedPool.memory, bytes),
                                 bytes);
        return true;
    }
    template <typename Pool, typename Other>
    bool InitBufPool(Pool& pool, uint32_t bytes, Other& shared) {
        opsbuild::emu::SharePool(pool.emulatedPool, shared.emulatedPool, bytes);
        return true;
    }

    template <TPosition position>
    TBuffAddr GetAbsAddr(int32_t address, int32_t bytes) const {
        return {static_cast<uint32_t>(bytes), static_cast<uint32_t>(address), nullptr, static_cast<uint8_t>(position)};
    }
    template <TPosition position, typename T>
    LocalTensor<T> GetAbsAddr(int32_t address, int32_t count) const {
        LocalTensor<T> tensor;
        tensor.SetAddr(GetAbsAddr<position>(address, count * sizeof(T)));
        return tensor;
    }

    // The spill buffer. Its offsets count elements, as in CANN's source; the documentation says bytes.
    template <typename T>
    void InitSpmBuffer(const GlobalTensor<T>& workspace, int32_t bytes) {
        arena.spillBytes = bytes;
        arena.spill = workspace.AsOperand().data;
    }
    template <typename T>
    void WriteSpmBuffer(const LocalTensor<T>& from, const DataCopyParams& params, int32_t offset = 0) {
        opsbuild::emu::WriteSpill(arena, detail::BytesOf<PrimT<T>>(offset), from.AsOperand(), detail::BurstsOf(params));
    }
    template <typename T>
    void WriteSpmBuffer(const LocalTensor<T>& from, int32_t count, int32_t offset = 0) {
        WriteSpmBuffer(from, WholeBlocksOf(from, count), offset);
    }
    template <typename T>
    void ReadSpmBuffer(const LocalTensor<T>& to, const DataCopyParams& params, int32_t offset = 0) {
        opsbuild::emu::ReadSpill(arena, detail::BytesOf<PrimT<T>>(offset), to.AsOperand(), detail::BurstsOf(params));
    }
    template <typename T>
    void ReadSpmBuffer(const LocalTensor<T>& to, int32_t count, int32_t offset = 0) {
        ReadSpmBuffer(to, WholeBlocksOf(to, count), offset);
    }

    TEventID FetchEventID(HardEvent event) {
        return opsbuild::emu::FindEventId(detail::PipesOf(event).from, detail::PipesOf(event).to, false);
    }
    template <HardEvent event>
    TEventID FetchEventID() {
        return FetchEventID(event);
    }
    template <HardEvent event>
    TEventID AllocEventID() {
        return opsbuild::emu::FindEventId(detail::PipesOf(event).from, detail::PipesOf(event).to, true);
    }
    template <HardEvent event>
    void ReleaseEventID(TEventID id) {
        opsbuild::emu::ReleaseEventId(detail::PipesOf(event).from, detail::PipesOf(event).to, id);
    }

    opsbuild::emu::Arena arena;

private:
    // A count of 0 stands for the tensor's shape.
    template <typename T>
    static DataCopyParams WholeBlocksOf(const LocalTensor<T>& tensor, int32_t count) {
        const int64_t bytes = detail::BytesOf<PrimT<T>>(count != 0 ? count : GetShapeSize(tensor.GetShapeInfo()));
        return {1, static_cast<uint16_t>(bytes / ONE_BLK_SIZE), 0, 0};
    }
};

}  // namespace AscendC

inline AscendC::TPipe* GetTPipePtr() { return static_cast<AscendC::TPipe*>(opsbuild::emu::ThisCore().registers.pipe); }

namespace AscendC {
using ::GetTPipePtr;
}  // namespace AscendC
