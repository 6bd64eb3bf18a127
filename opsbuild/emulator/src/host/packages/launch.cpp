#include <cstring>

#include "host/packages/kernels.h"
#include "machine/device_work.h"
#include "machine/global_memory.h"
#include "observers/counts/running_operator.h"
#include "observers/footprint/footprint.h"
#include "opsbuild_emu/machine.h"
#include "opsbuild_emu/program.h"
#include "opsbuild_emu/ub_arrays.h"

namespace opsbuild::emu {
namespace {

// The addresses that a kernel's entry takes, and the global memory that lives only for its launch.
class KernelArguments {
public:
    KernelArguments() = default;
    KernelArguments(const KernelArguments&) = delete;
    ~KernelArguments() {
        for (void* buffer : owned_) FreeGlobal(buffer);
    }

    void Add(void* address, const std::string& name) {
        if (address != nullptr) NameGlobal(address, name.c_str());
        addresses.push_back(static_cast<uint8_t*>(AsKernelSeesIt(address)));
    }

    void AddCopy(const void* data, size_t bytes, const std::string& name) {
        void* buffer = AllocateGlobal(bytes == 0 ? 1 : bytes);
        if (buffer == nullptr) Unsupported("LaunchOperator", "global memory is exhausted");
        if (bytes != 0) std::memcpy(OpenGlobal(buffer), data, bytes);
        NoteHostWrite(buffer, bytes);
        MarkLaunchData(buffer);
        constants_.Add(buffer, bytes, name);
        Add(owned_.emplace_back(buffer), name);
    }

    void AddParams(const char* side, Items<ParamDescription> params, Items<Items<KernelTensor>> given,
                   bool describesEmptyLists) {
        for (size_t index = 0; index < params.size; ++index) {
            const std::string name = std::string(side) + " " + params[index].name;
            const bool isList = params[index].kind == ParamKind::kDynamic;
            if (given[index].size == 0 && !(isList && describesEmptyLists)) {
                Add(nullptr, name);
            } else if (isList) {
                AddList(given[index], name);
            } else {
                Add(given[index][0].data, name);
            }
        }
    }

    std::vector<uint8_t*> addresses;

private:
    // What ListTensorDesc reads, in 64-bit words: the byte offset of the addresses; for each tensor its rank, with
    // the list's length in the upper half, and its dimensions; then the addresses. A scalar counts as shape [1].
    void AddList(Items<KernelTensor> tensors, const std::string& name) {
        std::vector<uint64_t> words(1);
        for (const KernelTensor& tensor : tensors) {
            words.push_back(uint64_t{tensors.size} << 32 | (tensor.shape.size == 0 ? 1 : tensor.shape.size));
            for (const int64_t dimension : tensor.shape) words.push_back(static_cast<uint64_t>(dimension));
            if (tensor.shape.size == 0) words.push_back(1);
        }
        words[0] = words.size() * sizeof(uint64_t);
        for (size_t index = 0; index < tensors.size; ++index) {
            void* data = tensors[index].data;
            if (data != nullptr) NameGlobal(data, (name + "[" + std::to_string(index) + "]").c_str());
            words.push_back(reinterpret_cast<uintptr_t>(AsKernelSeesIt(data)));
        }
        // The device pads a list with zeros, so a kernel may read a first address from an empty one.
        if (tensors.size == 0) words.resize(4);
        AddCopy(words.data(), words.size() * sizeof(uint64_t), "the list of " + name);
    }

    std::vector<void*> owned_;
    ConstantMemory constants_;
};

struct Call {
    const operators::Kernel& kernel;
    uint8_t* const* arguments;
};

void RunOnCore(void* context) {
    const Call& call = *static_cast<const Call*>(context);
    (ThisCore().cube ? call.kernel.onCube : call.kernel.onVector)(call.arguments);
}

void Run(const OperatorDescription& description, const OperatorLaunch& launch, const operators::Kernel& kernel) {
    KernelArguments arguments;
    arguments.AddParams("input", description.inputs, launch.inputs, launch.describesEmptyLists);
    arguments.AddParams("output", description.outputs, launch.outputs, launch.describesEmptyLists);
    if (launch.outputShapes != nullptr) arguments.Add(launch.outputShapes, "the output shapes");
    // As on the device, the kernel gets the user's part, which is never null, even if there is no workspace.
    void* const workspace = AsKernelSeesIt(launch.workspace);
    if (workspace != nullptr) NameGlobal(workspace, "the workspace");
    const uintptr_t userWorkspace = reinterpret_cast<uintptr_t>(workspace) + kSystemWorkspaceBytes;
    arguments.addresses.push_back(reinterpret_cast<uint8_t*>(userWorkspace));
    arguments.AddCopy(launch.tilingData.data, launch.tilingData.size, "the tiling data");
    NoteArgument(launch.tilingData.data, launch.tilingData.size);

    NoteDynamicUb(launch.dynamicUbBytes);

    const RunningOperator running(description, launch);
    Call call{kernel, arguments.addresses.data()};
    Launch({description.type, kernel.arch, kernel.ratio, launch.blocks, RunOnCore, &call, workspace, kernel.autoSync});
}

}  // namespace

bool LaunchOperator(const OperatorDescription& description, const OperatorLaunch& launch) {
    // A kernel object holds its current key, so a launch owns it from the search to the end.
    const DeviceWork work;
    operators::Kernel kernel;
    const bool found = operators::FindKernel(static_cast<const operators::LoadedOperator&>(description),
                                             launch.combination, launch.tilingKey, &kernel);
    kernel.ratio.inBatchMode = launch.inBatchMode;
    if (found) Run(description, launch, kernel);
    return found;
}

}  // namespace opsbuild::emu
