#include "host/builtins/compute.h"

#include "host/aclnn/capture.h"

namespace opsbuild::emu {

void AddCompute(aclOpExecutor& executor, const BuiltinCall& call, const std::vector<aclTensor>& views, Compute compute,
                std::vector<aclTensor> outputs) {
    if (outputs.empty()) {
        for (const aclTensor* output : call.Outputs()) outputs.push_back(output->Snapshot());
    }
    if (outputs.at(0).IsEmpty()) return;
    std::vector<aclTensor> inputs, targets;
    for (const aclTensor& view : views) inputs.push_back(MakeContiguous(executor, view)->Snapshot());
    for (const aclTensor& output : outputs) {
        const bool direct = op::IsContiguous(&output);
        targets.push_back(direct ? output
                                 : executor.AllocTensor(output.GetViewShape(), output.GetDataType())->Snapshot());
    }
    for (const auto* side : {&inputs, &targets}) {
        for (const aclTensor& tensor : *side) NoteStepUses(executor, tensor);
    }
    executor.AddStep([type = call.Type(), inputs, targets, compute](void*) {
        Buffers buffers;
        for (const aclTensor& input : inputs) {
            buffers.inputs.push_back(input.IsEmpty() ? nullptr : AccessElements(type, input));
            if (buffers.inputs.back() == nullptr && !input.IsEmpty()) return ACLNN_ERR_RUNTIME_ERROR;
        }
        for (const aclTensor& target : targets) {
            if (buffers.outputs.emplace_back(AccessElements(type, target)) == nullptr) return ACLNN_ERR_RUNTIME_ERROR;
        }
        NoteHostKernel("builtin", type);
        if (const char* problem = compute(buffers)) {
            ReportHostError("tensor-outside-memory", (type + std::string(": ") + problem).c_str(),
                            "Check the values that this built-in operator is given.");
            return ACLNN_ERR_RUNTIME_ERROR;
        }
        for (size_t index = 0; index < targets.size(); ++index) {
            const int64_t bytes = ge::GetSizeInBytes(targets[index].Reach().second + 1, targets[index].GetDataType());
            NoteHostWrite(buffers.outputs[index], static_cast<size_t>(bytes));
        }
        return ACLNN_SUCCESS;
    });
    for (size_t index = 0; index < outputs.size(); ++index) {
        if (!op::IsContiguous(&outputs[index])) AddCopy(executor, call.Type(), targets[index], outputs[index]);
    }
}

Elements::Elements(const BuiltinCall& call, const aclTensor& tensor, bool knowsBlocks)
    : dtype_(tensor.GetDataType()), bytes_(BitsOf(dtype_) / 8) {
    const bool isBlocked = op::IsPrivateFormat(tensor.GetStorageFormat());
    if (op::IsComplexType(dtype_) || BitsOf(dtype_) % 8 != 0 || (isBlocked && !knowsBlocks)) {
        Unsupported(call.Type(), "this built-in operator on complex or packed elements, or in a blocked format");
    }
    count_ = isBlocked ? tensor.Size() : tensor.Numel();
}

Reals Elements::ReadAll(const uint8_t* data) const {
    Reals values(static_cast<size_t>(count_));
    for (int64_t index = 0; index < count_; ++index) values[index] = Read(data, index);
    return values;
}

void Elements::WriteAll(uint8_t* data, const Reals& values) const {
    for (int64_t index = 0; index < count_; ++index) Write(data, index, values.at(index));
}

AroundAxis::AroundAxis(const Dims& dims, size_t axis) {
    for (size_t each = 0; each < dims.size(); ++each)
        (each < axis ? outer : each > axis ? inner : length) *= dims[each];
}

}  // namespace opsbuild::emu
