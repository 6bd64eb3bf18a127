// From an operator's tensors to its kernel: the dtype combination, the tiling function and the launch.
#include <algorithm>
#include <cstdlib>

#include "acl/acl_rt.h"
#include "host/aclnn/capture.h"
#include "host/aclnn/failure.h"
#include "host/aclnn/node.h"
#include "machine/journal.h"
#include "machine/streams.h"
#include "platform/platform_infos_def.h"

namespace opsbuild::emu {
namespace {

constexpr size_t kTilingCapacity = 800 * 1024;
constexpr int64_t kShapeElements = 9;  // A rank and 8 dimensions.

// How closely tensors must match a combination. The first level at which one matches decides.
enum class Match { kExact, kAnyPlainFormat, kRequiredOnly, kAnyFormat };

bool Fits(const Items<ParamDescription>& params, const std::vector<TensorList>& lists, size_t combination, Match match,
          bool strictFormats) {
    for (size_t index = 0; index < lists.size(); ++index) {
        const ParamDescription& param = params[index];
        if (lists[index].empty() || (match >= Match::kRequiredOnly && param.kind == ParamKind::kOptional)) continue;
        const aclTensor& tensor = *lists[index][0];
        const auto given = static_cast<op::Format>(ge::GetPrimaryFormat(tensor.GetStorageFormat()));
        const auto declared = static_cast<op::Format>(param.formats[combination]);
        const bool arePlain = !op::IsPrivateFormat(given) && !op::IsPrivateFormat(declared);
        const bool alike = match == Match::kAnyFormat || (match != Match::kExact && !strictFormats && arePlain);
        if (tensor.GetDataType() != param.dtypes[combination] || (given != declared && !alike)) return false;
    }
    return true;
}

// "x DT_FLOAT ND, y DT_FLOAT ND": as declared for a combination, or as given if that is null.
std::string Describe(const OperatorDescription& description, const OperatorCall& call, const size_t* combination) {
    std::string text;
    for (const bool input : {true, false}) {
        const std::vector<TensorList>& lists = input ? call.inputs : call.outputs;
        for (size_t index = 0; index < lists.size(); ++index) {
            if (lists[index].empty()) continue;
            const ParamDescription& param = (input ? description.inputs : description.outputs)[index];
            const aclTensor& given = *lists[index][0];
            const auto dtype = combination ? op::DataType(param.dtypes[*combination]) : given.GetDataType();
            const auto format = combination ? op::Format(param.formats[*combination]) : given.GetStorageFormat();
            text.append(text.empty() ? "" : ", ").append(param.name).append(" ").append(NameOf(dtype));
            text.append(" ").append(ge::GetFormatName(format));
        }
    }
    return text;
}

// `description.combinations` if none fits.
size_t ChooseCombination(const OperatorDescription& description, const OperatorCall& call) {
    for (const Match match : {Match::kExact, Match::kAnyPlainFormat, Match::kRequiredOnly, Match::kAnyFormat}) {
        if (match == Match::kAnyFormat && !call.isDescribed) break;
        for (size_t index = 0; index < description.combinations; ++index) {
            if (Fits(description.inputs, call.inputs, index, match, description.strictFormats) &&
                Fits(description.outputs, call.outputs, index, match, description.strictFormats)) {
                return index;
            }
        }
    }
    return description.combinations;
}

aclnnStatus RefuseCombination(const OperatorDescription& description, const OperatorCall& call) {
    std::string message = "its OpDef has no combination for " + Describe(description, call, nullptr) + ". It has:";
    for (size_t index = 0; index < description.combinations; ++index) {
        message += "\n    " + Describe(description, call, &index);
    }
    return Refuse(ACLNN_ERR_PARAM_INVALID, call.type, message);
}

aclnnStatus CheckPresence(const char* type, const char* side, const Items<ParamDescription>& params,
                          const std::vector<TensorList>& lists) {
    if (lists.size() > params.size) {
        return Refuse(ACLNN_ERR_PARAM_INVALID, type,
                      "it was given " + std::to_string(lists.size()) + " " + side + "s, and its OpDef declares " +
                          std::to_string(params.size));
    }
    for (size_t index = 0; index < params.size; ++index) {
        if (params[index].kind != ParamKind::kRequired || (index < lists.size() && !lists[index].empty())) continue;
        return Refuse(ACLNN_ERR_PARAM_NULLPTR, type, side + std::string(" ") + params[index].name + " is null");
    }
    return OK;
}

// A hand-written function decides that for itself.
bool SkipsKernel(const OperatorDescription& description, const OperatorCall& call) {
    if (call.caller == Caller::kHandWritten || description.launchWithEmptyOutputs) return false;
    size_t empty = 0;
    for (size_t index = 0; index < call.outputs.size(); ++index) {
        for (const aclTensor* tensor : call.outputs[index]) {
            if (!tensor->IsEmpty()) return false;
        }
        const bool absentCounts =
            call.caller == Caller::kGenerated && description.outputs[index].kind != ParamKind::kDynamic;
        empty += absentCounts || !call.outputs[index].empty();
    }
    return empty != 0;
}

// CANN's launcher for hand-written functions passes a null pointer for an absent input, but nothing for an output.
aclnnStatus CheckOutputsKeepTheirPlaces(const OperatorDescription& description, const OperatorCall& call) {
    for (size_t index = 0; call.caller == Caller::kHandWritten && index < description.outputs.size; ++index) {
        const ParamDescription& param = description.outputs[index];
        if (param.kind == ParamKind::kDynamic || (index < call.outputs.size() && !call.outputs[index].empty()))
            continue;
        return Refuse(ACLNN_ERR_PARAM_NULLPTR, call.type,
                      std::string("output ") + param.name +
                          " is null in OP_OUTPUT, which shifts the kernel's later arguments; pass an empty tensor");
    }
    return OK;
}

struct FreeUpload {
    void operator()(void* memory) const { FreeGlobal(memory); }
};

class KernelStep {
public:
    KernelStep(const OperatorDescription& description, size_t combination)
        : description_(&description), combination_(combination) {}

