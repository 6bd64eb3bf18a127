#include "machine/reached_ub.h"

#include "opsbuild_emu/spec/apis/copies.h"
#include "opsbuild_emu/spec/rules/cube.h"

namespace opsbuild::emu {
namespace {

constexpr int kUb = static_cast<int>(Memory::kUb);

// A block's cores are neighbours, and its cube core is the first. Matmul's callbacks ask from a vector core.
const Core& VectorCoreBeside(const Core& core, uint32_t subBlock) {
    return *CurrentLaunch().cores[core.index - core.index % (1 + core.ratio.vector) + 1 + subBlock];
}

}  // namespace

ReachedUb::ReachedUb(const char* api, uint32_t subBlock) {
    Core& core = RunningCore();
    if (subBlock >= core.ratio.vector) {
        Report(rules::kNoSuchVectorCore, "Declare the kernel __mix__(1, 2).",
               "%s writes to the UB of vector core %u of its block, which has %u", api, subBlock, core.ratio.vector);
    }
    core.base[kUb] = VectorCoreBeside(core, subBlock).ownUb;
}

ReachedUb::~ReachedUb() { RunningCore().base[kUb] = RunningCore().ownUb; }

Operand ReachedUb::Of(const Operand& own) const {
    const Core& core = RunningCore();
    Operand other = own;
    other.data = core.base[kUb] + (own.data - core.ownUb);
    if (own.limit != nullptr) other.limit = core.base[kUb] + (own.limit - core.ownUb);
    return other;
}

const Core& OwnerOfUb(const Core& cube) {
    for (uint32_t subBlock = 0; subBlock < cube.ratio.vector; ++subBlock) {
        const Core& other = VectorCoreBeside(cube, subBlock);
        if (other.ownUb == cube.base[kUb]) return other;
    }
    return cube;
}

void CopyL1ToUb(const Operand& to, const Operand& from, const Bursts& bursts, DType type, uint32_t subBlock) {
    if (!ThisCore().cube || bursts.count == 0 || bursts.length == 0) return;
    Instruction instruction(apis::kDataCopyL1ToUB);
    Validate(instruction.row, type, Dst(to), Src(from), Argument{"blockCount", bursts.count});
    const ReachedUb ub(instruction.api, subBlock);
    Validate(instruction.row, Argument{"number of vector cores in a block", ThisCore().ratio.vector});
    const int64_t length = bursts.length;
    for (int64_t burst = 0; burst < bursts.count; ++burst) {
        instruction.Move(ub.Of(to), burst * (length + bursts.destinationGap) * kBlockBytes, from,
                         burst * (length + bursts.sourceGap) * kBlockBytes, length * kBlockBytes);
    }
}

}  // namespace opsbuild::emu
