// What an API allows. The rows are in apis/, one file for each family. Validate, the compile-time refusals,
// Get…TmpSize and docs/reference/apis.md all read them. A row leaves out the fields that do not constrain it.
#pragma once

#include "opsbuild_emu/spec/rule.h"

namespace opsbuild {
namespace emu {
namespace apis {

constexpr Archs kEveryArch = SetOf(kArchCount) - 1;

constexpr DTypes kBool = SetOf(DType::kBool), kI4 = SetOf(DType::kInt4);
constexpr DTypes kI8 = SetOf(DType::kInt8), kU8 = SetOf(DType::kUint8);
constexpr DTypes kI16 = SetOf(DType::kInt16), kU16 = SetOf(DType::kUint16);
constexpr DTypes kI32 = SetOf(DType::kInt32), kU32 = SetOf(DType::kUint32);
constexpr DTypes kI64 = SetOf(DType::kInt64), kU64 = SetOf(DType::kUint64);
constexpr DTypes kF16 = SetOf(DType::kHalf), kBf16 = SetOf(DType::kBfloat);
constexpr DTypes kF32 = SetOf(DType::kFloat), kF64 = SetOf(DType::kDouble);
constexpr DTypes kHif8 = SetOf(DType::kHif8), kE4m3 = SetOf(DType::kFp8E4m3), kE5m2 = SetOf(DType::kFp8E5m2);
constexpr DTypes kE8m0 = SetOf(DType::kFp8E8m0), kE2m1 = SetOf(DType::kFp4E2m1), kE1m2 = SetOf(DType::kFp4E1m2);
constexpr DTypes kI4x2 = SetOf(DType::kInt4Pair);
constexpr DTypes kC32 = SetOf(DType::kComplex32), kC64 = SetOf(DType::kComplex64);
constexpr DTypes kFloats8 = kHif8 | kE4m3 | kE5m2 | kE8m0, kFloats4 = kE2m1 | kE1m2, kComplexes = kC32 | kC64;
constexpr DTypes kSmallFloats = kFloats8 | kFloats4;
constexpr DTypes kInts8 = kI8 | kU8, kInts16 = kI16 | kU16, kInts32 = kI32 | kU32, kInts64 = kI64 | kU64;
constexpr DTypes kInts = kInts8 | kInts16 | kInts32 | kInts64;
constexpr DTypes kFloats = kF16 | kF32;
constexpr DTypes kNumbers = kInts | kFloats | kBf16;
constexpr DTypes kWords = kInts16 | kInts32 | kFloats | kBf16;  // Every type of 16 or 32 bits.
constexpr DTypes kNotWords = kBool | kInts8 | kInts64 | kF64 | kSmallFloats | kComplexes;
constexpr DTypes kAnyType = ~0U;
constexpr DTypes kAbsent = 0;  // The architecture does not have the API.

constexpr Memories kGm = SetOf(Memory::kGlobal), kUb = SetOf(Memory::kUb), kL1 = SetOf(Memory::kL1);
constexpr Memories kL0a = SetOf(Memory::kL0a), kL0b = SetOf(Memory::kL0b), kL0c = SetOf(Memory::kL0c);
constexpr Memories kBiasBuffer = SetOf(Memory::kBias);

// For an API whose pipe depends on its operands' memories, or that uses several.
constexpr Pipe kVariousPipes = Pipe::kAll;

// An array that stands beside the row.
template <typename Item>
struct Items {
    constexpr Items() : first(nullptr), count(0) {}
    template <size_t size>
    constexpr Items(const Item (&items)[size]) : first(items), count(size) {}

    constexpr const Item* begin() const { return first; }
    constexpr const Item* end() const { return first + count; }

    const Item* first;
    size_t count;
};

// Any type of `from` gives any type of `to`.
struct TypePair {
    DTypes from;
    DTypes to;
    Roundings roundings;  // None if the API takes no rounding mode, or ignores it.
};

// Where one operand may be.
struct Place {
    Memories memories;   // None for any.
    uint32_t alignment;  // In bytes; 0 for the memory's own.
};

// The values that one argument may have. The API's code passes it to Validate under this name.
struct Range {
    const char* argument;
    int64_t least;
    int64_t most;
    const Rule* rule;
    const char* fix;
    Archs archs;  // None for all.
};

// Between the destination and the sources.
enum class Overlap : uint8_t {
    kUnchecked,
    kInPlace,  // They may start together, but no repeat may overwrite what a later one reads.
    kApart,
    kAccumulates,  // As kInPlace, but with a repeat stride of 0 the second source may be the destination.
    kUpdates,      // As kInPlace, and the destination is read too. A narrower source stays apart from it.
    kCopies,       // As kInPlace, and the destination's block stride may be 0.
};

// The temporary buffer that the host's Get…TmpSize functions ask for.
struct Temporary {
    uint32_t leastBytes;
    uint32_t copiesOfInput;  // The largest useful size is so many times the input's, and `extraBytes`.
    uint32_t extraBytes;
};

// These are in functions.h.
struct Usage;
struct Domain;

}  // namespace apis

struct Api {
    const char* name;
    const char* form;  // Tells the rows of one name apart.
    Pipe pipe;

    // An API with one element type has `types`, and one that converts has `pairs`.
    DTypes types[kArchCount];
    apis::Items<apis::TypePair> pairs[kArchCount];
    DTypes tolerated[kArchCount];    // Not documented, but a device computes the same bits.
    DTypes unmodelled[kArchCount];   // A device takes these, and the emulator cannot compute them.
    Archs refusesAtCompileTime;      // Where other types do not compile. Elsewhere they stop the kernel.
    DTypes byCountOnly[kArchCount];  // With these, the forms that take a mask do not compile.

    apis::Place dst;
    apis::Place src;
    apis::Place src1;
    apis::Place extra;  // Offsets, indices, selection bits or a bias.

    apis::Items<apis::Range> ranges;
    apis::Overlap overlap;
    bool reusesSource;  // With isReuseSource, a device may overwrite the source.
    // For a high-level function of each element.
    apis::Items<apis::Usage> usages;
    const apis::Domain* domain;
};

constexpr DTypes SourceTypes(const apis::TypePair* pairs, size_t count) {
    return count == 0 ? 0 : pairs->from | SourceTypes(pairs + 1, count - 1);
}

// The types that the API's source may have.
constexpr DTypes SourceTypes(const Api& api, ArchId arch) {
    return api.types[arch] | SourceTypes(api.pairs[arch].first, api.pairs[arch].count);
}

// A type that the emulator does not know compiles, and stops the kernel as not modelled.
constexpr bool Compiles(const Api& api, ArchId arch, DType type) {
    return !Contains(api.refusesAtCompileTime, arch) || type == DType::kOther ||
           Contains(SourceTypes(api, arch) | api.tolerated[arch], type);
}

constexpr bool HasPair(const apis::TypePair* pairs, size_t count, DType from, DType to) {
    return count != 0 &&
           ((Contains(pairs->from, from) && Contains(pairs->to, to)) || HasPair(pairs + 1, count - 1, from, to));
}

constexpr bool Compiles(const Api& api, ArchId arch, DType from, DType to) {
    return !Contains(api.refusesAtCompileTime, arch) || from == DType::kOther ||
           (from == to && Contains(api.types[arch], from)) ||
           HasPair(api.pairs[arch].first, api.pairs[arch].count, from, to);
}

}  // namespace emu
}  // namespace opsbuild
