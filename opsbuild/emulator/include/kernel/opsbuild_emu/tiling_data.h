// The macros with which a kernel reads its tiling data. OPSBUILD_TILING_STRUCT names the default struct.
#pragma once

#include <cstddef>
#include <cstdint>

#include "opsbuild_emu/device.h"

namespace opsbuild::emu {

// Runs no constructor. Bytes that the host did not send are zero.
template <typename T>
class TilingCopy {
public:
    explicit TilingCopy(const void* source) {
        const GlobalBuffer buffer = FindGlobal(source);
        size_t available = sizeof bytes_;
        if (buffer.start != nullptr) {
            const ptrdiff_t left = buffer.start + buffer.bytes - static_cast<const uint8_t*>(source);
            available = left < 0 ? 0 : static_cast<size_t>(left);
        }
        __builtin_memcpy(bytes_, source, available < sizeof bytes_ ? available : sizeof bytes_);
    }

    T& Value() { return *reinterpret_cast<T*>(bytes_); }

private:
    alignas(T) uint8_t bytes_[sizeof(T)] = {};
};

}  // namespace opsbuild::emu

#define __tiling_data_ptr__

#define GET_TILING_DATA_WITH_STRUCT(type, name, source)             \
    ::opsbuild::emu::TilingCopy<type> opsbuildTiling##name(source); \
    type& name = opsbuildTiling##name.Value();

#ifdef OPSBUILD_TILING_STRUCT
#define GET_TILING_DATA(name, source)                                                 \
    ::opsbuild::emu::TilingCopy<OPSBUILD_TILING_STRUCT> opsbuildTiling##name(source); \
    OPSBUILD_TILING_STRUCT& name = opsbuildTiling##name.Value();
#else
#define GET_TILING_DATA(name, source) \
    static_assert(false,              \
                  "GET_TILING_DATA needs REGISTER_TILING_DEFAULT here, or REGISTER_TILING_DATA_CLASS on the host");
#endif

#define GET_TILING_DATA_PTR_WITH_STRUCT(type, name, source) type* name = (type*)(source);

#define GET_TILING_DATA_MEMBER(type, member, name, source)                                                      \
    ::opsbuild::emu::TilingCopy<decltype(((type*)0)->member)> opsbuildTiling##name(&((type*)(source))->member); \
    auto& name = opsbuildTiling##name.Value();

#define COPY_TILING_WITH_STRUCT(type, source, name)                                             \
    ::opsbuild::emu::TilingCopy<type> opsbuildTiling##name(::opsbuild::emu::AddressIn(source)); \
    type* name = &opsbuildTiling##name.Value();

#define COPY_TILING_WITH_ARRAY(type, count, source, name)                  \
    ::opsbuild::emu::TilingCopy<type[count]> opsbuildTiling##name(source); \
    type(*name)[count] = &opsbuildTiling##name.Value();

namespace opsbuild::emu {

// COPY_TILING_WITH_STRUCT takes a member or its address.
template <typename T>
const void* AddressIn(const T& member) {
    return &member;
}

template <typename T>
const void* AddressIn(T* address) {
    return address;
}

}  // namespace opsbuild::emu
