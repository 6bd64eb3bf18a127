// A registered operator as its OpDef declares it, read from a vendor folder, and the launch of its kernel.
// Only plain types appear here, because callers are built with either C++ ABI.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "opsbuild_emu/device.h"

namespace opsbuild {
namespace emu {

template <typename T>
struct Items {
    const T* data;
    size_t size;

    const T* begin() const { return data; }
    const T* end() const { return data + size; }
    const T& operator[](size_t index) const { return data[index]; }
};

enum class ParamKind { kRequired, kOptional, kDynamic, kVirtual };
// What the aclnn API takes for an input.
enum class ParamForm { kTensor, kScalar, kScalarList, kIntArray, kFloatArray, kBoolArray };

struct ParamDescription {
    const char* name;
    ParamKind kind;
    ParamForm form;
    Items<int32_t> dtypes;   // A ge::DataType for each combination.
    Items<int32_t> formats;  // A ge::Format for each combination.
    bool valueDepend;        // The tiling function reads its values.
    bool autoContiguous;
    bool ignoreContiguous;
    bool shapeDependsOnCompute;
    int refInput;             // For an output, the input of the same name, or -1.
    int scalarFollows;        // For a scalar, the input whose dtype it is converted to, or -1.
    int32_t scalarDtype;      // For a scalar, the ge::DataType that it is converted to, or -1.
    Items<uint64_t> initial;  // For an output with InitValue: one element's bits for each combination. Else empty.
};

enum class AttrKind { kBool, kInt, kFloat, kString, kListBool, kListInt, kListFloat, kListListInt };

struct AttrDescription {
    const char* name;
    AttrKind kind;
    bool required;
    // The default value. Bool and int kinds use `ints`, and a single value is a list of one.
    Items<int64_t> ints;
    Items<float> floats;
    const char* text;
    Items<size_t> rowLengths;  // Splits `ints` for kListListInt.
};

struct OperatorDescription {
    const char* type;
    const char* soc;
    const char* vendorFolder;
    Items<ParamDescription> inputs;
    Items<AttrDescription> attrs;
    Items<ParamDescription> outputs;
    size_t combinations;
    bool strictFormats;           // FormatMatchMode(STRICT)
    bool launchWithEmptyOutputs;  // LaunchWithZeroEleOutputTensors(true)
};

// Null if the folder lacks the operator for CurrentChip(). A description that is damaged, or from another release, is
// also reported through ReportHostError. The result lives as long as the process. A null folder looks among the
// operators that SHARED and STATIC packages have linked into the process.
OPSBUILD_EMU_API const OperatorDescription* LoadOperator(const char* vendorFolder, const char* type);

// Such a package calls this for each of its files, named as under op_impl/ai_core/tbe/.
OPSBUILD_EMU_API int AddLinkedFile(const char* name, const char* start, const char* end);

struct KernelTensor {
    void* data;
    Items<int64_t> shape;
};

struct OperatorLaunch {
    size_t combination;
    // One list for each declared input and output: empty if it is absent, and of any length if it is dynamic.
    Items<Items<KernelTensor>> inputs;
    Items<Items<KernelTensor>> outputs;
    void* outputShapes;         // Global memory for the shapes that depend on the computation. Null if there are none.
    void* workspace;            // All that the tiling function asked for, the system's part first. May be null.
    Items<uint8_t> tilingData;  // In host memory.
    uint64_t tilingKey;
    uint32_t blocks;
    uint32_t dynamicUbBytes;
    bool inBatchMode;
    bool describesEmptyLists;  // Otherwise the kernel gets a null pointer for one.
};

// Loads the variant for the combination and the key, and runs it through Launch. False, after ReportHostError, if
// there is no such kernel.
OPSBUILD_EMU_API bool LaunchOperator(const OperatorDescription& description, const OperatorLaunch& launch);

}  // namespace emu
}  // namespace opsbuild
