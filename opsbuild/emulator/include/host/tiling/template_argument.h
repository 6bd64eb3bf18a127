// Tiling keys that select a kernel's template arguments. The host packs the arguments into a key, lowest bits first;
// the build reads the same declarations to instantiate the kernel for each key.
#pragma once

#include <stdint.h>

#include "graph/c_types.h"

// Tiling code counts on this header for the standard ones.
#if !defined(ASCENDC_TPL_KERNEL) && !defined(__CCE_AICORE__)
#include <iomanip>
#include <iostream>
#include <sstream>
#endif

#define ASCENDC_TPL_AIV_ONLY 0
#define ASCENDC_TPL_AIC_ONLY 1
#define ASCENDC_TPL_MIX_AIV_1_0 4
#define ASCENDC_TPL_MIX_AIC_1_0 5
#define ASCENDC_TPL_MIX_AIC_1_1 6
#define ASCENDC_TPL_MIX_AIC_1_2 7
#define ASCENDC_TPL_AICORE 8
#define ASCENDC_TPL_VECTORCORE 9
#define ASCENDC_TPL_MIX_AICORE 10
#define ASCENDC_TPL_MIX_VECTOR_CORE 11
#define ASCENDC_TPL_MAX 12

#define ASCENDC_TPL_1_BW 1
#define ASCENDC_TPL_2_BW 2
#define ASCENDC_TPL_4_BW 4
#define ASCENDC_TPL_8_BW 8

#define ASCENDC_TPL_UI_RANGE 0
#define ASCENDC_TPL_UI_LIST 1
#define ASCENDC_TPL_UI_MIX 2

#define ASCENDC_TPL_INPUT(index) (100000000 + (index))
#define ASCENDC_TPL_OUTPUT(index) (900000000 + (index))

constexpr uint64_t INVALID_TILING_KEY = UINT64_MAX;

// Tiling code that includes nothing else of Ascend C says `using namespace AscendC`.
namespace AscendC {}

#if defined(OPSBUILD_EMU_SCAN)

// The inner macros stay undefined, so the build finds them in the preprocessed text with their values expanded.
#define ASCENDC_TPL_ARGS_DECL(name, ...) opsbuild_scan_declare(__VA_ARGS__)
#define ASCENDC_TPL_SEL(...) opsbuild_scan_select(__VA_ARGS__)

#elif defined(ASCENDC_TPL_KERNEL)

#if defined(__CCE_AICORE__)
#include "opsbuild_emu/type_from_id.h"
#endif

#define ASCENDC_TPL_ARGS_DECL(...)
#define ASCENDC_TPL_SEL(...)

#else

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <vector>

#include "opsbuild_emu/device.h"

namespace opsbuild {
namespace emu {

struct TemplateParameter {
    const char* name;
    unsigned bits;
    bool byIndex;  // The key holds the value's place among `declared`, which starts with its ASCENDC_TPL_UI_ form.
    std::vector<uint64_t> declared;
};

struct TemplateArgument {
    template <typename T>
    TemplateArgument(T given) : value(static_cast<uint64_t>(given)) {}
    uint64_t value;
};

// INVALID_TILING_KEY, after saying why, if an argument was not declared.
OPSBUILD_EMU_API uint64_t EncodeTilingKey(const TemplateParameter* parameters, size_t count,
                                          std::initializer_list<TemplateArgument> arguments);

template <size_t count>
uint64_t EncodeTilingKey(const TemplateParameter (&parameters)[count],
                         std::initializer_list<TemplateArgument> arguments) {
    return EncodeTilingKey(parameters, count, arguments);
}

}  // namespace emu
}  // namespace opsbuild

// clang-format off
#define ASCENDC_TPL_DTYPE_DECL(name, ...) {#name, 8, false, {}}
#define ASCENDC_TPL_DATATYPE_DECL(name, ...) {#name, 8, false, {}}
#define ASCENDC_TPL_FORMAT_DECL(name, ...) {#name, 8, false, {}}
#define ASCENDC_TPL_KERNEL_TYPE_DECL(name, ...) {#name, 8, false, {}}
#define ASCENDC_TPL_BOOL_DECL(name, ...) {#name, 1, false, {}}
#define ASCENDC_TPL_UINT_DECL(name, bits, ...) {#name, bits, true, {__VA_ARGS__}}
#define ASCENDC_TPL_ARGS_DECL(name, ...) static const ::opsbuild::emu::TemplateParameter g_tilingDeclareParams[] = {__VA_ARGS__}
// clang-format on
#define ASCENDC_TPL_SEL(...)

#define GET_TPL_TILING_KEY(...) ::opsbuild::emu::EncodeTilingKey(g_tilingDeclareParams, {__VA_ARGS__})
#define ASCENDC_TPL_SEL_PARAM(context, ...)                       \
    do {                                                          \
        (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__)); \
    } while (0)

#endif
