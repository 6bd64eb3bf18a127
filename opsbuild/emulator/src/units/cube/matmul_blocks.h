// One matrix product, base block by base block.
#pragma once

#include <map>

#include "units/cube/drain.h"
#include "units/cube/matmul_operands.h"

namespace opsbuild::emu::cube {

// What an object keeps on the host's heap.
struct MatmulMemory {
    std::map<int32_t, Snapshot> snapshots;
    std::map<int64_t, Factor> panels[2];  // Of A and of B, by block. Converting costs as much as using.
    size_t panelFloats[2] = {};
    std::vector<uint8_t> sums;
    Flaws flaws;                  // Of the sums.
    bool wasSynchronous = false;  // A client's last request.

    void ForgetPanels();
};

struct Block {
    int64_t row, column, depth;  // Counted in base blocks.
    Range m, n, k;
};

struct Destination {
    Operand to;
    uint8_t atomic;
    bool sequential;    // Each block is a matrix of its own, at the start.
    int64_t pitch = 0;  // The elements in a row, if a batch's layout decides it.
};

class BlockProduct {
public:
    BlockProduct(const Api& api, const MatmulState& state, MatmulMemory& memory);

    int64_t Count() const { return rows_ * columns_ * depths_; }
    // In the order of Iterate.
    Block At(int64_t index) const;
    bool Wanted(const Block& block) const;
    // Leaves the sums in `accumulator`, which is in L0C, or else in the object.
    void Compute(const Block& block, bool accumulates, const Operand* accumulator = nullptr);
    void Store(const Block& block, const Destination& destination);
    // The size of a block that is stored sequentially.
    int64_t StoredBytes(const Block& block) const;

    Stored a, b, bias;

private:
    Stored Locate(const MatmulInput& input, const MatrixKind& kind, int64_t rows, int64_t columns) const;
    const Snapshot* SnapshotOf(const MatmulInput& input) const;
    const Factor& Panel(bool isB, const Block& block);
    std::vector<uint32_t> ReadBias(const Block& block, Flaws& flaws) const;
    std::vector<uint64_t> ReadQuantisers(const Block& block, Flaws& flaws) const;
    Sums OwnSums(const Block& block) const;
    Drain Aim(const Block& block, const Destination& destination) const;
    void StoreThroughCallback(const Block& block, uint8_t* to, int64_t pitch) const;

    const Api& api_;
    const MatmulState& state_;
    const MatmulKind& kind_;
    MatmulMemory& memory_;
    int64_t rows_, columns_, depths_;
};

inline Operand Advanced(Operand operand, int64_t bytes) {
    operand.data += bytes;
    return operand;
}

}  // namespace opsbuild::emu::cube
