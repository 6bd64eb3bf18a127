// Built-in operators that pad or resize. Along each axis an output is a weighted sum of a few inputs, and the gradient
// sends the same weights the other way.
#include "host/builtins/compute.h"

namespace opsbuild::emu {
namespace {

using Call = const BuiltinCall&;

struct Tap {
    int64_t to, from;
    Real weight;
};

struct AxisTaps {
    size_t axis;
    std::vector<Tap> taps;
};

bool IsGradient(Call call) { return std::strstr(call.Type(), "Grad") != nullptr; }

Dims StoredDims(const aclTensor& tensor) {
    return DimsOf(op::IsPrivateFormat(tensor.GetStorageFormat()) ? tensor.GetStorageShape() : tensor.GetViewShape());
}

Reals Apply(const Reals& values, const AroundAxis& source, const AroundAxis& target, const std::vector<Tap>& taps) {
    Reals result(static_cast<size_t>(target.outer * target.length * target.inner));
    std::vector<bool> begun(static_cast<size_t>(target.length));
    for (const Tap& tap : taps) {
        for (int64_t before = 0; before < source.outer; ++before) {
            for (int64_t after = 0; after < source.inner; ++after) {
                const Real term = tap.weight * values[source.At(before, tap.from, after)];
                Real& sum = result[target.At(before, tap.to, after)];
                sum = begun[tap.to] ? sum + term : term;  // A copy keeps the sign of a zero.
            }
        }
        begun[tap.to] = true;
    }
    return result;
}

// The taps are those of the forward operator.
void AddResampling(aclOpExecutor& executor, Call call, std::vector<AxisTaps> axes) {
    for (AxisTaps& each : axes) {
        for (Tap& tap : each.taps) {
            if (IsGradient(call)) std::swap(tap.to, tap.from);
        }
    }
    const aclTensor &x = call.Input(0), &y = call.Output();
    AddCompute(executor, call, {x},
               [axes, from = StoredDims(x), to = StoredDims(y), input = Elements(call, x, true),
                output = Elements(call, y, true)](const Buffers& buffers) {
                   Reals values = input.ReadAll(buffers.inputs[0]);
                   Dims dims = from;
                   for (const auto& [axis, taps] : axes) {
                       const AroundAxis source(dims, axis);
                       dims[axis] = to[axis];
                       values = Apply(values, source, AroundAxis(dims, axis), taps);
                   }
                   output.WriteAll(buffers.outputs[0], values);
                   return nullptr;
               });
}

// Where a place outside [0, size) takes its value from. -1 stands for the constant.
struct PadMode {
    const char* type;
    int64_t (*source)(int64_t place, int64_t size);
    int64_t (*widest)(int64_t size);
};

int64_t AnyWidth(int64_t) { return INT64_MAX; }

const PadMode kPadModes[] = {
    {"constant", [](int64_t, int64_t) -> int64_t { return -1; }, AnyWidth},
    {"edge", [](int64_t place, int64_t size) { return place < 0 ? 0 : size - 1; },
     [](int64_t size) { return size == 0 ? 0 : INT64_MAX; }},
    {"reflect", [](int64_t place, int64_t size) { return place < 0 ? -place : 2 * size - 2 - place; },
     [](int64_t size) { return std::max<int64_t>(size - 1, 0); }},
    {"symmetric", [](int64_t place, int64_t size) { return place < 0 ? -1 - place : 2 * size - 1 - place; },
     [](int64_t size) { return size; }},
    {"circular", [](int64_t place, int64_t size) { return (place + size) % size; }, [](int64_t size) { return size; }},
};

const PadMode& ModeOf(Call call) {
    const std::string name = PadModeName(call);
    const PadMode* mode = FindRow(kPadModes, name.c_str());
    if (mode == nullptr) Unsupported(call.Type(), ("the mode " + name).c_str());
    return *mode;
}

// What circular padding wraps around: a negative count cuts first.
int64_t Period(const PadMode& mode, int64_t size, int64_t before, int64_t after) {
    if (std::strcmp(mode.type, "circular") != 0) return size;
    return size + std::min<int64_t>(before, 0) + std::min<int64_t>(after, 0);
}

void AddPaddingByMode(aclOpExecutor& executor, Call call) {
    if (op::IsPrivateFormat(call.Input(0).GetStorageFormat())) Unsupported(call.Type(), "a blocked format");
    const PadMode& mode = ModeOf(call);
    const auto [before, after] = Paddings(call);
    const op::Shape& plain = IsGradient(call) ? call.Output().GetViewShape() : call.ShapeOf(0);
    std::vector<AxisTaps> axes;
    for (size_t axis = 0; axis < before.size(); ++axis) {
        if (before[axis] == 0 && after[axis] == 0) continue;
        const int64_t period = Period(mode, plain[axis], before[axis], after[axis]);
        const int64_t cut = period == plain[axis] ? 0 : std::max<int64_t>(-before[axis], 0);
        std::vector<Tap>& taps = axes.emplace_back(AxisTaps{axis, {}}).taps;
        for (int64_t to = 0; to < plain[axis] + before[axis] + after[axis]; ++to) {
            const int64_t place = to - before[axis] - cut;
            const int64_t from = place >= 0 && place < period ? place : mode.source(place, period);
            if (from >= 0) taps.push_back({to, from + cut, 1});
        }
    }
    AddResampling(executor, call, axes);
}

MaybeShape PaddedShape(Call call, size_t) {
    const auto [before, after] = Paddings(call);
    op::Shape shape = call.ShapeOf(0);
    if (before.size() != shape.GetDimNum()) return std::nullopt;
    const PadMode& mode = ModeOf(call);
    for (size_t axis = 0; axis < before.size(); ++axis) {
        const int64_t added = before[axis] + after[axis];
        const int64_t size = IsGradient(call) ? shape[axis] - added : shape[axis];
        if (size < 0 || size + std::min<int64_t>(before[axis], 0) + std::min<int64_t>(after[axis], 0) < 0 ||
            std::max(before[axis], after[axis]) > mode.widest(Period(mode, size, before[axis], after[axis]))) {
            return std::nullopt;
        }
        shape[axis] = IsGradient(call) ? size : size + added;
    }
    return shape;
}

void AddPadding(aclOpExecutor& executor, Call call) {
    const bool fills = !IsGradient(call) && PadModeName(call) == "constant";
    (fills ? AddConstantPadding : AddPaddingByMode)(executor, call);
}

// One axis of a resize, from `in` samples to `out`. Places are worked out in float, as the device does.
struct Sampling {
    Sampling(int64_t in, int64_t out, bool alignsCorners, bool usesCentres, double factor)
        : last(in - 1), alignsCorners(alignsCorners), usesCentres(usesCentres && !alignsCorners) {
        step = factor > 0 ? static_cast<float>(1 / factor) : static_cast<float>(in) / static_cast<float>(out);
        if (alignsCorners) step = out > 1 ? static_cast<float>(in - 1) / static_cast<float>(out - 1) : 0;
    }
    float Place(int64_t to) const { return usesCentres ? (to + 0.5F) * step - 0.5F : to * step; }
    int64_t Clamped(float place) const { return std::clamp<int64_t>(static_cast<int64_t>(place), 0, last); }

