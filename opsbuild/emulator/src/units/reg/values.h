// An instruction's operands in the order of their elements, with the marks of the bytes that have no defined value.
#pragma once

#include <string.h>

#include <optional>
#include <string>

#include "machine/unwritten.h"
#include "opsbuild_emu/registers.h"

namespace opsbuild::emu::reg {

constexpr uint32_t kPairBytes = 2 * kBytes;

// The vector function that is running. Only observed cores change this, and they run one at a time.
struct Running {
    uint32_t life = 1;
    bool checks = false;
    bool counts = false;  // For the profile, which needs each instruction by itself.
    bool hasScalarLoads = false;
    uint64_t spentLoads = 0;  // Those whose latest values have been stored or reduced.
};
extern __attribute__((visibility("hidden"))) Running running;

// Both are 0 while the checker is off. `text` starts with the API's name.
Mark MarkOf(Taint taint);
Mark NewMark(const Rule& rule, const std::string& text, const char* fix, uint32_t otherSite = 0);
Taint TaintOf(Mark mark);
void ForgetMarks();
Mark WorseOfTwo(Mark one, Mark other);
inline Mark Worse(Mark one, Mark other) {
    return one == 0 ? other : other == 0 || other == one ? one : WorseOfTwo(one, other);
}

// The scalar loads that may have given an instruction this operand.
uint64_t LoadsOfScalar(uint64_t value, uint32_t size);
// A contiguous load has no mask, so later instructions show which of its lanes matter: here `used` of `lanes`.
void NarrowLoads(uint64_t loads, uint32_t used, uint32_t lanes);

// For one that this vector function has not written.
void Revive(const Api& api, const Register& stale);
void Revive(const Api& api, const Predicate& stale);

inline uint32_t StrideOf(Form form) { return form.isPair ? form.size / 2 : form.size; }
inline uint32_t BytesOf(Form form) { return form.isPair ? kPairBytes : kBytes; }
inline uint32_t LanesOf(Form form) { return kBytes >> __builtin_ctz(StrideOf(form)); }
// Bytes, for an instruction that does not look at elements.
inline Form FormOfSize(uint8_t size, bool isPair = false) {
    Form form{};
    form.size = size;
    form.isPair = isPair;
    return form;
}

// A word of a mask with the first bit of each element.
inline uint64_t FirstBits(uint32_t stride) {
    constexpr uint64_t kWords[] = {~0ULL, 0x5555555555555555, 0x1111111111111111, 0x0101010101010101};
    return kWords[__builtin_ctz(stride)];
}
inline bool BitAt(const uint64_t* words, uint32_t bit) { return (words[bit / 64] >> bit % 64 & 1) != 0; }
inline void SetBit(uint64_t* words, uint32_t bit, bool value = true) { words[bit / 64] |= uint64_t{value} << bit % 64; }

template <typename T>
T Element(const uint8_t* bytes, size_t index) {
    T value;
    memcpy(static_cast<void*>(&value), bytes + index * sizeof(T), sizeof(T));
    return value;
}
template <typename T>
void SetElement(uint8_t* bytes, size_t index, T value) {
    memcpy(bytes + index * sizeof(T), &value, sizeof(T));
}

// Whether every byte is defined, and for a mask every lane active. The commonest instructions then take a short cut.
inline bool IsPlain(In source) { return source->life == running.life && !source->isMarked; }
inline bool IsPlain(Mask mask, uint32_t stride) {
    if (mask == nullptr || mask->life != running.life || mask->mark != 0) return false;
    return (~(mask->bits[0] & mask->bits[1] & mask->bits[2] & mask->bits[3]) & FirstBits(stride)) == 0;
}

using Quad __attribute__((vector_size(16))) = float;

// GCC would use a string instruction, which takes longer to start than this does to finish.
inline void CopyRegister(uint8_t* to, const uint8_t* from) {
    for (uint32_t quad = 0; quad < kBytes / sizeof(Quad); ++quad) SetElement(to, quad, Element<Quad>(from, quad));
}

// Copies `count` pieces of `size` bytes. Steps are in bytes.
void CopyPieces(uint8_t* to, size_t toStep, const uint8_t* from, size_t fromStep, size_t size, size_t count);

// A mask, as it applies to elements that are `stride` bits apart.
class Active {
public:
    Active(const Api& api, Mask mask, uint32_t stride) : stride(stride), mask_(mask) {
        if (mask == nullptr) return;
        if (mask->life != running.life) Revive(api, *mask);
        const uint64_t common = mask->bits[0] & mask->bits[1] & mask->bits[2] & mask->bits[3];
        isFull = (~common & FirstBits(stride)) == 0;
        mark = mask->mark;
        loads = mask->loads;
    }

