// Constants and argument checks that AI CPU kernels share.
#pragma once

#include <climits>
#include <cmath>
#include <complex>
#include <sstream>

#include "../common/cpu_context.h"
#include "log.h"
#include "status.h"

// Kernels get Eigen::half through this header. Those that use none of Eigen build without it.
#if __has_include(<unsupported/Eigen/CXX11/Tensor>)
#include <unsupported/Eigen/CXX11/Tensor>
#endif

namespace aicpu {

constexpr uint32_t kResvCpuNum = 2, kThreadNum = 32;
constexpr uint32_t kFirstInputIndex = 0, kSecondInputIndex = 1, kThirdInputIndex = 2, kFourthInputIndex = 3,
                   kFifthInputIndex = 4, kSixthInputIndex = 5, kSeventhInputIndex = 6, kEighthInputIndex = 7,
                   kNinthInputIndex = 8, kTenthInputIndex = 9, kEleventhInputIndex = 10, kTwelfthInputIndex = 11;
constexpr uint32_t kFirstOutputIndex = 0, kSecondOutputIndex = 1, kThirdOutputIndex = 2;
constexpr int32_t kDynamicInput = -1, kDynamicOutput = -2;
constexpr uint64_t kEigenAlignmentBytes = 16;
constexpr uint64_t kFormatNCHWIndexN = 0, kFormatNCHWIndexC = 1, kFormatNCHWIndexH = 2, kFormatNCHWIndexW = 3;
constexpr uint64_t kFormatNHWCIndexN = 0, kFormatNHWCIndexH = 1, kFormatNHWCIndexW = 2, kFormatNHWCIndexC = 3;
constexpr uint64_t kFormatCHWIndexC = 0, kFormatCHWIndexH = 1, kFormatCHWIndexW = 2;
constexpr uint64_t kFormatHWCIndexH = 0, kFormatHWCIndexW = 1, kFormatHWCIndexC = 2;
constexpr size_t INPUT_NUM0 = 0, INPUT_NUM1 = 1, INPUT_NUM2 = 2, INPUT_NUM3 = 3, INPUT_NUM4 = 4, INPUT_NUM5 = 5,
                 INPUT_NUM6 = 6, INPUT_NUM7 = 7, INPUT_NUM8 = 8, INPUT_NUM9 = 9, INPUT_NUM32 = 32;
constexpr int kRank1 = 1, kRank2 = 2, kRank3 = 3, kRank4 = 4, kRank5 = 5, kRank6 = 6, kRank7 = 7, kRank8 = 8;

using ge::GetPrimaryFormat;
using ge::GetSubFormat;
using ge::HasSubFormat;

template <typename... Parts>
std::string ConcatString(const Parts&... parts) {
    std::ostringstream text;
    (void)std::initializer_list<int>{(text << parts, 0)...};
    return text.str();
}

template <typename T>
std::string FmtToStr(const T& value) {
    return ConcatString('[', value, ']');
}

template <typename T>
std::string VectorToString(const std::vector<T>& values) {
    std::string text;
    for (const T& value : values) text += ConcatString(text.empty() ? "" : ", ", value);
    return text;
}

inline std::string FormatToSerialString(Format format) { return ge::GetFormatName(static_cast<ge::Format>(format)); }

inline std::string DTypeStr(DataType dtype) {
    return dtype == DT_BFLOAT16 ? "DT_BFLOAT16" : opsbuild::emu::NameOf(static_cast<ge::DataType>(dtype));
}

inline DataType DType(const std::string& name) {
    for (int number = 0; number < DT_MAX; ++number) {
        const auto dtype = static_cast<DataType>(number);
        if (name == DTypeStr(dtype) && name != "DT_UNDEFINED") return dtype;
    }
    return DT_UNDEFINED;
}

inline bool IsScalar(const std::vector<int64_t>& shape) { return shape.empty(); }
inline bool IsVector(const std::vector<int64_t>& shape) { return shape.size() == 1; }
inline bool IsVectorOrHigher(const std::vector<int64_t>& shape) { return !shape.empty(); }
inline bool IsMatrix(const std::vector<int64_t>& shape) { return shape.size() == 2; }
inline bool IsSquareMatrix(const std::vector<int64_t>& shape) { return IsMatrix(shape) && shape[0] == shape[1]; }
inline bool IsEmptyTensor(Tensor* tensor) { return tensor->NumElements() == 0; }

inline bool AddrAlignedCheck(const void* address, uint64_t alignment = kEigenAlignmentBytes) {
    return reinterpret_cast<uintptr_t>(address) % alignment == 0;
}

template <typename From, typename To>
To* PtrToPtr(From* pointer) {
    return reinterpret_cast<To*>(pointer);
}

// All of these are true when the result fits.
inline bool AddWithoutOverflow(int64_t x, int64_t y, int64_t& sum) { return !__builtin_add_overflow(x, y, &sum); }
inline bool MulWithoutOverflow(int64_t x, int64_t y, int64_t& product) {
    return x >= 0 && y >= 0 && !__builtin_mul_overflow(x, y, &product);
}
inline bool CheckInt32MulOverflow(int32_t x, int32_t y) { return !__builtin_mul_overflow(x, y, &x); }
inline bool CheckUint32MulOverflow(uint32_t x, uint32_t y) { return !__builtin_mul_overflow(x, y, &x); }
inline bool CheckInt64MulOverflow(int64_t x, int64_t y) { return !__builtin_mul_overflow(x, y, &x); }
inline bool CheckUint64MulOverflow(uint64_t x, uint64_t y) { return !__builtin_mul_overflow(x, y, &x); }
inline bool CheckFloatAddOverflow(float x, float y) { return std::isfinite(x + y); }

// $MAX_COMPILE_CORE_NUMBER, up to the machine's count. By default 1.
inline int64_t GetMaxCompilerCoreNum() {
    const char* setting = std::getenv("MAX_COMPILE_CORE_NUMBER");
    if (setting == nullptr || *setting == '\0') return 1;
    return std::min(std::atol(setting), sysconf(_SC_NPROCESSORS_ONLN));
}

// The quotient, rounded up.
inline int64_t CeilMultiple(int64_t x, int64_t base) { return x / base + (x % base != 0); }
inline uint64_t AlignedTo(uint64_t size, uint64_t alignment) { return (size + alignment - 1) / alignment * alignment; }

template <typename T>
bool IsNanVal(T value) {
    return value != value;
}

// Floating types are equal within a relative tolerance, and the others exactly.
template <typename T>
bool IsValueEqual(T x, T y) {
    return x == y;
}
template <>
inline bool IsValueEqual(float x, float y) {
    return std::abs(x - y) <= 1e-5F * std::max(std::abs(x), std::abs(y));
}
template <>
inline bool IsValueEqual(double x, double y) {
    return std::abs(x - y) <= 1e-9 * std::max(std::abs(x), std::abs(y));
}
#ifdef EIGEN_WORLD_VERSION
template <>
inline bool IsValueEqual(Eigen::half x, Eigen::half y) {
    return std::abs(static_cast<float>(x - y)) <= 1e-3F * std::max(std::abs(float{x}), std::abs(float{y}));
}
#endif

inline bool BiggerMemCpy(void* to, size_t room, const void* from, size_t bytes) {
    if (to == nullptr || from == nullptr || bytes > room) return false;
    std::memcpy(to, from, bytes);
    return true;
}

inline bool BiggerMemSet(void* to, size_t room, int value, size_t bytes) {
    if (to == nullptr || bytes > room) return false;
    std::memset(to, value, bytes);
    return true;
}

// There are at least this many inputs, exactly this many outputs, and these attributes. Those tensors have data.
inline uint32_t NormalCheck(CpuKernelContext& ctx, uint32_t inputs, uint32_t outputs,
                            const std::vector<std::string>& attrs = {}) {
    const std::string type = ctx.GetOpType();
    KERNEL_CHECK_FALSE(static_cast<int32_t>(inputs) == kDynamicInput || ctx.GetInputsSize() >= inputs,
                       KERNEL_STATUS_PARAM_INVALID, "%s has %u of its %u inputs", type.c_str(), ctx.GetInputsSize(),
                       inputs)
    KERNEL_CHECK_FALSE(static_cast<int32_t>(outputs) == kDynamicOutput || ctx.GetOutputsSize() == outputs,
                       KERNEL_STATUS_PARAM_INVALID, "%s has %u outputs and not %u", type.c_str(), ctx.GetOutputsSize(),
                       outputs)
    const auto hasData = [](Tensor* tensor) { return tensor->GetData() != nullptr || IsEmptyTensor(tensor); };
    for (uint32_t index = 0; static_cast<int32_t>(inputs) != kDynamicInput && index < inputs; ++index) {
        KERNEL_CHECK_FALSE(hasData(ctx.Input(index)), KERNEL_STATUS_PARAM_INVALID, "input %u of %s has no data", index,
                           type.c_str())
    }
    for (uint32_t index = 0; static_cast<int32_t>(outputs) != kDynamicOutput && index < outputs; ++index) {
        KERNEL_CHECK_FALSE(hasData(ctx.Output(index)), KERNEL_STATUS_PARAM_INVALID, "output %u of %s has no data",
                           index, type.c_str())
    }
    for (const std::string& name : attrs) {
        KERNEL_CHECK_NULLPTR(ctx.GetAttr(name), KERNEL_STATUS_PARAM_INVALID, "%s lacks the attribute %s", type.c_str(),
                             name.c_str())
    }
    return KERNEL_STATUS_OK;
}

// There are two inputs of one type, and one output.
inline uint32_t NormalMathCheck(CpuKernelContext& ctx) {
    KERNEL_CHECK_FALSE(ctx.GetInputsSize() == 2 && ctx.GetOutputsSize() == 1 &&
                           ctx.Input(0)->GetDataType() == ctx.Input(1)->GetDataType(),
                       KERNEL_STATUS_PARAM_INVALID, "%s needs two inputs of one type, and one output",
                       ctx.GetOpType().c_str())
    return KERNEL_STATUS_OK;
}

}  // namespace aicpu
