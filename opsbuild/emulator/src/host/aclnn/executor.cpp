// The executor, the second phase of every aclnn function, and the copies that views need.
#include "opsbuild_emu/executor.h"
#include "machine/embedding.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "host/acl/capture.h"
#include "host/aclnn/capture.h"
#include "host/aclnn/failure.h"
#include "opsbuild_emu/aclnn_operator.h"

using namespace opsbuild::emu;

namespace {

std::mutex liveMutex;
// Never destroyed: a program's static objects may free executors at exit.
auto& liveExecutors = *new std::map<const aclOpExecutor*, SharedExecutor>;

// It is returned so that it is destroyed without the lock.
SharedExecutor TakeOffList(const aclOpExecutor* executor) {
    const std::lock_guard<std::mutex> lock(liveMutex);
    auto entry = liveExecutors.extract(executor);
    return entry ? std::move(entry.mapped()) : SharedExecutor{};
}

// A graph that has captured it destroys it later.
void Retire(aclOpExecutor* executor) {
    if (TakeOffList(executor).executor == nullptr) delete executor;
}

// Copies axes `axis` and above, in whole rows where both sides allow.
void CopyAxes(const aclTensor& from, const uint8_t* source, const aclTensor& to, uint8_t* target, size_t axis) {
    const int64_t bytes = BitsOf(to.GetDataType()) / 8, count = to.GetViewShape()[axis];
    const int64_t sourceStep = from.GetViewStrides()[axis] * bytes, targetStep = to.GetViewStrides()[axis] * bytes;
    const bool last = axis + 1 == to.GetViewShape().GetDimNum();
    if (last && sourceStep == bytes && targetStep == bytes) {
        std::memmove(target, source, static_cast<size_t>(count * bytes));
        NoteHostWrite(target, static_cast<size_t>(count * bytes));
        return;
    }
    for (int64_t index = 0; index < count; ++index) {
        if (last) {
            std::memmove(target + index * targetStep, source + index * sourceStep, static_cast<size_t>(bytes));
            if (targetStep != bytes) NoteHostWrite(target + index * targetStep, static_cast<size_t>(bytes));
        } else {
            CopyAxes(from, source + index * sourceStep, to, target + index * targetStep, axis + 1);
        }
    }
    if (last && targetStep == bytes) NoteHostWrite(target, static_cast<size_t>(count * bytes));
}

aclnnStatus Copy(const char* name, const aclTensor& from, const aclTensor& to) {
    const uint8_t* source = AccessElements(name, from);
    uint8_t* target = AccessElements(name, to);
    if (source == nullptr || target == nullptr) return ACLNN_ERR_RUNTIME_ERROR;
    NoteHostKernel("builtin", name);
    if (op::IsContiguous(&from) && op::IsContiguous(&to)) {
        const int64_t count = std::min(from.Reach().second, to.Reach().second) + 1;
        const size_t bytes = static_cast<size_t>(ge::GetSizeInBytes(count, to.GetDataType()));
        std::memmove(target, source, bytes);
        NoteHostWrite(target, bytes);
        return OK;
    }
    if (BitsOf(to.GetDataType()) % 8 != 0) Unsupported(name, "views of elements narrower than a byte");
    CopyAxes(from, source, to, target, 0);
    return OK;
}

struct WorkspaceOffsets : op::Object {
    op::FVector<uint64_t> values;
};

enum Side { kInputs = 1, kOutputs = 2 };

// With no `item`, `index` counts tensors, and a list counts as many as it holds. Otherwise it counts arguments.
aclnnStatus SetAddress(aclOpExecutor* executor, int sides, size_t index, const size_t* item, const aclTensor* tensor,
                       void* address) {
    if (!aclOpExecutor::IsLive(executor) || tensor == nullptr) {
        return Refuse(ACLNN_ERR_PARAM_NULLPTR, "aclSetTensorAddr", "the executor or tensor is null, or has been freed");
    }
    std::vector<const aclTensor*> candidates;
    for (const Side side : {kInputs, kOutputs}) {
        if ((sides & side) == 0) continue;
        const aclOpExecutor::Arguments& arguments = side == kInputs ? executor->inputs : executor->outputs;
        for (size_t place = 0; place < arguments.size(); ++place) {
            const auto& hidden = executor->hiddenInputs;
            if (side == kInputs && std::count(hidden.begin(), hidden.end(), place) != 0) continue;
            const std::vector<aclTensor>& argument = arguments[place];
            if (item != nullptr) candidates.push_back(*item < argument.size() ? &argument[*item] : nullptr);
            if (item == nullptr && argument.empty()) candidates.push_back(nullptr);
            for (size_t at = 0; item == nullptr && at < argument.size(); ++at) candidates.push_back(&argument[at]);
        }
    }
    if (index >= candidates.size()) {
        return Refuse(ACLNN_ERR_PARAM_INVALID, "aclSetTensorAddr", "there is no tensor " + std::to_string(index));
    }
    if (candidates[index] != nullptr) candidates[index]->SetStorageAddr(address);
    tensor->SetStorageAddr(address);
    return OK;
}

const aclTensor* ItemOf(const aclTensorList* list, size_t item) {
    return list != nullptr && item < list->Size() ? (*list)[item] : nullptr;
}

}  // namespace

