// The interface of a user's allocator. The emulator's graphs allocate for themselves.
#pragma once

#include <cstdlib>
#include <memory>

namespace ge {

class MemBlock;

class Allocator {
public:
    virtual ~Allocator() = default;
    virtual MemBlock* Malloc(size_t bytes) = 0;
    virtual MemBlock* MallocAdvise(size_t bytes, void*) { return Malloc(bytes); }
    virtual void Free(MemBlock* block) = 0;
};
using AllocatorPtr = std::shared_ptr<Allocator>;

// It goes back to its allocator when its last user frees it.
class MemBlock {
public:
    MemBlock(Allocator& owner, void* address, size_t bytes) : owner_(owner), address_(address), bytes_(bytes) {}
    virtual ~MemBlock() = default;

    void* GetAddr() const { return address_; }
    size_t GetSize() const { return bytes_; }
    void SetSize(size_t bytes) { bytes_ = bytes; }
    size_t GetCount() const { return users_; }
    size_t AddCount() { return ++users_; }
    size_t SubCount() { return --users_; }
    void Free() {
        if (users_ != 0 && SubCount() == 0) owner_.Free(this);
    }

private:
    Allocator& owner_;
    void* address_;
    size_t bytes_;
    size_t users_ = 1;
};

}  // namespace ge