    aclnnStatus RunTiling(const OperatorCall& call) {
        const HostFunctions* functions = FindTiling(*description_);
        if (functions == nullptr) {
            ReportHostError("no-tiling", (call.type + std::string(" has no tiling function")).c_str(),
                            "Register one with IMPL_OP_OPTILING or with AICore().SetTiling, under the OpDef's name.");
            return ACLNN_ERR_INNER_TILING_ERROR;
        }
        Node node = MakeNode(call, description_, *functions);
        fe::PlatFormInfos platform;
        const std::unique_ptr<void, void (*)(void*)> compileInfo(
            functions->newCompileInfo ? functions->newCompileInfo() : nullptr, functions->deleteCompileInfo);
        gert::TilingParseContext parse(node, &platform, compileInfo.get());
        if ((functions->tilingParse && functions->tilingParse(&parse) != ge::GRAPH_SUCCESS) ||
            (functions->untypedTilingParse && functions->untypedTilingParse(&parse) != ge::GRAPH_SUCCESS)) {
            return Refuse(ACLNN_ERR_INNER_TILING_ERROR, call.type, "its TilingParse function failed");
        }

        const auto buffer = gert::TilingData::CreateCap(std::max(kTilingCapacity, functions->maxTilingBytes));
        auto* data = reinterpret_cast<gert::TilingData*>(buffer.get());
        int64_t deterministic = 0;
        aclrtGetSysParamOpt(ACL_OPT_DETERMINISTIC, &deterministic);
        gert::TilingContext context(node, &platform, compileInfo.get(), data, static_cast<int32_t>(deterministic));
        const char* problem = nullptr;
        if (functions->tiling(&context) != ge::GRAPH_SUCCESS) {
            problem = "its tiling function failed";
        } else if (data->GetDataSize() > data->GetCapacity()) {
            problem = "its tiling data is larger than GetCapacity()";
        } else if (context.GetBlockDim() == 0) {
            problem = "its tiling function left the block count at 0; call SetBlockDim with 1 or more";
        }
        if (problem != nullptr) return Refuse(ACLNN_ERR_INNER_TILING_ERROR, call.type, problem);

        const auto* bytes = static_cast<const uint8_t*>(data->GetData());
        tilingData_.assign(bytes, bytes + data->GetDataSize());
        key_ = context.GetTilingKey();
        blocks_ = context.GetBlockDim();
        dynamicUbBytes_ = context.GetDynUBufSize();
        inBatchMode_ = context.GetScheduleMode() == 1;
        const size_t workspaces = context.GetWorkspaceNum();
        for (size_t index = 0; index < workspaces; ++index) {
            workspaceBytes_ += (context.GetWorkspaceSizes(workspaces)[index] + 31) / 32 * 32;
        }
        if (std::getenv("OPSBUILD_EMU_SHOW_TILING") != nullptr) ShowTiling();
        return OK;
    }