    int64_t last;
    bool alignsCorners, usesCentres;
    float step;
};

void Nearest(const Sampling& sampling, int64_t to, std::vector<Tap>& taps) {
    const float place = (to + (sampling.usesCentres ? 0.5F : 0)) * sampling.step;
    taps.push_back({to, sampling.Clamped(sampling.alignsCorners ? std::round(place) : place), 1});
}

void Linear(const Sampling& sampling, int64_t to, std::vector<Tap>& taps) {
    const float place = sampling.Place(to), lower = std::floor(place);
    taps.push_back({to, sampling.Clamped(lower), 1 - (place - lower)});
    taps.push_back({to, sampling.Clamped(lower + 1), place - lower});
}

// Keys' kernel, with a = -0.75.
void Cubic(const Sampling& sampling, int64_t to, std::vector<Tap>& taps) {
    constexpr Real a = -0.75;
    const float place = sampling.Place(to), lower = std::floor(place);
    for (const float from : {lower - 1, lower, lower + 1, lower + 2}) {
        const Real d = std::fabs(static_cast<Real>(place) - from);
        const Real weight = d <= 1 ? ((a + 2) * d - (a + 3)) * d * d + 1 : a * (((d - 5) * d + 8) * d - 4);
        taps.push_back({to, sampling.Clamped(from), weight});
    }
}

// Attribute 0 is align_corners. The input after the first holds the new size, or for some gradients the old image.
struct Resize {
    const char* type;
    void (*sample)(const Sampling& sampling, int64_t to, std::vector<Tap>& taps);
    size_t axes;
    bool hasCentresAttribute;  // Otherwise it samples at centres unless it aligns corners.
    size_t scalesAttribute;
    bool takesImage = false;
};

const Resize kResizes[] = {
    {"ResizeNearestNeighborV2", Nearest, 2, true, 2},
    {"ResizeNearestNeighborV2Grad", Nearest, 2, true, 2},
    {"ResizeBilinearV2", Linear, 2, true, 3},
    {"ResizeBilinearV2Grad", Linear, 2, true, 2, true},
    {"ResizeBicubicV2", Cubic, 2, false, 1},
    {"ResizeBicubicV2Grad", Cubic, 2, false, 1, true},
    {"ResizeLinear", Linear, 1, false, 1},
    {"ResizeLinearGrad", Linear, 1, false, 1, true},
};

// NC1HWC0 has its height where NCHW does.
size_t FirstResizedAxis(op::Format format) { return format == ge::FORMAT_NHWC ? 1 : 2; }

MaybeShape ResizedShape(Call call, size_t) {
    const Resize& resize = *FindRow(kResizes, call.Type());
    const aclTensor &x = call.Input(0), &y = call.Output();
    const op::Format format = op::GetPrimaryFormat(x.GetStorageFormat());
    const bool isBlocked = op::IsPrivateFormat(format);
    if (isBlocked && format != ge::FORMAT_NC1HWC0) Unsupported(call.Type(), NameOf(format));
    Dims dims = StoredDims(x);
    const size_t first = FirstResizedAxis(format);
    if (dims.size() != resize.axes + 2 + isBlocked) return std::nullopt;
    // A size that an earlier operator computes is not known yet, and the output has it.
    const bool hasSize = !resize.takesImage && call.Input(1).GetPlacement() == gert::kOnHost;
    const Dims sizes = hasSize ? call.Integers(1) : StoredDims(resize.takesImage ? call.Input(1) : y);
    if (sizes.size() != (hasSize ? resize.axes : dims.size())) return std::nullopt;
    for (size_t axis = 0; axis < resize.axes; ++axis) {
        const int64_t size = sizes[hasSize ? axis : first + axis];
        if (size <= 0 || dims[first + axis] <= 0) return std::nullopt;
        dims[first + axis] = size;
    }
    if (!isBlocked) return ShapeFrom(dims);
    return dims == StoredDims(y) ? MaybeShape(y.GetViewShape()) : std::nullopt;
}

void AddResize(aclOpExecutor& executor, Call call) {
    const Resize& resize = *FindRow(kResizes, call.Type());
    const Dims small = StoredDims(IsGradient(call) ? call.Output() : call.Input(0));
    const Dims large = StoredDims(IsGradient(call) ? call.Input(0) : call.Output());
    const bool alignsCorners = call.NumberAttr(0, "align_corners", 0) != 0;
    const bool usesCentres = !resize.hasCentresAttribute || call.NumberAttr(1, "half_pixel_centers", 0) != 0;
    const Attribute* scales = call.Attr(resize.scalesAttribute, "scales");
    std::vector<AxisTaps> axes;
    for (size_t index = 0; index < resize.axes; ++index) {
        const size_t axis = FirstResizedAxis(call.Input(0).GetStorageFormat()) + index;
        const double factor = scales != nullptr && index < scales->floats.size() ? scales->floats[index] : 0;
        const Sampling sampling(small[axis], large[axis], alignsCorners, usesCentres, factor);
        std::vector<Tap>& taps = axes.emplace_back(AxisTaps{axis, {}}).taps;
        for (int64_t to = 0; to < large[axis]; ++to) resize.sample(sampling, to, taps);
    }
    AddResampling(executor, call, axes);
}

const Builtin kPads[] = {
    {"Pad", PaddedShape, AddPadding},
    {"PadV3", PaddedShape, AddPadding},
    {"MirrorPad", PaddedShape, AddPadding},
    {"PadV3Grad", PaddedShape, AddPadding},
};

}  // namespace

const Builtin* FindResampling(const char* type) {
    static const Builtin kResize{"", ResizedShape, AddResize};
    return FindRow(kResizes, type) != nullptr ? &kResize : FindRow(kPads, type);
}

}  // namespace opsbuild::emu
