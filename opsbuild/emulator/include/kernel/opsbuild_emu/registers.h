// dav-3510's vector registers, and their instructions with every template argument as a value.
#pragma once

#include "opsbuild_emu/machine.h"

namespace opsbuild::emu::reg {

constexpr uint32_t kBytes = 256;

// Names why a byte has no defined value, until the vector function ends. 0 for a byte that has one.
using Mark = uint8_t;

// What the checker knows of a register of any kind.
struct Tracked {
    Tracked() : life(0) {}

    uint64_t loads;  // A bit for each load that its value has waited for.
    uint32_t life;   // The vector function that wrote it, or 0.
};

// One layout serves every element type, since kernels cast between them.
struct Register : Tracked {
    Register() {}

    bool isMarked;  // Otherwise `marks` is not in use.
    alignas(16) uint8_t bytes[kBytes];
    Mark marks[kBytes];
};

// A bit for each byte of a register. An element obeys that of its first byte.
struct Predicate : Tracked {
    Predicate() {}

    Mark mark;
    uint64_t bits[4];
    uint64_t unsure[4];  // The bits that `mark` applies to. Not in use while that is 0.
};

// Part of a block of UB, between two unaligned loads or stores.
struct Alignment {
    Alignment() : block(-1), first(0), end(0) {}

    int32_t block;  // Its address.
    uint8_t first;  // The bytes that wait to be stored.
    uint8_t end;
    uint64_t loads;  // As in Tracked, and the register that they came from.
    const void* own;
    uint8_t bytes[kBlockBytes];
    Mark marks[kBlockBytes];
};

struct Offset {
    int32_t bytes = 0;
    uint32_t step = kBytes;  // That of the innermost loop.
};

enum class Op : uint8_t {
    kNone,
    kMove,
    kAbs,
    kNeg,
    kNot,
    kRelu,
    kExp,
    kLn,
    kLog2,
    kLog10,
    kSqrt,
    kRound,
    kAdd,
    kSub,
    kMul,
    kDiv,
    kMax,
    kMin,
    kAnd,
    kOr,
    kXor,
    kShiftLeft,
    kShiftRight,
    kLeakyRelu,
    kAbsSub,
    kMulAddDst,
    kMulDstAdd,
    kSelect,
    // In the order of CMPMODE.
    kLess,
    kGreater,
    kEqual,
    kLessOrEqual,
    kGreaterOrEqual,
    kUnequal
};

// An operand's elements, and what the instruction does with them. It fits one of the host's registers.
struct alignas(8) Form {
    DType type;
    uint8_t size;  // Of an element, or of two of 4 bits.
    bool isPair;   // Two registers, with each element's low half in the first.
    Op op;
    bool merges;           // Idle lanes keep their values, in place of becoming zero.
    bool keepsSubnormals;  // For the operations that flush them.
    Rounding rounding;
    uint8_t slot;  // Which of the narrow elements within a wide one, or which half of a register.
};

// While one lives, the core is in a vector function. They nest.
class OPSBUILD_EMU_API Scope {
public:
    Scope();
    ~Scope();
    Scope(const Scope&) = delete;