aclOpExecutor::aclOpExecutor() {
    const std::lock_guard<std::mutex> lock(liveMutex);
    liveExecutors[this];
}

aclOpExecutor::~aclOpExecutor() { TakeOffList(this); }

bool aclOpExecutor::IsLive(const aclOpExecutor* executor) {
    const std::lock_guard<std::mutex> lock(liveMutex);
    return liveExecutors.count(executor) != 0;
}

void aclOpExecutor::Keep(op::Object* object) { objects_.emplace_back(object); }

aclTensor* aclOpExecutor::AllocTensor(const op::Shape& storageShape, const op::Shape& shape, op::DataType dtype,
                                      op::Format storageFormat, op::Format format) {
    aclTensor* tensor = Own(new aclTensor(storageShape, shape, dtype, storageFormat, format, nullptr));
    tensor->SetFromWorkspace(true);
    return tensor;
}

aclTensor* aclOpExecutor::AllocHostTensor(const op::Shape& storageShape, const op::Shape& shape, op::DataType dtype,
                                          op::Format storageFormat, op::Format format) {
    aclTensor* tensor = AllocTensor(storageShape, shape, dtype, storageFormat, format);
    tensor->MoveToHost();
    return tensor;
}

const aclTensor* aclOpExecutor::ConvertToTensor(const aclScalar* scalar, op::DataType dtype) {
    if (scalar == nullptr) return nullptr;
    aclTensor* tensor = AllocHostTensor(op::Shape(), dtype);
    tensor->Store(0, scalar->GetData(), scalar->GetDataType(), 1, dtype);
    return tensor;
}

aclTensor* aclOpExecutor::CreateView(const aclTensor* tensor, const op::Shape& shape, int64_t offset) {
    if (tensor == nullptr) return nullptr;
    aclTensor* view = Own(new aclTensor(*tensor));
    view->SetShapes(shape);
    view->SetViewOffset(offset);
    view->GetTensor()->MutableStride() = {};
    view->GetTensor()->SetOffset(0);
    return view;
}

aclTensor* aclOpExecutor::CreateView(const aclTensor* tensor, const op::Shape& shape, const op::Shape& storageShape,
                                     const op::Strides& strides, int64_t offset) {
    aclTensor* view = CreateView(tensor, shape, offset);
    if (view == nullptr) return nullptr;
    view->SetStorageShape(storageShape);
    view->SetViewStrides(strides);
    for (int64_t stride : strides) view->GetTensor()->MutableStride().AppendStride(stride);
    view->GetTensor()->SetOffset(offset);
    return view;
}

aclnnStatus aclOpExecutor::SetRepeatable() {
    if (!canRepeat_) return Refuse(ACLNN_ERR_INNER, "aclSetAclOpExecutorRepeatable", "this function forbids it");
    repeatable_ = true;
    return OK;
}