    void AddTo(aclOpExecutor& executor, const OperatorCall& call) {
        const auto snapshot = [&](const aclTensor* tensor) {
            NoteStepUses(executor, *tensor);
            return executor.Own(new aclTensor(tensor->Snapshot()));
        };
        call_ = call;
        call_.inputs.resize(description_->inputs.size);
        call_.outputs.resize(description_->outputs.size);
        if (call.computedShapes == nullptr) PlanComputedShapes(executor);
        for (std::vector<TensorList>* side : {&call_.inputs, &call_.outputs}) {
            for (TensorList& list : *side) {
                for (const aclTensor*& tensor : list) tensor = snapshot(tensor);
            }
        }
        for (const aclTensor** tensor : {&call_.workspace, &call_.computedShapes}) {
            if (*tensor != nullptr) *tensor = snapshot(*tensor);
        }
        if (std::any_of(call_.reshaped.begin(), call_.reshaped.end(), [](auto* output) { return output != nullptr; })) {
            NoteStepComputesShapes(executor);
        }
        executor.AddStep(*this, call.workspace == nullptr ? workspaceBytes_ : 0);
    }

    aclnnStatus operator()(void* workspace) const {
        if (const aclnnStatus status = FillInitialValues()) return status;
        std::vector<std::unique_ptr<void, FreeUpload>> uploads;
        std::vector<KernelTensor> tensors;
        std::vector<Items<KernelTensor>> lists;
        for (const bool isInput : {true, false}) {
            for (size_t index = 0; index < (isInput ? call_.inputs : call_.outputs).size(); ++index) {
                const TensorList list = call_.WithGaps(isInput, index);
                lists.push_back({nullptr, list.size()});
                for (const aclTensor* tensor : list) {
                    if (tensor == nullptr) {
                        tensors.push_back({});
                        continue;
                    }
                    const op::Shape& shape = tensor->GetStorageShape();
                    void* data = tensor->Materialize();
                    if (tensor->GetPlacement() == gert::kOnHost) data = uploads.emplace_back(ToDevice(*tensor)).get();
                    tensors.push_back({data, {&shape[0], shape.GetDimNum()}});
                }
            }
        }
        for (size_t index = 0, start = 0; index < lists.size(); start += lists[index++].size) {
            lists[index].data = tensors.data() + start;
        }

        OperatorLaunch launch{};
        launch.combination = combination_;
        launch.inputs = {lists.data(), call_.inputs.size()};
        launch.outputs = {lists.data() + call_.inputs.size(), call_.outputs.size()};
        launch.outputShapes = call_.computedShapes ? call_.computedShapes->Materialize() : nullptr;
        launch.workspace = call_.workspace ? call_.workspace->Materialize() : workspaceBytes_ ? workspace : nullptr;
        launch.tilingData = {tilingData_.data(), tilingData_.size()};
        launch.tilingKey = key_;
        launch.blocks = blocks_;
        launch.dynamicUbBytes = dynamicUbBytes_;
        launch.inBatchMode = inBatchMode_;
        launch.describesEmptyLists = call_.caller == Caller::kHandWritten;
        ConstantMemory constants;
        MarkConstants(constants, launch);
        if (!LaunchOperator(*description_, launch)) return ACLNN_ERR_INNER_FIND_KERNEL_ERROR;
        return ReadComputedShapes();
    }

private:
    void ShowTiling() const {
        std::string hex;
        for (const uint8_t byte : tilingData_) hex += {"0123456789abcdef"[byte / 16], "0123456789abcdef"[byte % 16]};
        Journal("tiling_data")
            .Text("operator", description_->type)
            .Number("key", key_)
            .Number("blocks", blocks_)
            .Number("workspace", workspaceBytes_)
            .Text("data", hex)
            .Write();
    }

