#include <dirent.h>
#include <dlfcn.h>
#include <stdio.h>

#include <algorithm>
#include <string>

#include "host/acl/capture.h"
#include "host/aclnn/capture.h"
#include "machine/libraries.h"
#include "opsbuild_emu/aicpu_kernels.h"

namespace opsbuild::emu {
namespace {

constexpr const char* kRebuild = "Rebuild the package with this opsbuild, and install it again.";

bool Lists(const std::string& vendor, const std::string& type) {
    FILE* file = fopen((vendor + "/op_impl/cpu/config/cust_aicpu_kernel.json").c_str(), "re");
    if (file == nullptr) return false;
    std::string text;
    char buffer[4096];
    while (const size_t count = fread(buffer, 1, sizeof(buffer), file)) text.append(buffer, count);
    fclose(file);
    return text.find('"' + type + '"') != std::string::npos;
}

// Empty if there is none.
std::string VendorOf(const char* type) {
    for (const ge::AscendString& vendor : VendorFolders()) {
        if (Lists(vendor.GetString(), type)) return vendor.GetString();
    }
    return "";
}

std::vector<std::string> LibrariesOf(const std::string& vendor) {
    const std::string folder = vendor + "/op_impl/cpu/aicpu_kernel/impl/";
    std::vector<std::string> libraries;
    DIR* entries = opendir(folder.c_str());
    if (entries == nullptr) return libraries;
    while (const dirent* entry = readdir(entries)) {
        const std::string name = entry->d_name;
        if (name.size() > 3 && name.substr(name.size() - 3) == ".so") libraries.push_back(folder + name);
    }
    closedir(entries);
    return libraries;
}

uint32_t CallKernel(AicpuCall& call) {
    const char* type = call.type;
    const std::string vendor = VendorOf(type);
    for (const std::string& file : LibrariesOf(vendor)) {
        void* library = OpenLibrary(file.c_str(), RTLD_NOW);
        if (library == nullptr) {
            ReportHostError("vendor-library", dlerror(), kRebuild);
            return kAicpuNoSuchKernel;
        }
        const auto run = reinterpret_cast<uint32_t (*)(void*)>(dlsym(library, "RunCpuKernel"));
        const uint32_t status = run != nullptr ? run(&call) : kAicpuNoSuchKernel;
        if (status == kAicpuNoSuchKernel) continue;
        if (status == kAicpuOtherAbi) {
            ReportHostError("package-abi", (file + " was built for another version of the emulator").c_str(), kRebuild);
        } else {
            NoteHostKernel("aicpu", type);
        }
        return status;
    }
    ReportHostError("no-aicpu-kernel",
                    (vendor + " lists " + type + ", but no kernel is registered by that name").c_str(),
                    "Give REGISTER_CPU_KERNEL the name that the operator's .json and its prototype have.");
    return kAicpuNoSuchKernel;
}

TensorList Flattened(const std::vector<TensorList>& lists) {
    TensorList tensors;
    for (const TensorList& list : lists) tensors.insert(tensors.end(), list.begin(), list.end());
    return tensors;
}

std::vector<AicpuTensor> ToAicpu(const TensorList& tensors) {
    std::vector<AicpuTensor> converted;
    for (const aclTensor* tensor : tensors) {
        const op::Shape& shape = tensor->GetViewShape();
        const int64_t bytes = ge::GetSizeInBytes(tensor->Numel(), tensor->GetDataType());
        converted.push_back({OpenGlobal(tensor->Materialize()),
                             static_cast<uint64_t>(std::max<int64_t>(bytes, 0)),
                             tensor->GetDataType(),
                             static_cast<int32_t>(tensor->GetStorageFormat()),
                             {&shape[0], shape.GetDimNum()}});
    }
    return converted;
}

void TakeShape(void* outputs, size_t index, Items<int64_t> dims) {
    auto* output = const_cast<aclTensor*>((*static_cast<TensorList*>(outputs))[index]);
    op::Shape shape;
    for (const int64_t dim : dims) shape.AppendDim(dim);
    if (shape != output->GetViewShape()) output->SetShapes(shape);
}

template <typename T>
Items<T> ItemsOf(const std::vector<T>& values) {
    return {values.data(), values.size()};
}

// The l0op function may change its tensors after the launch, so the step works on views of them as they are now.
class AicpuStep {
public:
    AicpuStep(aclOpExecutor& executor, const OperatorCall& call, const std::vector<ge::AscendString>& attrNames)
        : call_(call), attrNames_(attrNames), givenOutputs_(Flattened(call.outputs)) {
        for (std::vector<TensorList>* side : {&call_.inputs, &call_.outputs}) {
            for (TensorList& list : *side) {
                for (const aclTensor*& tensor : list) {
                    tensor = executor.Own(new aclTensor(tensor->Snapshot()));
                    NoteStepUses(executor, *tensor);
                }
            }
        }
        for (Attribute& attr : call_.attrs) attr.text.push_back('\0');
    }

