// Carries unwritten data through the instructions that mix lanes.
#pragma once

#include <vector>

#include "machine/lanes.h"
#include "machine/unwritten.h"

namespace opsbuild::emu::vector {

// A taint for each byte of the values that an instruction holds between reading and writing them. Take it before the
// instruction writes, and pass it on afterwards. It stays empty while all is written, or the checker is off.
class OPSBUILD_EMU_API Shadow {
public:
    Shadow() = default;
    Shadow(const Instruction& instruction, const Span& span) { Take(instruction, span, 0); }
    // The active lanes, laid out as by ReadRepeat.
    Shadow(const Instruction& instruction, const VectorOperand& operand, const Repeats& repeats, uint64_t repeat);

    bool Any() const { return !bytes_.empty(); }
    // That of a result that is computed from this lane, or is chosen by this bit.
    Taint OfLane(size_t lane, size_t width) const;
    Taint OfBit(size_t bit) const { return At(bit / 8) != 0 ? TaintOfBit(At(bit / 8), bit % 8) : 0; }

    void Take(const Instruction& instruction, const Span& span, size_t to);
    // These two do nothing for bytes that are written.
    void Set(size_t to, size_t bytes, Taint taint);
    void Copy(size_t to, const Shadow& other, size_t from, size_t bytes);

    // The instruction has just written these of its bytes at an offset from `dst`.
    void PassOn(const Operand& dst, int64_t offset, size_t from, size_t bytes) const;
    void PassOn(const Operand& dst, int64_t offset = 0) const { PassOn(dst, offset, 0, bytes_.size()); }
    // The same after WriteRepeat.
    void PassOn(const VectorOperand& dst, const Repeats& repeats, uint64_t repeat) const;

private:
    Taint At(size_t byte) const { return byte < bytes_.size() ? bytes_[byte] : 0; }

    std::vector<Taint> bytes_;  // Up to the last unwritten one.
};

inline void PassOn(const Operand& dst, int64_t offset, size_t bytes, Taint taint) {
    if (taint != 0) PassOnTaint({dst.data + offset, bytes, dst.memory}, taint);
}

}  // namespace opsbuild::emu::vector
