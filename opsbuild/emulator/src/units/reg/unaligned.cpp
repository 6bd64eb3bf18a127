// Loads and stores at any element. UB moves only whole blocks, so a register holds the part of one between two calls.
#include <algorithm>
#include <utility>
#include <vector>

#include "machine/findings.h"
#include "opsbuild_emu/spec/rules/arguments.h"
#include "opsbuild_emu/spec/rules/registers.h"
#include "units/reg/access.h"
#include "units/reg/squeezed.h"

namespace opsbuild::emu::reg {
namespace {

struct Squeezed {
    bool isCleared = false;
    int64_t stored = 0;  // The register AR.
    Taint taint = 0;
    int32_t waiting = -1;  // The bytes of the last Squeeze, until a store takes them.
};

// Counts the unaligned registers of one kind that hold something at the same time, as a compiler would.
class InUse {
public:
    // `goesOn` if the instruction needs what the register's last one left. A null register is the call's own.
    void Note(const Api& api, const Alignment* held, bool goesOn) {
        if (!running.checks) return;
        if (std::exchange(life_, running.life) != running.life) uses_.clear();
        auto last = std::find_if(uses_.begin(), uses_.end(), [&](const Use& use) { return use.held == held; });
        uint32_t carried = 0;
        if (last != uses_.end()) {
            uint32_t most = 0;
            for (auto later = last + 1; goesOn && later != uses_.end(); ++later) most = std::max(most, ++later->most);
            if (most == kRegisters + 1) ReportTooMany(api);
            carried = last->most;
            last = uses_.erase(last);
            if (last != uses_.end()) last->most = std::max(last->most, std::exchange(carried, 0));
        }
        uses_.push_back({held, std::max(carried, 1U)});
    }

private:
    static constexpr uint32_t kRegisters = 4;

    struct Use {
        const Alignment* held;
        uint32_t most;  // In use at once, from the entry before up to this one.
    };

    static void ReportTooMany(const Api& api) {
        Report(rules::kUnalignedRegisters,
               "Split the vector function, or finish with one register before starting another.",
               "%s needs a fifth unaligned register, and a device has %u for loads and %u for stores", api.name,
               kRegisters, kRegisters);
    }

