// What a function that infers the bounds of output shapes receives.
#pragma once

#include "exe_graph/runtime/extended_kernel_context.h"
#include "exe_graph/runtime/range.h"

namespace gert {

using TensorRange = Range<Tensor>;

class InferShapeRangeContext : public ExtendedKernelContext {
public:
    // An input is its own least and greatest, unless a builder says more. An output's greatest is its origin shape.
    explicit InferShapeRangeContext(opsbuild::emu::Node& node) : ExtendedKernelContext(node) {
        for (Tensor& input : node.inputs) {
            tensors_.emplace_back(&input);
            inputs_.emplace_back(&input.MutableOriginShape());
        }
        for (Tensor& output : node.outputs) {
            outputs_.emplace_back(&output.MutableStorageShape(), &output.MutableOriginShape());
        }
    }

    const Range<Shape>* GetInputShapeRange(size_t index) const { return opsbuild::emu::ItemOrNull(inputs_, index); }
    OPSBUILD_INPUT_GETTERS(const Range<Shape>*, ShapeRange)
    const TensorRange* GetInputTensorRange(size_t index) const { return opsbuild::emu::ItemOrNull(tensors_, index); }
    OPSBUILD_INPUT_GETTERS(const TensorRange*, TensorRange)
    Range<Shape>* GetOutputShapeRange(size_t index) { return opsbuild::emu::ItemOrNull(outputs_, index); }

private:
    friend class OpInferShapeRangeContextBuilder;

    // An input that was counted but not given has no range.
    void SetInputRanges(const std::vector<TensorRange>& ranges) {
        tensors_ = ranges;
        inputs_.clear();
        for (TensorRange& range : tensors_) {
            inputs_.emplace_back(&range.GetMin()->MutableOriginShape(), &range.GetMax()->MutableOriginShape());
        }
    }

    std::vector<TensorRange> tensors_;
    std::vector<Range<Shape>> inputs_;
    std::vector<Range<Shape>> outputs_;
};

}  // namespace gert