    static void* ToDevice(const aclTensor& tensor) {
        const size_t bytes = static_cast<size_t>(ge::GetSizeInBytes(tensor.Size(), tensor.GetDataType()));
        // The device carries these in a launch's arguments, padded to whole blocks.
        const size_t padded = bytes / 32 * 32 + 32;
        void* memory = OpenGlobal(AllocateGlobal(padded));
        std::memset(memory, 0, padded);
        std::memcpy(memory, tensor.GetData(), bytes);
        NoteHostWrite(memory, padded);
        return memory;
    }

    // A caller may also pass one tensor as both an input and an output.
    void MarkConstants(ConstantMemory& constants, const OperatorLaunch& launch) const {
        const auto forEach = [](const TensorList& list, Items<KernelTensor> given, auto visit) {
            for (size_t item = 0; item < list.size(); ++item) {
                if (given[item].data == nullptr || list[item]->IsEmpty()) continue;
                const int64_t bytes = ge::GetSizeInBytes(list[item]->Reach().second + 1, list[item]->GetDataType());
                visit(given[item].data, static_cast<size_t>(std::max<int64_t>(bytes, 0)));
            }
        };
        const auto release = [&](void* data, size_t bytes) { constants.Remove(data, bytes); };
        for (size_t index = 0; index < call_.inputs.size(); ++index) {
            const std::string name = std::string("input ") + description_->inputs[index].name;
            forEach(call_.WithGaps(true, index), launch.inputs[index],
                    [&](void* data, size_t bytes) { constants.Add(data, bytes, name); });
        }
        for (size_t index = 0; index < call_.outputs.size(); ++index) {
            forEach(call_.WithGaps(false, index), launch.outputs[index], release);
            const int input = description_->outputs[index].refInput;
            if (input >= 0) forEach(call_.WithGaps(true, input), launch.inputs[input], release);
        }
        for (const auto& [start, bytes] : expectedChanges) release(start, bytes);
    }

    void PlanComputedShapes(aclOpExecutor& executor) {
        const bool named = !call_.reshaped.empty();
        for (size_t index = 0; !named && index < call_.outputs.size(); ++index) {
            const TensorList& list = call_.outputs[index];
            if (description_->outputs[index].shapeDependsOnCompute) {
                call_.reshaped.push_back(list.empty() ? nullptr : list[0]);
            }
        }
        const auto count = static_cast<int64_t>(call_.reshaped.size());
        if (count != 0) call_.computedShapes = executor.AllocTensor(op::Shape{count * kShapeElements}, ge::DT_INT64);
    }

