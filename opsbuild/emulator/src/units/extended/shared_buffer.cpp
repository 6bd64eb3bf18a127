// The SSBuffer, through which the scalar units of a block's cores pass messages.
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <map>

#include "opsbuild_emu/extended.h"

namespace opsbuild::emu::extended {
namespace {

constexpr size_t kBytesOfCore = 1 << 10, kCores = 3;

// It ends at a closed page, so an access past it stops the kernel.
class Buffer {
public:
    explicit Buffer(size_t bytes)
        : page_(sysconf(_SC_PAGESIZE)),
          mapping_(static_cast<uint8_t*>(
              mmap(nullptr, 2 * page_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))),
          start_(mapping_ + page_ - bytes) {
        if (mapping_ == MAP_FAILED) Unsupported("GetSsbufBaseAddr", "when the host is out of memory");
        mprotect(mapping_ + page_, page_, PROT_NONE);
        memset(start_, kGarbage, bytes);
    }
    Buffer(const Buffer&) = delete;
    ~Buffer() { munmap(mapping_, 2 * page_); }

    uint8_t* Start() const { return start_; }

private:
    const size_t page_;
    uint8_t* const mapping_;
    uint8_t* const start_;
};

struct Buffers {
    std::map<uint32_t, Buffer> ofBlocks;
};

}  // namespace

void* ScalarSharedBuffer() {
    const CoreState& core = ThisCore();
    const bool isMixed = core.ratio.cube != 0 && core.ratio.vector != 0;
    TakeTurn();
    auto& buffers = LaunchLocal<Buffers>().ofBlocks;
    return buffers.try_emplace(core.block, isMixed ? kCores * kBytesOfCore : kBytesOfCore).first->second.Start();
}

}  // namespace opsbuild::emu::extended
