#include "units/reg/access.h"

#include <algorithm>

#include "machine/findings.h"
#include "opsbuild_emu/spec/rules/arguments.h"
#include "opsbuild_emu/spec/rules/memory.h"

namespace opsbuild::emu::reg {
namespace {

// The chip has this much more UB than kernels may use, so a load that ends there is harmless.
constexpr int64_t kReservedBytes = 8 << 10;

}  // namespace

Bytes Transfer::LoadLast(int64_t at, uint32_t bytes, Result& spare) {
    if (at < 0 || at + bytes > Capacity() + kReservedBytes) RefuseRange(at, bytes, "reads");
    const uint32_t inside = std::max<int64_t>(Capacity() - at, 0);
    memset(spare.bytes, kGarbage, bytes);
    if (inside != 0) Read(at, inside, spare, 0);
    if (inside != 0 && stream_ != nullptr) stream_->NoteLanes(at, bytes);
    if (running.checks) {
        spare.AddMark(inside, bytes - inside,
                      NewMark(rules::kTensorBounds, Format("%s reads past the end of UB", api_.name),
                              "Leave these lanes out with a mask."));
    }
    return spare.View();
}

void Transfer::RefusePointer() const {
    Report(rules::kPosition, "Copy the data to a LocalTensor, and pass its GetPhyAddr().",
           "%s is given a pointer that is not in UB", api_.name);
}

void Transfer::RefuseAddress(uint32_t alignment) const {
    Report(rules::kAlignment, "Align the address, or use LoadUnAlign and StoreUnAlign, which need only whole elements.",
           "%s is given address %lld of UB, which is not a multiple of %u", api_.name, static_cast<long long>(start),
           alignment);
}

// It is the next access that would fail, if there is one.
void Transfer::RefuseStep(int64_t step, uint32_t alignment) const {
    Report(rules::kArgumentUndocumented, "Step by whole blocks.",
           "%s moves its pointer by %lld bytes, which is not a multiple of %u", api_.name, static_cast<long long>(step),
           alignment);
}

void Transfer::RefuseRange(int64_t at, uint32_t bytes, const char* verb) const {
    Report(rules::kLocalCapacity, "Check the address, the loop's count and any index.",
           "%s %s %u bytes at address %lld of UB, which has %lld bytes", api_.name, verb, bytes,
           static_cast<long long>(at), static_cast<long long>(Capacity()));
}

}  // namespace opsbuild::emu::reg
