#include "units/advanced/barriers.h"

#include <algorithm>
#include <string_view>

#include "machine/core.h"
#include "opsbuild_emu/sync.h"

namespace opsbuild::emu::advanced {
namespace {

// clang-format off
constexpr std::string_view kBeginWithOne[] = {"Arange", "Fmod", "Select", "Sigmoid", "SoftmaxFlashV3", "TopK"};
constexpr std::string_view kEndWithOne[] = {
    "Acosh", "Asin", "Asinh", "Atan", "Ceil", "Cos", "Cosh", "Digamma", "Erf", "Erfc", "Exp", "Floor", "Fmod", "Frac",
    "Power", "Sign", "Sin", "Sinh", "Tan", "Tanh", "Trunc", "Xor",
    "FasterGelu", "FasterGeluV2", "GeGLU", "Gelu", "ReGlu", "Sigmoid", "Silu", "SwiGLU", "Swish", "SoftmaxFlashV3",
    "BatchNorm", "DeepNorm", "LayerNormGrad", "LayerNormGradBeta", "Normalize", "RmsNorm", "WelfordFinalize",
    "WelfordUpdate",
    "CumSum", "ReduceAll", "ReduceAny", "ReduceMax", "ReduceMean", "ReduceMin", "ReduceProd", "ReduceSum",
    "ReduceXorSum",
    "Arange", "AscendAntiQuant", "AscendDequant", "AscendQuant", "Broadcast", "DropOut", "Select", "TransData"};
constexpr std::string_view kHaveOneBetween[] = {
    "Acos", "Atanh", "GroupNorm", "LayerNorm", "Lgamma", "Log10", "Log2", "Mean", "TopK"};
// clang-format on

template <size_t size>
bool Lists(const std::string_view (&names)[size], const Api& api) {
    return std::find(names, names + size, api.name) != names + size;
}

bool BarriersMatter() { return ThisCore().observed && !CurrentLaunch().request.autoSync; }

SyncToken EarlierWork() {
    static const char owner = 0;
    return {&owner, ThisCore().index};
}

}  // namespace

Barriers BarriersOf(const Api& api) {
    if (!BarriersMatter()) return {};
    return {Lists(kBeginWithOne, api), Lists(kHaveOneBetween, api), Lists(kEndWithOne, api)};
}

BarrierScope::BarrierScope(Barriers barriers) : barriers_(BarriersMatter() ? barriers : Barriers{}) {
    if (barriers_.first) Barrier(Pipe::kVector);
    if (barriers_.between) NoteRelease(Pipe::kVector, EarlierWork());
}

BarrierScope::~BarrierScope() {
    if (barriers_.between) NoteAcquire(Pipe::kVector, EarlierWork());
    if (barriers_.last) Barrier(Pipe::kVector);
}

}  // namespace opsbuild::emu::advanced
