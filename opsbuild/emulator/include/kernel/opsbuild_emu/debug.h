// The library calls behind printf, assert, DumpTensor and PrintTimeStamp.
#pragma once

#include "opsbuild_emu/machine.h"

#if defined(ASCENDC_DUMP) && ASCENDC_DUMP == 0
#define OPSBUILD_EMU_DUMPS 0
#else
#define OPSBUILD_EMU_DUMPS 1
#endif

namespace opsbuild::emu {

// One argument of printf, as the device passes it: integers are widened, and floating types become float.
struct PrintArgument {
    enum class Kind : uint8_t { kNone, kInteger, kFloat, kDouble, kPointer, kString };

    Kind kind = Kind::kNone;
    uint64_t bits = 0;

    template <typename T>
    static PrintArgument Of(const T& value) {
        if constexpr (std::is_same_v<T, const char*> || std::is_same_v<T, char*>) {
            return {Kind::kString, reinterpret_cast<uintptr_t>(value)};
        } else if constexpr (std::is_pointer_v<T> || std::is_null_pointer_v<T>) {
            return {Kind::kPointer, reinterpret_cast<uintptr_t>(value)};
        } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
            return {Kind::kInteger, static_cast<uint64_t>(value)};
        } else if constexpr (IsFloating(kDType<T>) || (IsSmallFloat(kDType<T>) && kBits<T> == 8)) {
            return {kDType<T> == DType::kDouble ? Kind::kDouble : Kind::kFloat, ScalarBits(static_cast<float>(value))};
        } else {
            return {};
        }
    }
};

struct Assertion {
    const char* expression;
    const char* file;
    unsigned line;
    const char* function;
};

struct DumpRequest {
    Operand operand;
    DType dtype;
    uint32_t desc;
    uint32_t count;
    const uint32_t* shape = nullptr;
    uint32_t rank = 0;
};

// `arguments` ends with one of kind kNone.
OPSBUILD_EMU_API void PrintText(const char* format, const PrintArgument* arguments);
// In host code it aborts, as the C library's assert does.
[[noreturn]] OPSBUILD_EMU_API void FailAssertion(const Assertion& assertion, const char* format,
                                                 const PrintArgument* arguments);
OPSBUILD_EMU_API void PrintTensor(const DumpRequest& request);
// The operand is a vector register's bytes.
OPSBUILD_EMU_API void PrintRegister(const DumpRequest& request);
OPSBUILD_EMU_API void PrintStamp(uint32_t id);
// The local memory of the running core that holds `address`, or else kGlobal.
OPSBUILD_EMU_API Memory MemoryAt(const void* address);

}  // namespace opsbuild::emu
