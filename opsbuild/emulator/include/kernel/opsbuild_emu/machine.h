// The machine as kernel APIs see it: the running core, its memories, instructions, waiting and findings.
#pragma once

#include "opsbuild_emu/device.h"
#include "opsbuild_emu/dtype.h"
#include "opsbuild_emu/spec/api.h"

#define OPSBUILD_EMU_PRINTF(format) __attribute__((__format__(__printf__, format, format + 1)))

namespace opsbuild::emu {

constexpr uint32_t kBlockBytes = 32;
constexpr uint32_t kBlocksPerRepeat = 8;
constexpr uint32_t kRepeatBytes = kBlockBytes * kBlocksPerRepeat;

OPSBUILD_EMU_API const char* NameOf(Pipe pipe);
OPSBUILD_EMU_API const char* NameOf(Memory memory);

enum class Atomic : uint8_t { kNone, kAdd, kMax, kMin };

// Which SetDeqScale was called last.
enum class DeqForm : uint8_t { kNone, kHalf, kFloat, kTable };

constexpr uint64_t kInitialControl = 0x1000000000000008;

struct Registers {
    uint64_t maskLow = ~0ULL;  // In counter mode, the number of elements.
    uint64_t maskHigh = ~0ULL;
    bool counterMode = false;
    bool saturates = false;  // Results of 16 bits are never infinite or NaN.
    Atomic atomic = Atomic::kNone;
    DType atomicType = DType::kFloat;
    uint64_t padValue = 0;
    uint64_t deqScale = 0;
    DeqForm deqForm = DeqForm::kNone;
    void* pipe = nullptr;  // The live TPipe.
    uint8_t* systemWorkspace = nullptr;
    uint64_t control = kInitialControl;  // The control register's bits that have no field here: see control.h.
};

constexpr uint32_t kNoThread = ~0U;

struct CoreState {
    bool cube;
    bool observed;   // An observer is listening, so every access must be announced.
    uint32_t index;  // Among the cores that run together: each block's cube core, then its vector cores.
    uint32_t block;
    uint32_t subBlock;
    uint32_t blocks;
    CoreRatio ratio;
    ArchId arch;
    uint32_t thread = kNoThread;  // The SIMT thread that is running on it.
    uint64_t run;                 // Differs for every block of every launch.
    // The low 32 bits of an address in UB are the device's address. A block's cores share its L1.
    uint8_t* base[kMemories];
    uint32_t capacity[kMemories];
    Registers registers;
};

extern OPSBUILD_EMU_API __thread CoreState* runningCore __attribute__((tls_model("initial-exec")));

[[noreturn]] OPSBUILD_EMU_API void FailOutsideKernel();

__attribute__((always_inline)) inline CoreState& ThisCore() {
    if (runningCore == nullptr) FailOutsideKernel();
    return *runningCore;
}

// For an API's template: refuses at compile time the element types that CANN does.
#define OPSBUILD_REFUSE_TYPES(row, T)                                                                       \
    static_assert(::opsbuild::emu::Compiles(::opsbuild::emu::apis::k##row, ::opsbuild::emu::kKernelArch.id, \
                                            ::opsbuild::emu::kDType<T>),                                    \
                  #row " does not take this element type on this architecture")

// State of an API family that each core has for itself, and that starts afresh with the kernel.
template <typename State>
State& CoreLocal() {
    static thread_local State state;
    static thread_local uint64_t run;
    if (run != ThisCore().run) {
        state = State{};
        run = ThisCore().run;
    }
    return state;
}

OPSBUILD_EMU_API uint64_t LaunchSerial();

// The same, shared by the cores of a launch. Call TakeTurn first.
template <typename State>
State& LaunchLocal() {
    static State state;
    static uint64_t launch;
    if (launch != LaunchSerial()) {
        state = State{};
        launch = LaunchSerial();
    }
    return state;
}

struct BufferSlot;

// Where a tensor starts.
struct Operand {
    uint8_t* data;
    Memory memory;
    const uint8_t* limit = nullptr;    // The end of a local tensor's buffer, if it is known.
    const BufferSlot* slot = nullptr;  // The buffer, if it came from a TPipe.
    uint32_t lease = 0;                // The buffer's, when the tensor was made.
};

struct Span {
    const uint8_t* start;
    size_t bytes;
    Memory memory;
};

// Bytes of a vector register. `owner` is any address that tells it from the core's other registers.
struct RegisterSpan {
    const void* owner;
    uint32_t offset;
    uint32_t bytes;
};

constexpr uint8_t kGarbage = 0xa5;

// What written bytes are computed from. Each span is cut into `parts` equal parts, and part i of the result depends
// on part i of each source. The checker follows unwritten data this way; with no sources the result counts as written.
struct Sources {
    const Span* spans = nullptr;
    size_t count = 0;
    size_t parts = 1;
    const RegisterSpan* registers = nullptr;
    size_t registerCount = 0;
    // If set, the bytes count as unwritten while they hold kGarbage. It ends the clause "which <API> ...".
    const char* garbage = nullptr;
};

// What a call can show Validate, besides a plain DType: its two types, an operand in its role, or an argument.
struct Converts {
    DType from;
    DType to;
    Rounding rounding = Rounding::kDefault;
};
struct Placed {
    apis::Place Api::* role;
    const Operand& operand;
};
inline Placed Dst(const Operand& operand) { return {&Api::dst, operand}; }
inline Placed Src(const Operand& operand) { return {&Api::src, operand}; }
inline Placed Src1(const Operand& operand) { return {&Api::src1, operand}; }
inline Placed Extra(const Operand& operand) { return {&Api::extra, operand}; }
struct Argument {
    const char* name;
    int64_t value;
};

OPSBUILD_EMU_API void ValidateOne(const Api& api, DType type);
OPSBUILD_EMU_API void ValidateOne(const Api& api, const Converts& types);
OPSBUILD_EMU_API void ValidateOne(const Api& api, const Placed& placed);
OPSBUILD_EMU_API void ValidateOne(const Api& api, const Argument& argument);

// Validates a conversion. False if the chip lacks its rounding mode, so that a device issues no instruction.
OPSBUILD_EMU_API bool ValidateRounding(const Api& api, const Converts& types);

// Holds each fact, in turn, to the API's row, and reports the rule that it breaks.
template <typename... Facts>
void Validate(const Api& api, const Facts&... facts) {
    (ValidateOne(api, facts), ...);
}

// One API call on one pipe. Every access goes through it, which checks the bounds and tells the observers.
// Offsets are in bytes from the operand's start.
class OPSBUILD_EMU_API Instruction {
public:
    explicit Instruction(const Api& row);
    // For a row with kVariousPipes.
    Instruction(const Api& row, Pipe pipe);
    ~Instruction();
    Instruction(const Instruction&) = delete;

    Span Read(const Operand& operand, int64_t offset, size_t bytes);
    // Returns where the caller puts the bytes. Not for global memory, which takes Move or Store.
    uint8_t* Write(const Operand& operand, int64_t offset, size_t bytes, const Sources& sources = {});
    // Copies between any memories. Into global memory, transfers honour the atomic mode.
    void Move(const Operand& to, int64_t toOffset, const Operand& from, int64_t fromOffset, size_t bytes);
    // The same for bytes that the caller has computed.
    void Store(const Operand& to, int64_t offset, const void* values, size_t bytes, const Sources& sources = {});

    const Api& row;
    const Pipe pipe;
    const char* const api;  // The row's name.
    // Work done, for the profile.
    uint64_t repeats = 0;
    uint64_t activeLanes = 0;
    uint64_t lanes = 0;
    uint64_t multiplyAdds = 0;
};

// False for the pipes that this kind of core lacks. The device skips their instructions.
OPSBUILD_EMU_API bool HasPipe(Pipe pipe);

// GetValue, SetValue and operator(), whose caller may do either.
OPSBUILD_EMU_API const void* ScalarRead(const Operand& operand, int64_t offset, size_t bytes);
OPSBUILD_EMU_API void ScalarWrite(const Operand& operand, int64_t offset, const void* value, size_t bytes);
OPSBUILD_EMU_API void* ScalarReference(const Operand& operand, int64_t offset, size_t bytes);

// Returns once every core before this one has blocked or finished, so that what follows (an atomic, printed text,
// shared state) happens in the same order with any number of threads.
OPSBUILD_EMU_API void TakeTurn();
// Takes the turn, then lets other cores run until `ready` holds. If it never can, a deadlock in `api` is reported.
OPSBUILD_EMU_API void WaitUntil(const char* api, bool (*ready)(const void* context), const void* context);
template <typename Ready>
void WaitUntil(const char* api, const Ready& ready) {
    WaitUntil(api, [](const void* context) { return (*static_cast<const Ready*>(context))(); }, &ready);
}
// The core may be spinning on global memory: now and then, let the others run.
OPSBUILD_EMU_API void NotePolling();
// The same, if a read from here looks like one turn of such a loop. Call it before the instruction starts.
OPSBUILD_EMU_API void NoteGlobalRead(const Operand& operand, size_t bytes);

// Tells the checker that what `pipe` has done before a release comes before what follows an acquire of the same token.
// Releases of one token add up. `owner` is any address that keeps one mechanism's tokens apart from another's.
struct SyncToken {
    const void* owner;
    uint64_t number;
};
OPSBUILD_EMU_API void NoteRelease(Pipe pipe, SyncToken token);
OPSBUILD_EMU_API void NoteAcquire(Pipe pipe, SyncToken token);

// Records a finding, which names the kernel, the core and the user's line by itself. `fix` says what to change.
// It does not return if the rule stops the kernel.
OPSBUILD_EMU_API void Report(const Rule& rule, const char* fix, const char* format, ...) OPSBUILD_EMU_PRINTF(3);
// The same for a rule that stops, by its name, for the compiler's built-ins.
[[noreturn]] OPSBUILD_EMU_API void Fault(const char* name, const char* fix, const char* message);

}  // namespace opsbuild::emu
