// What the vector instructions of this library and the high-level APIs share.
#pragma once

#include <string.h>

#include <initializer_list>

#include "opsbuild_emu/vector_mixing.h"

namespace opsbuild::emu::vector {

constexpr uint32_t kMaxLanes = 256;
constexpr uint32_t kMaxRepeats = 255;

// The instructions that move 4-bit floats count their pairs.
inline uint32_t BytesOf(DType type) {
    return type == DType::kFp4E2m1 || type == DType::kFp4E1m2 ? 1 : BitsOf(type) / 8;
}

inline bool BitAt(const uint8_t* bits, size_t index) { return (bits[index / 8] >> (index % 8)) & 1; }

// Rounds an intermediate result as half arithmetic would. Other types are computed in float.
inline float RoundTo(DType type, float value) {
    if (type != DType::kHalf) return value;
    Half rounded = value;
    if (!__builtin_isfinite(static_cast<float>(rounded))) Saturate(&rounded, type, 1);
    return rounded;
}

// Adds neighbours, then their sums, and so on. It overwrites the values, and needs at least one.
inline float TreeSum(float* values, size_t count, DType type) {
    for (; count > 1; count = (count + 1) / 2) {
        for (size_t at = 0; at < count / 2; ++at) values[at] = RoundTo(type, values[2 * at] + values[2 * at + 1]);
        if (count % 2 != 0) values[count / 2] = values[count - 1];
    }
    return values[0];
}

// NaN beats every number, and an earlier element wins a tie.
inline bool Beats(Reduction reduction, float challenger, float best) {
    if (best != best) return false;
    return challenger != challenger || (reduction == Reduction::kMax ? challenger > best : challenger < best);
}

inline Operand UbAt(uint32_t address) {
    return {ThisCore().base[static_cast<int>(Memory::kUb)] + address, Memory::kUb};
}

inline void ResetMask() { ThisCore().registers.maskLow = ThisCore().registers.maskHigh = ~0ULL; }

// For APIs that set and wait for a flag inside, which callers rely on.
inline void OrderPipes(Pipe first, Pipe then) {
    static const char owner = 0;
    const SyncToken token{&owner, uint64_t{ThisCore().index} << 8 | static_cast<uint64_t>(first)};
    NoteRelease(first, token);
    NoteAcquire(then, token);
}

// The instruction keeps only the low 8 bits.
inline uint32_t WrapRepeats(const Api& api, uint32_t repeats) {
    Validate(api, Argument{"repeatTime", repeats});
    return repeats & kMaxRepeats;
}

// Calls visit with a zero of the unsigned type that is `bytes` wide.
template <typename Visit>
void WithWidth(uint32_t bytes, Visit visit) {
    switch (bytes) {
        case 1:
            return visit(uint8_t{});
        case 2:
            return visit(uint16_t{});
        case 4:
            return visit(uint32_t{});
        default:
            return visit(uint64_t{});
    }
}

template <typename T>
T LoadAt(const uint8_t* bytes, size_t index) {
    T value;
    memcpy(static_cast<void*>(&value), bytes + index * sizeof(T), sizeof(T));
    return value;
}

template <typename T>
void StoreAt(uint8_t* bytes, size_t index, const T& value) {
    memcpy(bytes + index * sizeof(T), &value, sizeof(T));
}

}  // namespace opsbuild::emu::vector