    uint32_t life_ = 0;
    std::vector<Use> uses_;  // Each register's last, in order.
};
InUse &loading = *new InUse, &storing = *new InUse;

int32_t BlockOf(int64_t address) { return address & -int64_t{kBlockBytes}; }
bool Waits(const Alignment& held) { return held.first != held.end; }

void WriteHeld(Transfer& transfer, Alignment& held, uint64_t loads) {
    const Bytes bytes{held.bytes, running.checks ? held.marks : nullptr, loads};
    transfer.Write(held.block + held.first, bytes.From(held.first), held.end - held.first);
}

// Returns whether bytes wait for a call at this address. Any others are lost.
bool GoesOn(const Api& api, Alignment& held, int64_t address) {
    if (!Waits(held)) return false;
    if (address == held.block + held.end) return true;
    Report(rules::kUnalignedStore,
           "Call StoreUnAlignPost with the pointer that the last StoreUnAlign left, before it moves.",
           "%s is given address %lld of UB, and its register holds the bytes up to %d", api.name,
           static_cast<long long>(address), held.block + held.end);
    return false;
}

void Append(const Api& api, Transfer& transfer, Alignment& held, const Bytes& from, uint32_t bytes) {
    const int64_t end = transfer.start + bytes;
    const bool goesOn = GoesOn(api, held, transfer.start);
    storing.Note(api, &held, held.block >= 0);
    const int64_t first = goesOn ? held.block + held.first : transfer.start,
                  kept = std::max<int64_t>(BlockOf(end), first);
    NoteHeld(held, kept != end);
    if (goesOn && kept != first) WriteHeld(transfer, held, from.loads | held.loads);
    const uint32_t written = std::max<int64_t>(kept - transfer.start, 0), rest = bytes - written;
    if (written != 0) transfer.Write(transfer.start, from, written);
    held.block = BlockOf(end);
    held.first = kept - held.block;
    held.end = end - held.block;
    held.loads = from.loads | (goesOn ? held.loads : 0);
    held.own = transfer.own;
    memcpy(held.bytes + held.end - rest, from.bytes + written, rest);
    for (uint32_t at = 0; at < rest; ++at) held.marks[held.end - rest + at] = from.MarkOf(written + at, 1);
}

void StoreBytes(Form form, Address to, int64_t offset, In src, Alignment* held, uint64_t bytes) {
    const Api& api = held != nullptr ? apis::kRegStoreUnAlign : apis::kRegStore;
    Transfer transfer(api, src, Kind::kStore, to, offset, std::min<uint32_t>(form.size, 4));
    if (bytes > BytesOf(form)) {
        Report(rules::kArgument, "Store at most a register's elements in each call.",
               "%s is given a count of %llu, and its register has %u elements", api.name,
               static_cast<unsigned long long>(bytes / form.size), LanesOf(form));
    }
    const Source source(api, src, form);
    NarrowLoads(source.loads, bytes, BytesOf(form));
    if (held != nullptr) return Append(api, transfer, *held, source, bytes);
    storing.Note(api, nullptr, false);
    if (bytes != 0) transfer.Write(transfer.start, source, bytes);
}

Squeezed& Cleared(const Api& api) {
    Squeezed& state = CoreLocal<Squeezed>();
    if (!std::exchange(state.isCleared, true)) {
        Report(rules::kStaleRegister, "Call ClearSpr<SpecialPurposeReg::AR>() first.",
               "%s uses the register AR, which holds what an earlier kernel left", api.name);
    }
    return state;
}

}  // namespace

void PrepareLoad(Alignment& held, Address from, int64_t offset) {
    const Counted counted(apis::kRegLoadUnAlignPre);
    loading.Note(apis::kRegLoadUnAlignPre, &held, false);
    held.block = BlockOf(static_cast<int32_t>(reinterpret_cast<uintptr_t>(from)) + offset);
}

void LoadUnaligned(Form form, Register* dst, Alignment* held, Address from, int64_t offset, int64_t step) {
    const Api& api = held != nullptr ? apis::kRegLoadUnAlign : apis::kRegLoad;
    Transfer transfer(api, dst, Kind::kLoad, from, offset, std::min<uint32_t>(form.size, 4));
    const int64_t start = transfer.start;
    loading.Note(api, held, held != nullptr && held->block >= 0);
    if (held != nullptr && !form.isPair) transfer.Want(step);
    Result result, spare;
    // A pair is two loads, and the second starts after the step or after the first, whichever is less.
    for (uint32_t part = 0; part < BytesOf(form); part += kBytes) {
        const int64_t at = start + (part != 0 ? std::clamp<int64_t>(step, 0, kBytes) : 0);
        spare.Zero(0, kBytes);
        result.Take(part, transfer.Load(at, kBytes, spare), kBytes);
    }
    if (held != nullptr && running.checks && start % kBlockBytes != 0 && held->block != BlockOf(start)) {
        result.AddMark(0, kBlockBytes - start % kBlockBytes,
                       NewMark(rules::kUnalignedLoad,
                               Format("%s reads from address %lld of UB, and its register does not hold that block",
                                      api.name, static_cast<long long>(start)),
                               "Call LoadUnAlignPre with this address first."));
    }
    if (held != nullptr) held->block = BlockOf(start + step);
    result.Commit(dst, form);
}

void StoreUnaligned(Form form, Address to, int64_t offset, In src, Alignment* held, uint64_t bytes) {
    StoreBytes(form, to, offset, src, held, bytes);
}

void StoreMaskUnaligned(uint32_t stride, Address to, Mask src, Alignment& held) {
    const Api& api = apis::kRegStoreUnAlign;
    const Active active(api, src, stride);
    const uint32_t bytes = active.Lanes() / 8;
    Transfer transfer(api, src, Kind::kStore, to, 0, bytes);
    Result packed;
    packed.TakeBits(active);
    Append(api, transfer, held, packed.View(), bytes);
}

void FinishStore(Alignment& held, Address to, int64_t offset) {
    const Api& api = apis::kRegStoreUnAlignPost;
    storing.Note(api, &held, held.block >= 0);
    if (!Waits(held)) {
        held.block = -1;
        return void(Counted(api));
    }
    // The pointer may be at the very end of its buffer, so the transfer starts at the bytes themselves.
    const int64_t address = static_cast<int32_t>(reinterpret_cast<uintptr_t>(to)) + offset;
    Transfer transfer(api, held.own, Kind::kStore, nullptr, held.block + held.first, 1);
    if (GoesOn(api, held, address)) WriteHeld(transfer, held, held.loads);
    NoteHeld(held, false);
    held.first = held.end;
    held.block = -1;
}

void NoteSqueezed(const Api& api, uint32_t bytes, Taint taint) {
    Squeezed& state = CoreLocal<Squeezed>();
    if (std::exchange(state.waiting, bytes) >= 0) {
        Report(rules::kUnalignedStore, "Follow each Squeeze of STORE_REG with one StoreUnAlign.",
               "%s of STORE_REG follows another, with no StoreUnAlign between them", api.name);
    }
    if (taint != 0) state.taint = taint;
}

void StoreCompressed(Form form, bool advances, Address to, In src, Alignment& held) {
    Squeezed& state = Cleared(apis::kRegStoreUnAlign);
    const int32_t bytes = std::exchange(state.waiting, -1);
    if (bytes < 0) {
        return Report(rules::kUnalignedStore, "Call Squeeze with GatherMaskMode::STORE_REG before each such store.",
                      "Reg::StoreUnAlign has no count, and no Squeeze has left it one");
    }
    StoreBytes(form, to, state.stored, src, &held, bytes);
    if (advances) state.stored += bytes;
}

void ClearStoredBytes() {
    Squeezed& state = CoreLocal<Squeezed>();
    state = {true, 0, 0, state.waiting};
}

int64_t StoredBytes(const Api& api) {
    const Squeezed& state = Cleared(api);
    if (strcmp(api.name, apis::kRegGetSpr.name) == 0) ReportTaintedScalar(api, state.taint);
    return state.stored;
}

}  // namespace opsbuild::emu::reg