    const bool runs;  // A cube core skips it.
};

// Without the driver or tikicpulib's launcher, a __simd_vf__ function that is called directly opens no Scope.
extern OPSBUILD_EMU_API bool hasUnmarkedFunctions;

// The pointer that the next load's or store's address was made from, if the driver can tell (vector_functions.py).
extern OPSBUILD_EMU_API __thread const volatile void* origin __attribute__((tls_model("initial-exec")));

template <typename T>
__attribute__((always_inline)) inline void NoteOrigin(T pointer) {
    if constexpr (std::is_pointer_v<T>) origin = pointer;
}

// Sources may be the destination. A null mask has every bit set.
using In = const Register*;
using Mask = const Predicate*;

// Lane by lane. An operation with one source takes it twice.
OPSBUILD_EMU_API void Lanewise(const Api& api, Form form, Register* dst, In left, In right, Mask mask);
OPSBUILD_EMU_API void WithScalar(const Api& api, Form form, Register* dst, In left, uint64_t right, Mask mask);
OPSBUILD_EMU_API void CompareLanes(const Api& api, Form form, Predicate& dst, In left, In right, Mask mask);
OPSBUILD_EMU_API void CompareWithScalar(const Api& api, Form form, Predicate& dst, In left, uint64_t right, Mask mask);
OPSBUILD_EMU_API void MultiplyWide(const Api& api, Form form, Register* low, Register* high, In left, In right,
                                   Mask mask);
// A subtraction carries where it does not borrow. `carryIn` may be null.
OPSBUILD_EMU_API void WithCarry(const Api& api, Form form, Predicate& carry, Register* dst, In left, In right,
                                Mask carryIn, Mask mask);

// Between element types. The operation and its options are those of `to`.
OPSBUILD_EMU_API void CastLanes(const Api& api, Form to, Form from, bool saturates, Register* dst, Register* src,
                                Mask mask);
OPSBUILD_EMU_API void ExpOfDifference(const Api& api, Form to, Form from, Register* dst, In left, In right, Mask mask);
OPSBUILD_EMU_API void CastProduct(const Api& api, Form to, Register* dst, In src, float factor, Mask mask);
OPSBUILD_EMU_API void Magnitude(const Api& api, Form to, Form from, Register* dst, In src, Mask mask);
// Keeps each element's low half, or doubles its width.
OPSBUILD_EMU_API void Repack(const Api& api, Form to, Form from, Register* dst, In src);

// Across lanes.
OPSBUILD_EMU_API void Fill(const Api& api, Form form, Register* dst, uint64_t value, Mask mask);
OPSBUILD_EMU_API void Spread(const Api& api, Form form, Register* dst, In src, Mask mask);
OPSBUILD_EMU_API void Sequence(const Api& api, Form form, Register* dst, uint64_t least, bool descends);
OPSBUILD_EMU_API void Weave(const Api& api, Form form, bool undoes, Register* dst0, Register* dst1, In src0, In src1);
OPSBUILD_EMU_API void Permute(const Api& api, Form form, Register* dst, In src, In index);
OPSBUILD_EMU_API void Compress(const Api& api, Form form, bool counts, Register* dst, In src, Mask mask);
OPSBUILD_EMU_API void CountBefore(const Api& api, Form form, Register* dst, Mask mask);
OPSBUILD_EMU_API void CountValues(const Api& api, uint32_t least, bool accumulates, Register* dst, In src, Mask mask);
// Each `group` lanes give one result. A maximum or minimum of all lanes gives its index too.
OPSBUILD_EMU_API void ReduceLanes(const Api& api, Form to, Form from, uint32_t group, Register* dst, In src, Mask mask);

// Masks. An element has `stride` bits of one.
OPSBUILD_EMU_API void SetFirst(const Api& api, Predicate& dst, uint32_t stride, uint32_t count);
OPSBUILD_EMU_API void SetEvery(const Api& api, Predicate& dst, uint32_t bits);
OPSBUILD_EMU_API void CombineMasks(const Api& api, Op op, Predicate& dst, Mask left, Mask right, Mask mask);
OPSBUILD_EMU_API void WeaveMasks(const Api& api, uint32_t stride, bool undoes, Predicate& dst0, Predicate& dst1,
                                 Mask src0, Mask src1);
OPSBUILD_EMU_API void RepackMask(const Api& api, bool widens, bool high, Predicate& dst, Mask src);
// From the bits at this byte of a register, or from those of SetVectorMask if `src` is null.
OPSBUILD_EMU_API void MaskFromBits(const Api& api, uint32_t stride, Predicate& dst, In src, uint32_t offset);

// How a contiguous load or store lays elements out.
enum class Layout : uint8_t {
    kWhole,
    kFirst,     // One element: a load repeats it.
    kToBlocks,  // Each element fills a block.
    kTwice,     // Each element, or bit of a mask, is repeated.
    kEveryOther,
    kHalves,  // UB holds each element's low half.
    kQuarters,
    kWoven,  // Two registers' elements alternate.
};
struct alignas(4) Spacing {
    Layout layout;
    uint8_t size;  // Of an element in the register.
    bool isPair;
};

// A pointer may be the device's own address in UB. Offsets and steps are in bytes. `step` is only checked.
using Address = const volatile void*;
OPSBUILD_EMU_API void LoadAligned(Spacing spacing, Register* dst, Register* dst1, Address from, int64_t offset,
                                  int64_t step);
OPSBUILD_EMU_API void StoreAligned(Spacing spacing, Address to, In src, In src1, Mask mask, int64_t offset,
                                   int64_t step);
OPSBUILD_EMU_API void LoadBlocks(Form form, Register* dst, Address from, int16_t stride, Mask mask);
OPSBUILD_EMU_API void StoreBlocks(Form form, Address to, In src, int16_t stride, Mask mask);
OPSBUILD_EMU_API void LoadMask(Layout layout, Predicate& dst, Address from, int64_t offset, int64_t step);
OPSBUILD_EMU_API void StoreMask(Layout layout, Address to, Mask src, int64_t offset, int64_t step);
// `size` is that of an element in UB.
OPSBUILD_EMU_API void GatherElements(Form form, Form ofIndex, uint32_t size, Register* dst, Address base, In index,
                                     Mask mask);
OPSBUILD_EMU_API void GatherBlocks(Form form, Register* dst, Address base, In index, Mask mask);
OPSBUILD_EMU_API void ScatterElements(Form form, Form ofIndex, Address base, In src, In index, Mask mask);

// With a null `held`, the call prepares or finishes for itself.
OPSBUILD_EMU_API void PrepareLoad(Alignment& held, Address from, int64_t offset);
OPSBUILD_EMU_API void LoadUnaligned(Form form, Register* dst, Alignment* held, Address from, int64_t offset,
                                    int64_t step);
OPSBUILD_EMU_API void StoreUnaligned(Form form, Address to, int64_t offset, In src, Alignment* held, uint64_t bytes);
OPSBUILD_EMU_API void StoreMaskUnaligned(uint32_t stride, Address to, Mask src, Alignment& held);
OPSBUILD_EMU_API void FinishStore(Alignment& held, Address to, int64_t offset);

// The register AR, which counts the bytes of Squeeze that have been stored.
OPSBUILD_EMU_API void StoreCompressed(Form form, bool advances, Address to, In src, Alignment& held);
OPSBUILD_EMU_API void ClearStoredBytes();
OPSBUILD_EMU_API int64_t StoredBytes(const Api& api);

OPSBUILD_EMU_API void DumpRegister(DType type, In src, uint32_t desc, uint32_t count);

// Sets of the kinds of access in MemType.
OPSBUILD_EMU_API void OrderAccesses(uint32_t earlier, uint32_t later);

}  // namespace opsbuild::emu::reg