    aclnnStatus FillInitialValues() const {
        for (size_t index = 0; index < call_.outputs.size(); ++index) {
            const Items<uint64_t>& initial = description_->outputs[index].initial;
            for (const aclTensor* output : call_.outputs[index]) {
                if (initial.size == 0 || output->IsEmpty()) continue;
                uint8_t* data = AccessElements(description_->type, *output);
                if (data == nullptr) return ACLNN_ERR_RUNTIME_ERROR;
                const size_t width = static_cast<size_t>(std::clamp(BitsOf(output->GetDataType()) / 8, 1, 8));
                const auto bytes =
                    static_cast<size_t>(ge::GetSizeInBytes(output->Reach().second + 1, output->GetDataType()));
                for (size_t at = 0; at < bytes; at += width) std::memcpy(data + at, &initial[combination_], width);
                NoteHostWrite(data, bytes);
            }
        }
        return OK;
    }

    aclnnStatus ReadComputedShapes() const {
        for (size_t index = 0; call_.computedShapes != nullptr && index < call_.reshaped.size(); ++index) {
            if (call_.reshaped[index] == nullptr) continue;
            WaitAfterThisWork();  // As CANN must, to read the shape.
            const op::DataType dtype = call_.computedShapes->GetDataType();
            const auto* written = static_cast<const char*>(OpenGlobal(call_.computedShapes->GetData())) +
                                  ge::GetSizeInBytes(static_cast<int64_t>(index) * kShapeElements, dtype);
            int64_t values[kShapeElements];
            ConvertElements(values, ge::DT_INT64, written, dtype, 1);
            const int64_t rank = values[0] & 0x7fffffff;  // Bit 31 says that the dimensions have 64 bits.
            if (rank >= kShapeElements) {
                return Refuse(ACLNN_ERR_INNER, description_->type, "its kernel wrote no valid shape for an output");
            }
            // An API that knows the rank may leave room for no more.
            ConvertElements(values, ge::DT_INT64, written, dtype, 1 + rank);
            op::Shape shape;
            for (int64_t axis = 0; axis < rank; ++axis) shape.AppendDim(values[1 + axis]);
            const_cast<aclTensor*>(call_.reshaped[index])->SetShapes(shape);
        }
        return OK;
    }

    const OperatorDescription* description_;
    size_t combination_;
    OperatorCall call_;
    std::vector<uint8_t> tilingData_;
    uint64_t key_ = 0;
    uint32_t blocks_ = 0;
    uint32_t dynamicUbBytes_ = 0;
    bool inBatchMode_ = false;
    uint64_t workspaceBytes_ = 0;
};

}  // namespace

std::vector<std::pair<void*, size_t>> expectedChanges;

// For opsbuild's cases, which wait for each call before they make the next.
extern "C" __attribute__((visibility("default"))) void OpsbuildExpectChanges(void* const* starts, const size_t* sizes,
                                                                             size_t count) {
    expectedChanges.clear();
    for (size_t index = 0; index < count; ++index) expectedChanges.emplace_back(starts[index], sizes[index]);
}

bool Accepts(const OperatorDescription& description, const OperatorCall& call) {
    return call.inputs.size() == description.inputs.size && call.outputs.size() == description.outputs.size &&
           ChooseCombination(description, call) < description.combinations;
}

aclnnStatus AddOperator(aclOpExecutor& executor, const OperatorDescription& description, const OperatorCall& call) {
    if (const aclnnStatus status = CheckPresence(call.type, "input", description.inputs, call.inputs)) return status;
    if (const aclnnStatus status = CheckPresence(call.type, "output", description.outputs, call.outputs)) return status;
    if (const aclnnStatus status = CheckOutputsKeepTheirPlaces(description, call)) return status;
    const size_t combination = ChooseCombination(description, call);
    if (combination == description.combinations) return RefuseCombination(description, call);
    if (SkipsKernel(description, call)) return OK;
    KernelStep step(description, combination);
    if (const aclnnStatus status = step.RunTiling(call)) return status;
    step.AddTo(executor, call);
    return OK;
}

}  // namespace opsbuild::emu
