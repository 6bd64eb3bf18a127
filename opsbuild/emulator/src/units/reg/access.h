// One instruction's way to UB.
#pragma once

#include <utility>

#include "machine/core.h"
#include "units/reg/values.h"
#include "units/reg/watch.h"

namespace opsbuild::emu::reg {

class Transfer {
public:
    // The instruction starts at `offset` from the pointer, and goes through the register `own`.
    Transfer(const Api& api, const void* own, Kind kind, Address pointer, int64_t offset, uint32_t alignment,
             const Active* active = nullptr)
        : own(own), api_(api), core_(ThisCore()), counted_(api, active) {
        const auto whole = reinterpret_cast<uintptr_t>(pointer);
        const uintptr_t inUb = whole - reinterpret_cast<uintptr_t>(Ub());
        start = static_cast<int32_t>(whole) + offset;
        if (inUb + kWindowBytes >= 2 * kWindowBytes && whole >= kWindowBytes) RefusePointer();
        if ((start & (alignment - 1)) != 0) RefuseAddress(alignment);
        if (running.checks || running.counts) {
            const Address base = origin != nullptr ? std::exchange(origin, nullptr) : pointer;
            stream_ = &Follow(api, own, kind, start,
                              base != nullptr ? static_cast<int32_t>(reinterpret_cast<uintptr_t>(base)) : start);
        }
    }

    // A step that the pointer takes afterwards.
    void RequireStep(int64_t step, uint32_t alignment) const {
        if ((step & (alignment - 1)) != 0) RefuseStep(step, alignment);
    }

    // For a load with no mask, which may pass the end of its buffer or of UB. The bytes are in UB or in `spare`.
    Bytes Load(int64_t at, uint32_t bytes, Result& spare) {
        if (at < 0 || at + bytes > Capacity()) return LoadLast(at, bytes, spare);
        const bool isMarked = stream_ != nullptr && WatchLoad(*stream_, counted_, at, bytes, spare, 0);
        if (stream_ != nullptr) stream_->NoteLanes(at, bytes);
        return {Ub() + at, isMarked ? spare.Marks() : nullptr, Loads()};
    }
    void Read(int64_t at, uint32_t bytes, Result& to, uint32_t offset) {
        RequireRoom(at, bytes, "reads");
        memcpy(to.bytes + offset, Ub() + at, bytes);
        if (stream_ != nullptr) WatchLoad(*stream_, counted_, at, bytes, to, offset);
        to.loads |= Loads();
    }
    void Write(int64_t at, const Bytes& from, uint32_t bytes) {
        RequireRoom(at, bytes, "writes");
        if (stream_ != nullptr) WatchStore(*stream_, counted_, at, from, bytes);
        memcpy(Ub() + at, from.bytes, bytes);
    }
    // The bytes keep their values, but a device might leave others.
    void Spoil(int64_t at, uint32_t bytes, Mark mark) {
        if (mark != 0 && at >= 0 && at + bytes <= Capacity()) SpoilBytes(at, bytes, mark);
    }
    void Want(int64_t bytes) {
        if (stream_ != nullptr) stream_->wanted = bytes;
    }
    void OfferRun() {
        if (stream_ != nullptr) reg::OfferRun(*stream_);
    }
    uint8_t* Ub() const { return core_.base[static_cast<int>(Memory::kUb)]; }

    const void* const own;
    int64_t start;

private:
    int64_t Capacity() const { return core_.capacity[static_cast<int>(Memory::kUb)]; }
    uint64_t Loads() const { return stream_ != nullptr ? stream_->bit : 0; }
    void RequireRoom(int64_t at, uint32_t bytes, const char* verb) const {
        if (at < 0 || at + bytes > Capacity()) RefuseRange(at, bytes, verb);
    }
    Bytes LoadLast(int64_t at, uint32_t bytes, Result& spare);
    void RefusePointer() const;
    void RefuseAddress(uint32_t alignment) const;
    void RefuseStep(int64_t step, uint32_t alignment) const;
    void RefuseRange(int64_t at, uint32_t bytes, const char* verb) const;

    const Api& api_;
    const CoreState& core_;
    Counted counted_;
    Stream* stream_ = nullptr;
};

}  // namespace opsbuild::emu::reg