void aclOpExecutor::AddStep(Step step, uint64_t workspaceBytes) {
    steps_.push_back(std::move(step));
    workspaceBytes_ = std::max(workspaceBytes_, workspaceBytes);
}

uint64_t aclOpExecutor::GetLinearWorkspaceSize() const {
    constexpr uint64_t kAlignment = 512;
    for (const auto& object : objects_) {
        const auto* tensor = dynamic_cast<const aclTensor*>(object.get());
        const uint64_t offset = (workspaceBytes_ + kAlignment - 1) / kAlignment * kAlignment;
        const uint64_t bytes = tensor == nullptr ? 0 : tensor->PlaceInWorkspace(offset);
        if (bytes == 0) continue;
        workspaceBytes_ = offset + (bytes + kAlignment - 1) / kAlignment * kAlignment;
        steps_.insert(steps_.begin(), [tensor, offset](void* workspace) {
            tensor->SetStorageAddr(static_cast<uint8_t*>(workspace) + offset);
            return OK;
        });
    }
    return workspaceBytes_;
}

void aclOpExecutor::SetWorkspaceOffsets(const op::FVector<uint64_t>& offsets) {
    Own(new WorkspaceOffsets)->values = offsets;
}

const op::FVector<uint64_t>& aclOpExecutor::GetWorkspaceOffsets() const {
    static const WorkspaceOffsets kNone;
    for (auto object = objects_.rbegin(); object != objects_.rend(); ++object) {
        if (const auto* offsets = dynamic_cast<const WorkspaceOffsets*>(object->get())) return offsets->values;
    }
    return kNone.values;
}

aclnnStatus aclOpExecutor::RunSteps(void* workspace) const {
    const DeviceWork work;
    for (const Step& step : steps_) {
        aclnnStatus status = ACLNN_ERR_INNER;
        Contain([&] { status = step(workspace); });
        if (status != OK) return status;
    }
    return OK;
}

