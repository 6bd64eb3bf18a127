// Groups of a block's threads: the whole block, tiles of a warp, and a warp's active lanes.
#pragma once

#include "opsbuild_emu/spec/archs.h"

#if OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
#include "simt_api/asc_bf16.h"

namespace cooperative_groups {

enum class group_type : unsigned int { thread_block_type, tiled_group_type, coalesced_group_type };

// The whole block, or some lanes of the running thread's warp.
class thread_group {
public:
    unsigned long long size() const { return IsBlock() ? opsbuild::emu::simt::blockThreads : __popc(lanes_); }
    unsigned long long num_threads() const { return size(); }
    unsigned long long thread_rank() const {
        return IsBlock() ? opsbuild::emu::simt::Rank() : __popc(lanes_ & lanemask_lt());
    }
    void sync(int line = __builtin_LINE()) const {
        IsBlock() ? asc_syncthreads(line) : opsbuild::emu::simt::SyncLanes(lanes_);
    }
    group_type get_type() const { return type_; }

protected:
    friend struct Partitions;

    thread_group(group_type type, uint32_t lanes, uint32_t rank, uint32_t count)
        : type_(type), lanes_(lanes), rank_(rank), count_(count) {}
    bool IsBlock() const { return type_ == group_type::thread_block_type; }

    group_type type_;
    uint32_t lanes_;
    uint32_t rank_;  // Among the groups that its parent was split into, of which there are `count_`.
    uint32_t count_;
};

class thread_block : public thread_group {
public:
    static void sync(int line = __builtin_LINE()) { asc_syncthreads(line); }
    static unsigned int thread_rank() { return opsbuild::emu::simt::Rank(); }
    static unsigned int num_threads() { return opsbuild::emu::simt::blockThreads; }
    static unsigned int size() { return num_threads(); }
    static dim3 group_index() { return blockIdx; }
    static dim3 thread_index() { return threadIdx; }
    static dim3 dim_threads() { return blockDim; }
    static dim3 group_dim() { return blockDim; }

private:
    friend thread_block this_thread_block();
    thread_block() : thread_group(group_type::thread_block_type, 0, 0, 1) {}
};

inline thread_block this_thread_block() { return {}; }

class LaneGroup : public thread_group {
public:
    unsigned int meta_group_rank() const { return rank_; }
    unsigned int meta_group_size() const { return count_; }

    template <typename T>
    T shfl(T value, int rank) const {
        return asc_shfl(value, LaneOf(static_cast<uint32_t>(rank) % size()));
    }
    template <typename T>
    T shfl_up(T value, unsigned int delta) const {
        return shfl(value, delta <= thread_rank() ? thread_rank() - delta : thread_rank());
    }
    template <typename T>
    T shfl_down(T value, unsigned int delta) const {
        return shfl(value, thread_rank() + delta < size() ? thread_rank() + delta : thread_rank());
    }
    int any(int predicate) const { return ballot(predicate) != 0; }
    int all(int predicate) const { return ballot(predicate == 0) == 0; }
    unsigned int ballot(int predicate) const {
        const uint32_t ayes = asc_ballot(predicate);
        unsigned int byRank = 0;
        for (uint32_t rank = 0; rank < size(); ++rank) byRank |= (ayes >> LaneOf(rank) & 1) << rank;
        return byRank;
    }

protected:
    explicit LaneGroup(const thread_group& lanes) : thread_group(lanes) {}

private:
    int LaneOf(uint32_t rank) const {
        uint32_t lanes = lanes_;
        while (rank-- > 0) lanes &= lanes - 1;
        return __builtin_ctz(lanes);
    }
};

class coalesced_group : public LaneGroup {
    friend struct Partitions;
    explicit coalesced_group(const thread_group& lanes) : LaneGroup(lanes) {}
};

struct Partitions {
    static thread_group Tile(const thread_group& parent, uint32_t size) {
        if (size == 0 || size > warpSize || (size & (size - 1)) != 0) {
            opsbuild::emu::simt::RejectArgument("tiled_partition", "size", size, "a power of two up to 32");
            size = warpSize;
        }
        const uint32_t tile = parent.thread_rank() / size;
        // A block's last warp may lack lanes.
        uint32_t rank = parent.IsBlock() ? parent.thread_rank() - laneid() : 0, lanes = 0;
        for (uint32_t lane = 0; lane < warpSize && rank < parent.size(); ++lane) {
            if (parent.IsBlock() || (parent.lanes_ >> lane & 1) != 0) lanes |= uint32_t{rank++ / size == tile} << lane;
        }
        const bool isCoalesced = parent.type_ == group_type::coalesced_group_type;
        return {isCoalesced ? parent.type_ : group_type::tiled_group_type, lanes, tile,
                static_cast<uint32_t>((parent.size() + size - 1) / size)};
    }
    static coalesced_group Coalesced(const thread_group& lanes) { return coalesced_group(lanes); }
    static coalesced_group Active() { return Coalesced({group_type::coalesced_group_type, asc_activemask(), 0, 1}); }
    static coalesced_group Half(const thread_group& parent, bool label) {
        const uint32_t ayes = asc_ballot(label) & parent.lanes_;
        if (ayes == 0 || ayes == parent.lanes_)
            return Coalesced({group_type::coalesced_group_type, parent.lanes_, 0, 1});
        return Coalesced({group_type::coalesced_group_type, label ? ayes : parent.lanes_ & ~ayes, label, 2});
    }
};

template <unsigned int Size, typename Parent = void>
class thread_block_tile : public LaneGroup {
public:
    static_assert(Size != 0 && Size <= warpSize && (Size & (Size - 1)) == 0, "a tile has 1, 2, 4, 8, 16 or 32 threads");

    template <typename Other, typename Own = Parent, std::enable_if_t<std::is_void_v<Own>, int> = 0>
    thread_block_tile(const thread_block_tile<Size, Other>& other) : LaneGroup(other) {}

    static constexpr unsigned long long size() { return Size; }
    static constexpr unsigned long long num_threads() { return Size; }
    static unsigned long long thread_rank() { return laneid() % Size; }

    template <typename T>
    T shfl_xor(T value, unsigned int mask) const {
        if (mask >= Size) opsbuild::emu::simt::RejectArgument("shfl_xor", "lane_mask", mask, "below the tile's size");
        return asc_shfl_xor(value, mask, Size);
    }

private:
    template <unsigned int size, typename Whole>
    friend thread_block_tile<size, Whole> tiled_partition(const Whole& parent);
    thread_block_tile(const thread_group& lanes, int) : LaneGroup(lanes) {}
};

template <unsigned int size, typename Whole>
thread_block_tile<size, Whole> tiled_partition(const Whole& parent) {
    if constexpr (!std::is_same_v<Whole, thread_block>) {
        static_assert(size < Whole::size(), "a tile is smaller than the tile that it is part of");
    }
    if (parent.size() % size != 0) {
        opsbuild::emu::simt::RejectArgument("tiled_partition", "Size", size, "a divisor of the parent's size");
    }
    return {Partitions::Tile(parent, size), 0};
}

inline thread_group tiled_partition(const thread_group& parent, unsigned int size) {
    return Partitions::Tile(parent, size);
}
inline coalesced_group tiled_partition(const coalesced_group& parent, unsigned int size) {
    return Partitions::Coalesced(Partitions::Tile(parent, size));
}
inline coalesced_group coalesced_threads() { return Partitions::Active(); }
inline coalesced_group binary_partition(const LaneGroup& parent, bool label) { return Partitions::Half(parent, label); }

}  // namespace cooperative_groups
#endif