    aclnnStatus operator()(void*) const {
        std::vector<AicpuAttr> attrs;
        std::vector<const char*> texts(attrNames_.size());
        for (size_t index = 0; index < std::min(attrNames_.size(), call_.attrs.size()); ++index) {
            const Attribute& attr = call_.attrs[index];
            texts[index] = attr.text.data();
            if (!attr.given) continue;
            attrs.push_back({attrNames_[index].GetString(),
                             ItemsOf(attr.ints),
                             ItemsOf(attr.floats),
                             {&texts[index], attr.kind == AttrKind::kString},
                             ItemsOf(attr.rowLengths),
                             nullptr});
        }
        const TensorList outputs = Flattened(call_.outputs);
        std::vector<op::Shape> planned;
        for (const aclTensor* output : outputs) planned.push_back(output->GetViewShape());
        if (const uint32_t status = RunAicpuKernel(call_, attrs)) {
            const std::string message =
                std::string("the AI CPU kernel of ") + call_.type + " returned " + std::to_string(status);
            ReportHostError("aicpu-status", message.c_str(), "Its KERNEL_LOG_ERROR lines say why.");
            return ACLNN_ERR_RUNTIME_ERROR;
        }
        for (size_t index = 0; index < outputs.size(); ++index) {
            const op::Shape& shape = outputs[index]->GetViewShape();
            if (shape == planned[index]) continue;
            if (acl::IsReplaying()) Unsupported(call_.type, "in a captured graph, since its kernel sets a shape");
            WaitAfterThisWork();  // As CANN must, to read the shape.
            const_cast<aclTensor*>(givenOutputs_[index])->SetShapes(shape);
        }
        return OK;
    }

private:
    OperatorCall call_;
    std::vector<ge::AscendString> attrNames_;
    TensorList givenOutputs_;
};

}  // namespace

bool HasAicpuKernel(const char* type) { return !VendorOf(type).empty(); }

uint32_t RunAicpuKernel(const OperatorCall& call, const std::vector<AicpuAttr>& attrs) {
    TensorList outputTensors = Flattened(call.outputs);
    const std::vector<AicpuTensor> inputs = ToAicpu(Flattened(call.inputs)), outputs = ToAicpu(outputTensors);
    AicpuCall plain{kAbiVersion,    call.type, ItemsOf(inputs), ItemsOf(outputs),
                    ItemsOf(attrs), TakeShape, &outputTensors};
    const uint32_t status = CallKernel(plain);
    for (const AicpuTensor& input : inputs) {
        if (FindGlobal(input.data).start != nullptr) NoteUse(input.data, input.bytes, Use::kRead);
    }
    for (const AicpuTensor& output : outputs) NoteHostWrite(output.data, output.bytes);
    return status;
}

void AddAicpuKernel(aclOpExecutor& executor, const OperatorCall& call, const std::vector<ge::AscendString>& attrNames) {
    executor.AddStep(AicpuStep(executor, call, attrNames));
}

}  // namespace opsbuild::emu
