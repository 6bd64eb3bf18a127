// The repeats of vector instructions that wait for a bank of UB.
#pragma once

#include <array>
#include <vector>

#include "machine/core.h"
#include "opsbuild_emu/vector.h"

namespace opsbuild::emu {

enum class Clash : uint8_t { kReadStride, kWriteStride, kTwoSources, kSourceAndResult };
constexpr int kClashes = 4;

struct BankClash {
    uint64_t repeats = 0;
    // The rest describes the worst repeat.
    uint32_t turns = 0;
    uint32_t blockStride = 0;
    uint32_t address = 0;  // Where the operand starts in UB.
    uint32_t otherAddress = 0;

    void Add(const BankClash& other);
};
using BankClashes = std::array<BankClash, kClashes>;

// The operands of one instruction.
class BankUse {
public:
    void Add(const Core& core, const VectorOperand& operand, const Repeats& repeats, bool writes);
    BankClashes Clashes(ArchId arch) const;

    struct Stream {
        uint32_t address;
        uint32_t bits;
        uint32_t blockStride;
        uint32_t repeatBytes;
        uint32_t writes;
    };

private:
    std::vector<Stream> streams_;
    Repeats repeats_{};
};

}  // namespace opsbuild::emu