    bool operator[](uint32_t lane) const { return mask_ == nullptr || BitAt(mask_->bits, lane * stride); }
    Mark MarkOf(uint32_t lane) const { return mark != 0 && BitAt(mask_->unsure, lane * stride) ? mark : 0; }
    // The first lane from `lane` on that is active, or that is not, or else the number of lanes.
    uint32_t Next(uint32_t lane, bool active) const;
    uint32_t Count() const;
    // Of a source. A mask that was computed from data might have had other lanes.
    void Narrow(uint64_t sourceLoads) const {
        if (!isFull && loads == 0 && sourceLoads != 0) NarrowLoads(sourceLoads, End(), Lanes());
    }
    // The same for an instruction after which lanes are no longer where they were loaded.
    void Spend(uint64_t sourceLoads) const {
        Narrow(sourceLoads);
        if (running.checks) running.spentLoads |= sourceLoads;
    }
    uint32_t Lanes() const { return kBytes >> __builtin_ctz(stride); }

    template <typename Visit>
    void ForEachRun(bool active, Visit visit) const {
        for (uint32_t first = Next(0, active), end; first < Lanes(); first = Next(end, active)) {
            end = Next(first, !active);
            visit(first, end);
        }
    }

    const uint32_t stride;
    bool isFull = true;
    Mark mark = 0;
    uint64_t loads = 0;

private:
    uint32_t End() const;

    Mask mask_;
};

// Opens the instruction, if the profile counts it.
class Counted {
public:
    explicit Counted(const Api& api, const Active* active = nullptr) {
        if (running.counts) Open(api, active);
    }

    std::optional<Instruction> instruction;

private:
    void Open(const Api& api, const Active* active);
};

struct Bytes {
    Mark MarkOf(uint32_t offset, uint32_t size) const {
        Mark worst = 0;
        for (uint32_t at = 0; marks != nullptr && at < size; ++at) worst = Worse(worst, marks[offset + at]);
        return worst;
    }
    Bytes From(uint32_t offset) const { return {bytes + offset, marks != nullptr ? marks + offset : nullptr, loads}; }

    const uint8_t* bytes;
    const Mark* marks;  // Null if there is none.
    uint64_t loads;
};

class Source : public Bytes {
public:
    Source(const Api& api, In source, Form form) {
        if (source->life != running.life) Revive(api, *source);
        static_cast<Bytes&>(*this) = {source->bytes, source->isMarked ? source->marks : nullptr, source->loads};
        if (form.isPair) Join(api, source, form.size / 2);
    }
    // The same value in every lane.
    Source(uint64_t value, Form form);
    Source(const Source&) = delete;

private:
    void Join(const Api& api, In source, uint32_t half);

    alignas(32) uint8_t joined_[kPairBytes];
    Mark joinedMarks_[kPairBytes];
};

class Result {
public:
    explicit Result(uint64_t loads = 0) : loads(loads) {}

    Mark* Marks() {
        if (!isMarked_) memset(marks_, 0, sizeof(marks_));
        isMarked_ = true;
        return marks_;
    }
    Bytes View() const { return {bytes, isMarked_ ? marks_ : nullptr, loads}; }
    void AddMark(uint32_t offset, uint32_t size, Mark mark);
    // Each element gets the marks of the source's.
    void MarkLike(const Bytes& source, Form form);
    void Zero(uint32_t offset, uint32_t size);
    // As CopyPieces, with the marks.
    void Take(uint32_t offset, size_t step, const Bytes& from, size_t fromStep, size_t size, size_t count);
    void Take(uint32_t offset, const Bytes& from, size_t size) { Take(offset, 0, from, 0, size, 1); }

    // A bit for each lane, packed.
    void TakeBits(const Active& active);

    // Idle lanes become zero, or keep the values of `dst`.
    void ApplyMask(const Api& api, Form form, In dst, const Active& active);
    void Commit(Register* dst, Form form) const;
    void Commit(const Api& api, Register* dst, Form form, const Active& active) {
        ApplyMask(api, form, dst, active);
        Commit(dst, form);
    }

    alignas(32) uint8_t bytes[kPairBytes];
    uint64_t loads;

private:
    bool isMarked_ = false;
    Mark marks_[kPairBytes];
};

// Its bytes have been set, and all are defined.
inline void NoteWritten(Register& dst, uint64_t loads) {
    dst.life = running.life;
    dst.isMarked = false;
    dst.loads = loads;
}

// A mask that starts with no bit set.
struct Bits : Predicate {
    explicit Bits(uint64_t after = 0) {
        life = running.life;
        loads = after;
        mark = 0;
        memset(bits, 0, sizeof(bits));
        memset(unsure, 0, sizeof(unsure));
    }

    void Set(uint32_t bit, bool value, Mark doubt) {
        SetBit(bits, bit, value);
        if (doubt == 0) return;
        SetBit(unsure, bit);
        mark = Worse(mark, doubt);
    }
};

}  // namespace opsbuild::emu::reg