namespace opsbuild::emu {

void NoteStepUses(const aclOpExecutor& executor, const aclTensor& tensor) {
    const std::lock_guard<std::mutex> lock(liveMutex);
    liveExecutors.at(&executor).tensors.push_back(tensor);
}

void NoteStepComputesShapes(const aclOpExecutor& executor) {
    const std::lock_guard<std::mutex> lock(liveMutex);
    liveExecutors.at(&executor).computesShapes = true;
}

SharedExecutor Share(aclOpExecutor& executor) {
    const std::lock_guard<std::mutex> lock(liveMutex);
    SharedExecutor& shared = liveExecutors.at(&executor);
    if (shared.executor == nullptr) shared.executor.reset(&executor);
    return shared;
}

uint8_t* AccessElements(const char* name, const aclTensor& view) {
    uint8_t* data = static_cast<uint8_t*>(view.Materialize());
    if (view.GetPlacement() == gert::kOnHost) return data;
    const GlobalBuffer buffer = FindGlobal(view.GetStorageAddr());
    const int64_t bits = BitsOf(view.GetDataType()), start = buffer.start == nullptr ? 0 : (data - buffer.start) * 8;
    const auto [lowest, highest] = view.Reach();
    if (buffer.start != nullptr && start + lowest * bits >= 0 &&
        start + (highest + 1) * bits <= static_cast<int64_t>(buffer.bytes) * 8) {
        // Other work may use the gaps of a view.
        const int64_t elements = op::IsContiguous(&view) ? highest + 1 : 1;
        NoteUse(data, static_cast<size_t>(elements * bits / 8), Use::kRead);
        OpenGlobal(buffer.start);
        return data;
    }
    const std::string problem = buffer.start == nullptr
                                    ? " is not in device memory"
                                    : " reaches outside its allocation of " + std::to_string(buffer.bytes) + " bytes";
    ReportHostError("tensor-outside-memory",
                    (name + std::string(": the tensor ") + view.ToString().GetString() + problem).c_str(),
                    "Check the dtype, shape, strides and address given to aclCreateTensor against aclrtMalloc's size.");
    return nullptr;
}

void AddCopy(aclOpExecutor& executor, const char* name, const aclTensor& from, const aclTensor& to) {
    if (to.IsEmpty()) return;
    NoteStepUses(executor, from);
    NoteStepUses(executor, to);
    executor.AddStep([name, from = from.Snapshot(), to = to.Snapshot()](void*) { return Copy(name, from, to); });
}

aclTensor* MakeContiguous(aclOpExecutor& executor, const aclTensor& tensor) {
    if (op::IsPrivateFormat(tensor.GetStorageFormat())) return executor.Own(new aclTensor(tensor));
    if (op::IsContiguous(&tensor)) return executor.CreateView(&tensor, tensor.GetViewShape(), tensor.GetViewOffset());
    aclTensor* copy = executor.AllocTensor(tensor.GetViewShape(), tensor.GetDataType(), tensor.GetViewFormat());
    AddCopy(executor, "Contiguous", tensor, *copy);
    return copy;
}

aclnnStatus RunAclnn(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
    if (executor == nullptr) {
        return Refuse(ACLNN_ERR_PARAM_NULLPTR, "aclnn", "the executor is null; call GetWorkspaceSize first");
    }
    if (!aclOpExecutor::IsLive(executor)) {
        return Refuse(ACLNN_ERR_PARAM_INVALID, "aclnn",
                      "an executor is freed when it runs; to reuse one, call aclSetAclOpExecutorRepeatable first");
    }
    const std::unique_ptr<aclOpExecutor, void (*)(aclOpExecutor*)> finished(
        executor->IsRepeatable() ? nullptr : executor, Retire);
    const uint64_t needed = executor->GetWorkspaceSize(), given = workspace == nullptr ? 0 : workspaceSize;
    if (given < needed) {
        return Refuse(ACLNN_ERR_PARAM_INVALID, "aclnn",
                      "the workspace has " + std::to_string(given) + " bytes, and needs " + std::to_string(needed));
    }
    if (RefusesForkedLaunch("an aclnn function") || acl::NeedStream("aclnn", stream) != ACL_SUCCESS) {
        return ACLNN_ERR_RUNTIME_ERROR;
    }
    if (acl::Defers(stream)) return CaptureAclnn(workspace, *executor, stream);
    const StreamWork work(acl::KeyOf(stream), "an aclnn function");
    return executor->RunSteps(workspace);
}

}  // namespace opsbuild::emu

aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor* executor) {
    return aclOpExecutor::IsLive(executor) ? executor->SetRepeatable() : ACLNN_ERR_PARAM_NULLPTR;
}

aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor* executor) {
    if (!aclOpExecutor::IsLive(executor)) return ACLNN_ERR_PARAM_NULLPTR;
    Retire(executor);
    return OK;
}

aclnnStatus aclSetTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor, void* address) {
    return SetAddress(executor, kInputs | kOutputs, index, nullptr, tensor, address);
}
aclnnStatus aclSetInputTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor, void* address) {
    return SetAddress(executor, kInputs, index, nullptr, tensor, address);
}
aclnnStatus aclSetOutputTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor, void* address) {
    return SetAddress(executor, kOutputs, index, nullptr, tensor, address);
}
aclnnStatus aclSetDynamicTensorAddr(aclOpExecutor* executor, size_t index, size_t item, aclTensorList* list,
                                    void* address) {
    return SetAddress(executor, kInputs | kOutputs, index, &item, ItemOf(list, item), address);
}
aclnnStatus aclSetDynamicInputTensorAddr(aclOpExecutor* executor, size_t index, size_t item, aclTensorList* list,
                                         void* address) {
    return SetAddress(executor, kInputs, index, &item, ItemOf(list, item), address);
}
aclnnStatus aclSetDynamicOutputTensorAddr(aclOpExecutor* executor, size_t index, size_t item, aclTensorList* list,
                                          void* address) {
    return SetAddress(executor, kOutputs, index, &item, ItemOf(list, item), address);
}
