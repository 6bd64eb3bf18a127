// Runs an operator's shape and type inference for opsbuild/call/runtime/inference.py, which writes the requests.
// opsbuild/call/cann_inference.cpp includes it, so it uses only the public context builders.
#include <algorithm>
#include <cstring>
#include <deque>
#include <vector>

#include "base/context_builder/op_context_builder_base.h"
#include "functions.h"

namespace opsbuild {
namespace {

enum Question { kDTypes, kShapes, kLargestShapes };
enum Status { kAnswered, kNotRegistered, kFailed };
enum AttributeKind { kBool, kInt, kFloat, kString, kBools, kInts, kFloats };
constexpr size_t kResultWords = 27;

class Request {
public:
    Request(const char* type, const int64_t* words) : type_(type), next_(words) {
        for (int64_t lists = Next(); lists > 0; --lists) {
            inputCounts_.push_back(static_cast<uint32_t>(Next()));
            for (uint32_t item = 0; item < inputCounts_.back(); ++item) ReadInput();
        }
        for (int64_t lists = Next(); lists > 0; --lists) {
            outputCounts_.push_back(static_cast<uint32_t>(Next()));
            for (uint32_t item = 0; item < outputCounts_.back(); ++item) outputs.push_back(ge::DataType(Next()));
        }
    }

    // Only once.
    template <typename Builder>
    void Describe(Builder& builder) {
        builder.OpType(type_).OpName(type_).IOInstanceNum(inputCounts_, outputCounts_);
        for (int64_t attributes = Next(); attributes > 0; --attributes) {
            const int64_t kind = Next();
            std::vector<int64_t> ints(Next());
            std::vector<float> floats;
            for (int64_t& word : ints) {
                word = Next();
                double real;
                std::memcpy(&real, &word, sizeof(real));
                floats.push_back(static_cast<float>(real));
            }
            if (kind == kBool) builder.AppendAttr(ints[0] != 0);
            if (kind == kInt) builder.AppendAttr(ints[0]);
            if (kind == kFloat) builder.AppendAttr(floats[0]);
            if (kind == kString) builder.AppendAttr(ge::AscendString(reinterpret_cast<const char*>(ints[0])));
            if (kind == kBools) builder.AppendAttr(std::vector<bool>(ints.begin(), ints.end()));
            if (kind == kInts) builder.AppendAttr(ints);
            if (kind == kFloats) builder.AppendAttr(floats);
        }
    }

    template <typename Builder>
    void DescribeOutputs(Builder& builder) const {
        for (size_t at = 0; at < outputs.size(); ++at) {
            builder.OutputTensorDesc(at, outputs[at], ge::FORMAT_ND, ge::FORMAT_ND);
        }
    }

    std::deque<gert::Tensor> inputs;
    std::vector<ge::DataType> outputs;

private:
    int64_t Next() { return *next_++; }

    void ReadInput() {
        const auto dtype = ge::DataType(Next());
        const auto format = ge::Format(Next());
        void* const values = reinterpret_cast<void*>(Next());
        gert::StorageShape shape;
        for (int64_t rank = Next(); rank > 0; --rank) shape.MutableOriginShape().AppendDim(Next());
        shape.MutableStorageShape() = shape.GetOriginShape();
        inputs.emplace_back(shape, gert::StorageFormat(format, format, gert::ExpandDimsType()), gert::kOnHost, dtype,
                            values);
    }

    const ge::AscendString type_;
    const int64_t* next_;
    std::vector<uint32_t> inputCounts_;
    std::vector<uint32_t> outputCounts_;
};

void Write(int64_t* result, size_t output, ge::DataType dtype, const gert::Shape& shape) {
    int64_t* const words = result + output * kResultWords;
    const size_t rank = std::min(shape.GetDimNum(), kResultWords - 2);
    words[0] = dtype;
    words[1] = static_cast<int64_t>(rank);
    for (size_t axis = 0; axis < rank; ++axis) words[2 + axis] = shape.GetDim(axis);
}

template <typename Builder, typename Function, typename Read>
Status Run(Request& request, Builder& builder, Function function, Read read) {
    auto holder = builder.Build();
    auto* const context = holder.GetContext();
    if (context == nullptr || function(context) != ge::GRAPH_SUCCESS) return kFailed;
    for (size_t output = 0; output < request.outputs.size(); ++output) read(*context, output);
    return kAnswered;
}

Status InferDTypes(Request& request, const InferenceFunctions& functions, int64_t* result) {
    gert::OpInferDataTypeContextBuilder builder;
    request.Describe(builder);
    for (size_t at = 0; at < request.inputs.size(); ++at) {
        const gert::Tensor& input = request.inputs[at];
        builder.InputTensorDesc(at, input.GetDataType(), input.GetOriginFormat(), input.GetStorageFormat());
    }
    for (size_t at = 0; at < request.outputs.size(); ++at) builder.OutputTensorDesc(at, ge::FORMAT_ND, ge::FORMAT_ND);
    // Some functions keep an output's type if it has one.
    const auto infer = [&](gert::InferDataTypeContext* context) {
        for (size_t at = 0; at < request.outputs.size(); ++at) context->SetOutputDataType(at, request.outputs[at]);
        return functions.dtypes(context);
    };
    return Run(request, builder, infer, [&](gert::InferDataTypeContext& context, size_t output) {
        Write(result, output, context.GetOutputDataType(output), gert::Shape());
    });
}

Status InferShapes(Request& request, const InferenceFunctions& functions, int64_t* result) {
    gert::OpInferShapeContextBuilder builder;
    request.Describe(builder);
    request.DescribeOutputs(builder);
    std::vector<gert::Tensor*> inputs;
    for (gert::Tensor& input : request.inputs) inputs.push_back(&input);
    builder.InputTensors(inputs);
    return Run(request, builder, functions.shapes, [&](gert::InferShapeContext& context, size_t output) {
        Write(result, output, request.outputs[output], *context.GetOutputShape(output));
    });
}

Status InferLargestShapes(Request& request, const InferenceFunctions& functions, int64_t* result) {
    gert::OpInferShapeRangeContextBuilder builder;
    request.Describe(builder);
    request.DescribeOutputs(builder);
    std::deque<gert::Range<gert::Tensor>> ranges;
    std::vector<gert::Range<gert::Tensor>*> inputs;
    for (gert::Tensor& input : request.inputs) inputs.push_back(&ranges.emplace_back(&input, &input));
    builder.InputTensorsRange(inputs);
    return Run(request, builder, functions.ranges, [&](gert::InferShapeRangeContext& context, size_t output) {
        Write(result, output, request.outputs[output], *context.GetOutputShapeRange(output)->GetMax());
    });
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

int OpsbuildInferenceReads(const char* libraries, const char* type, int input) {
    return input < 64 && (FindInference(libraries, type).readInputs >> input & 1) != 0;
}

int OpsbuildInfer(const char* libraries, const char* type, int question, const int64_t* words, int64_t* result) {
    const InferenceFunctions functions = FindInference(libraries, type);
    Request request(type, words);
    if (question == kDTypes) return functions.dtypes ? InferDTypes(request, functions, result) : kNotRegistered;
    if (question == kShapes) return functions.shapes ? InferShapes(request, functions, result) : kNotRegistered;
    return functions.ranges ? InferLargestShapes(request, functions, result) : kNotRegistered;
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace opsbuild
