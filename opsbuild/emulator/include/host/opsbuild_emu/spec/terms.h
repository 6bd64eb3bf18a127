// The words that the tables are written in. Tiling code reads the tables too, so all of spec/ is C++11.
#pragma once

#include <stddef.h>
#include <stdint.h>

namespace opsbuild {
namespace emu {

// The emulated architectures. Whatever a row gives for each architecture comes in this order.
enum ArchId : uint8_t { kDav2201, kDav3510, kArchCount };

enum class Pipe : uint8_t { kScalar, kVector, kCube, kMte1, kMte2, kMte3, kFixpipe, kAll };
enum class Memory : uint8_t { kGlobal, kUb, kL1, kL0a, kL0b, kL0c, kBias, kFixpipe, kL0aScales, kL0bScales, kSsbuffer };
constexpr int kPipes = 7;
constexpr int kMemories = 11;

// Where an operand in each memory must start, unless its API's row says otherwise.
constexpr uint32_t kMemoryAlignment[kMemories] = {1, 32, 32, 512, 512, 64, 64, 64, 32, 32, 1};

enum class DType : uint8_t {
    kBool,
    kInt4,
    kInt8,
    kUint8,
    kInt16,
    kUint16,
    kInt32,
    kUint32,
    kInt64,
    kUint64,
    kHalf,
    kBfloat,
    kFloat,
    kDouble,
    kOther,
    // Those that dav-3510 adds. An element of kFp4… is one value, half of a byte.
    kHif8,
    kFp8E4m3,
    kFp8E5m2,
    kFp8E8m0,
    kFp4E2m1,
    kFp4E1m2,
    kInt4Pair,
    kComplex32,
    kComplex64
};
constexpr int kDTypes = static_cast<int>(DType::kComplex64) + 1;

// In the order of AscendC::RoundMode. kDefault rounds to nearest, ties to even.
enum class Rounding : uint8_t { kDefault, kNearestEven, kFloor, kCeil, kNearestAway, kTruncate, kOdd, kHybrid };

// Sets have a bit for each member of an enumeration.
using Archs = uint32_t;
using Memories = uint32_t;
using DTypes = uint32_t;
using Roundings = uint32_t;

template <typename Member>
constexpr uint32_t SetOf(Member member) {
    return 1U << static_cast<int>(member);
}

template <typename Member>
constexpr bool Contains(uint32_t set, Member member) {
    return (set & SetOf(member)) != 0;
}

}  // namespace emu
}  // namespace opsbuild
