// What the kernel of a registered operator has without including anything: its tiling data and its tiling key.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernel_tiling/kernel_tiling.h"
#include "opsbuild_emu/core_use.h"
#include "opsbuild_emu/kernel_object.h"
#include "version/asc_devkit_version.h"

// The host's graph/types.h has enumerators of the same names. A kernel that includes it gets the macros later.
#ifndef OPSBUILD_LATE_TYPE_IDS
#include "opsbuild_emu/type_ids.h"
#endif

#undef TILING_KEY_IS
#undef TILING_KEY_LIST
#undef KERNEL_TASK_TYPE
#undef KERNEL_TASK_TYPE_DEFAULT

// Up to eight keys.
#define TILING_KEY_LIST(key, ...) (TILING_KEY_IS(key) __VA_OPT__(|| OPSBUILD_KEYS_7(__VA_ARGS__)))
#define OPSBUILD_KEYS_7(key, ...) TILING_KEY_IS(key) __VA_OPT__(|| OPSBUILD_KEYS_6(__VA_ARGS__))
#define OPSBUILD_KEYS_6(key, ...) TILING_KEY_IS(key) __VA_OPT__(|| OPSBUILD_KEYS_5(__VA_ARGS__))
#define OPSBUILD_KEYS_5(key, ...) TILING_KEY_IS(key) __VA_OPT__(|| OPSBUILD_KEYS_4(__VA_ARGS__))
#define OPSBUILD_KEYS_4(key, ...) TILING_KEY_IS(key) __VA_OPT__(|| OPSBUILD_KEYS_3(__VA_ARGS__))
#define OPSBUILD_KEYS_3(key, ...) TILING_KEY_IS(key) __VA_OPT__(|| OPSBUILD_KEYS_2(__VA_ARGS__))
#define OPSBUILD_KEYS_2(key, ...) TILING_KEY_IS(key) __VA_OPT__(|| OPSBUILD_KEYS_1(__VA_ARGS__))
#define OPSBUILD_KEYS_1(key) TILING_KEY_IS(key)

#ifdef OPSBUILD_EMU_SCAN

// The build looks for these names in the preprocessed text.
#define TILING_KEY_IS(key) (opsbuild_scan_key == (key))
#define KERNEL_TASK_TYPE(key, value) opsbuild_scan_task_type(key, value)
#define KERNEL_TASK_TYPE_DEFAULT(value) opsbuild_scan_task_type(default, value)
#define REGISTER_TILING_DEFAULT(...) opsbuild_scan_tiling(__VA_ARGS__)
#define REGISTER_NONE_TILING opsbuild_scan_tiling()

#else

#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))
#define KERNEL_TASK_TYPE(key, value)
#define KERNEL_TASK_TYPE_DEFAULT(value)
#define REGISTER_TILING_DEFAULT(...)
#define REGISTER_NONE_TILING

#endif

// A kernel that needs its key as a constant is compiled for each key, with TILING_KEY_VAR defined.
#ifndef TILING_KEY_VAR
#define TILING_KEY_VAR g_tilingKey
#endif

// It only tells the device's runtime how much tiling data a key has.
#define REGISTER_TILING_FOR_TILINGKEY(...)

static uint64_t g_tilingKey;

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

struct KeyedKernel {
    uint64_t key;
    KernelFunction function;
    CoreRatio ratio;  // {0, 0} if the kernel does not say.
};

template <size_t count>
static bool FindKernel(const KeyedKernel (&kernels)[count], uint64_t key, KernelEntry* entry) {
    for (const KeyedKernel& kernel : kernels) {
        if (kernel.key != key) continue;
        g_tilingKey = key;
        const bool declared = kernel.ratio.cube + kernel.ratio.vector != 0;
        *entry = {kernel.function, declared ? kernel.ratio : InferredCoreRatio(), declared,
                  (coreUse & kUsesVector) != 0};
        return true;
    }
    return false;
}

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

// One REGIST_MATMUL_OBJ gives every key both kinds of core, unless the kernel declares its type.
#define OPSBUILD_KERNEL_IS_MIXED                                      \
    static const unsigned opsbuildMixed = ::opsbuild::emu::coreUse |= \
        ::opsbuild::emu::kUsesCube | ::opsbuild::emu::kUsesVector;

#define OPSBUILD_KERNEL_ENTRY(name, ...)                  \
    static void name(uint8_t* const* opsbuildArguments) { \
        ::opsbuild::emu::BeginKernel();                   \
        __VA_ARGS__;                                      \
    }

#define OPSBUILD_KERNEL_OBJECT(...)                                                            \
    static const ::opsbuild::emu::KeyedKernel opsbuildKernels[] = {__VA_ARGS__};               \
    extern "C" OPSBUILD_EMU_API const ::opsbuild::emu::KernelObject opsbuild_kernel_object = { \
        ::opsbuild::emu::kAbiVersion, __NPU_ARCH__, OPSBUILD_AUTO_SYNC,                        \
        [](uint64_t key, ::opsbuild::emu::KernelEntry* entry) {                                \
            return ::opsbuild::emu::FindKernel(opsbuildKernels, key, entry);                   \
        }};
