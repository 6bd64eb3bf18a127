#include "host/graph/custom_node.h"

#include <algorithm>

#include "acl/acl.h"
#include "host/aclnn/node.h"

namespace opsbuild::emu {
namespace {

void Require(aclError status, const char* problem) {
    if (status != ACL_SUCCESS) throw GraphError{problem};
}

// The stream and the memory of one run.
class Resources {
public:
    Resources() {
        aclrtContext context = nullptr;
        if (aclrtGetCurrentContext(&context) != ACL_SUCCESS || context == nullptr) aclrtSetDevice(0);
        Require(aclrtCreateStream(&stream), "there is no device");
    }
    Resources(const Resources&) = delete;
    ~Resources() {
        aclrtDestroyStream(stream);
        for (void* const block : blocks_) aclrtFree(block);
    }

    static void* Allocate(void* owner, size_t bytes) {
        void* block = nullptr;
        if (aclrtMalloc(&block, std::max<size_t>(bytes, 1), ACL_MEM_MALLOC_HUGE_FIRST) != ACL_SUCCESS) return nullptr;
        return static_cast<Resources*>(owner)->blocks_.emplace_back(block);
    }

    aclrtStream stream = nullptr;

private:
    std::vector<void*> blocks_;
};

ge::TensorDesc DescOf(const gert::Tensor& tensor) {
    std::vector<int64_t> dims;
    const gert::Shape& shape = tensor.GetOriginShape();
    for (size_t axis = 0; axis < shape.GetDimNum(); ++axis) dims.push_back(shape.GetDim(axis));
    return ge::TensorDesc(ge::Shape(dims), tensor.GetStorageFormat(), tensor.GetDataType());
}

// None if the operator does not infer them.
std::vector<ge::TensorDesc> InferOutputs(ge::BaseCustomOp& op, const OperatorCall& call) {
    auto* const inferring = dynamic_cast<ge::ShapeInferOp*>(&op);
    if (inferring == nullptr) return {};
    Node node = MakeNode(call, nullptr, {});
    gert::InferDataTypeContext types(node);
    gert::InferShapeContext shapes(node);
    if (inferring->InferDataType(&types) != ge::GRAPH_SUCCESS || inferring->InferShape(&shapes) != ge::GRAPH_SUCCESS) {
        throw GraphError{"its outputs cannot be inferred"};
    }
    std::vector<ge::TensorDesc> descs;
    for (const gert::Tensor& output : node.outputs) descs.push_back(DescOf(output));
    return descs;
}

// CANN plans a graph's memory from what is inferred.
void RequireAsInferred(const ge::TensorDesc& made, const ge::TensorDesc& inferred) {
    if (BytesOf(inferred) < 0 || Describe(made) == Describe(inferred)) return;
    throw GraphError{"its Execute makes " + Describe(made) + ", where " + Describe(inferred) + " was inferred"};
}

}  // namespace

std::vector<ge::Tensor> RunCustomNode(ge::BaseCustomOp& op, const OperatorCall& call) {
    auto* const eager = dynamic_cast<ge::EagerExecuteOp*>(&op);
    if (eager == nullptr) throw GraphError{"its class is not an EagerExecuteOp"};
    const std::vector<ge::TensorDesc> inferred = InferOutputs(op, call);
    Resources resources;
    Node node = MakeNode(call, nullptr, {});
    for (gert::Tensor& input : node.inputs) {
        const size_t bytes = input.GetSize();
        void* const block = Resources::Allocate(&resources, bytes);
        Require(aclrtMemcpy(block, bytes, input.GetAddr(), bytes, ACL_MEMCPY_HOST_TO_DEVICE), "an input has no memory");
        input = gert::Tensor(input.GetShape(), input.GetFormat(), gert::kOnDeviceHbm, input.GetDataType(), block);
    }
    gert::EagerOpExecutionContext context(node, resources.stream, Resources::Allocate, &resources);
    if (eager->Execute(&context) != ge::GRAPH_SUCCESS) throw GraphError{"its Execute failed"};
    Require(aclrtSynchronizeStream(resources.stream), "its kernel failed");
    std::vector<ge::Tensor> results;
    for (const gert::Tensor& output : node.outputs) {
        if (output.GetAddr() == nullptr) throw GraphError{"its Execute gave an output no memory"};
        if (!inferred.empty()) RequireAsInferred(DescOf(output), inferred[results.size()]);
        std::vector<uint8_t> bytes(output.GetSize());
        Require(aclrtMemcpy(bytes.data(), bytes.size(), output.GetAddr(), bytes.size(), ACL_MEMCPY_DEVICE_TO_HOST),
                "an output cannot be read");
        results.emplace_back(DescOf(output), bytes.data(), bytes.size());
    }
    return results;
}

}  // namespace opsbuild::emu
