// The cube starts an Mmad before the last one has written its sums. A large one is far enough ahead by then, and a
// small one needs a barrier, or flags that have the same effect.
#include <string.h>

#include <set>

#include "machine/findings.h"
#include "machine/observer.h"
#include "machine/sites.h"
#include "opsbuild_emu/spec/rules/cube.h"

namespace opsbuild::emu {
namespace {

constexpr size_t kFractalBytes = 512;
constexpr size_t kFractalOfSumsBytes = 1024;
constexpr size_t kFractalsOfLargeProduct = 10;
constexpr uint32_t kHoldsBackCube = SetOf(Pipe::kCube) | SetOf(Pipe::kScalar) | SetOf(Pipe::kAll);

struct Unfinished {
    Span sums{};  // Empty once the cube has waited for it.
    Site site = 0;
    bool isDeep = false;
    uint32_t waitedFor = 0;  // The pipes that have.
    std::set<std::pair<const void*, uint64_t>> tokens;
};

class SmallProducts final : public Observer {
public:
    bool BeginLaunch(const LaunchState& launch) override { return Checking() && launch.request.ratio.cube != 0; }
    void BeginCore(Core& core) override {
        if (core.index == 0) cores_.assign(CurrentLaunch().coreCount, {});
    }

    void BeginInstruction(Core&, const Instruction&) override { bytesOfA_ = bytesOfB_ = 0; }

    void OnAccess(Core& core, const Instruction& instruction, const Access& access) override {
        const Span& span = access.span;
        if (span.memory == Memory::kL0a) bytesOfA_ += span.bytes;
        if (span.memory == Memory::kL0b) bytesOfB_ += span.bytes;
        if (span.memory != Memory::kL0c || strncmp(instruction.row.name, "Mmad", 4) != 0) return;
        Unfinished& last = cores_[core.index];
        if (access.kind != Access::Kind::kRead) {
            last = {};
            const size_t fractals = span.bytes / kFractalOfSumsBytes;
            if (fractals < kFractalsOfLargeProduct) last = {span, CurrentSite(), IsDeep(fractals), 0, {}};
        } else if (last.sums.bytes != 0 && span.start < last.sums.start + last.sums.bytes &&
                   last.sums.start < span.start + span.bytes) {
            const Site site = CurrentSite();
            const Rule& rule = last.isDeep ? rules::kMmadBarrierDeep : rules::kMmadBarrier;
            if (RecordAgain(rule, site, last.site)) return;
            Record(rule, &core,
                   Format("%s adds to sums that the last one may still be writing, since it has fewer than %zu "
                          "fractals of 16 by 16",
                          instruction.api, kFractalsOfLargeProduct),
                   "Put PipeBarrier<PIPE_M>() between them.", site, last.site);
        }
    }

    void OnRelease(Core& core, Pipe pipe, SyncToken token) override {
        Unfinished& last = cores_[core.index];
        const uint32_t informed = last.waitedFor | SetOf(Pipe::kCube) | SetOf(Pipe::kAll);
        if (last.sums.bytes != 0 && Contains(informed, pipe)) last.tokens.insert({token.owner, token.number});
    }
    void OnAcquire(Core& core, Pipe pipe, SyncToken token) override {
        Unfinished& last = cores_[core.index];
        if (last.tokens.count({token.owner, token.number}) == 0) return;
        last.waitedFor |= SetOf(pipe);
        if (Contains(kHoldsBackCube, pipe)) last = {};
    }
    void OnBarrier(Core& core, Pipe pipe) override {
        if (pipe == Pipe::kCube || pipe == Pipe::kAll) cores_[core.index] = {};
    }

private:
    // The page leaves k out of its threshold, but CANN's own sample has no barrier after a deep product.
    bool IsDeep(size_t fractalsOfSums) const {
        const size_t stepsSquared = bytesOfA_ / kFractalBytes * (bytesOfB_ / kFractalBytes) * fractalsOfSums;
        return stepsSquared >= kFractalsOfLargeProduct * kFractalsOfLargeProduct;
    }

    std::vector<Unfinished> cores_;
    size_t bytesOfA_ = 0, bytesOfB_ = 0;  // That the current instruction has read.
};

const bool listening = AddObserver(*new SmallProducts);

}  // namespace
}  // namespace opsbuild::emu
