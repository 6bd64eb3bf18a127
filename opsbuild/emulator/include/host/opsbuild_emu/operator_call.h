// One use of a registered operator, by type. Generated and hand-written aclnn functions and graphs all come here.
#pragma once

#include "opsbuild_emu/attribute.h"
#include "opsbuild_emu/executor.h"
#include "opsbuild_emu/operator_description.h"

namespace opsbuild {
namespace emu {

using TensorList = std::vector<const aclTensor*>;

// Who launches the operator. CANN's launchers differ in what they do with absent and empty tensors.
enum class Caller { kGraph, kGenerated, kHandWritten };

// A null item of a dynamic input or output.
struct Gap {
    bool isInput;
    size_t param;
    size_t item;
};

struct OperatorCall {
    const char* type = "";
    Caller caller = Caller::kGraph;
    // A list for each declared input and output: empty if it is absent, and of any length if it is dynamic.
    std::vector<TensorList> inputs;
    std::vector<TensorList> outputs;
    std::vector<Gap> gaps;  // The lists leave these out.
    std::vector<Attribute> attrs;
    // Takes the place of the executor's workspace.
    const aclTensor* workspace = nullptr;
    // Where the kernel writes, in 9 elements each, the shapes that depend on its work, and the tensors that get them.
    // Left alone, they are made for the outputs that the OpDef marks.
    const aclTensor* computedShapes = nullptr;
    TensorList reshaped;
    // The caller chose each tensor's formats, and the OpDef need not list them.
    bool isDescribed = false;

    void NoteGaps(bool isInput, size_t param, const aclTensorList* list) {
        for (size_t item = 0; list != nullptr && item < list->Size(); ++item) {
            if ((*list)[item] == nullptr) gaps.push_back({isInput, param, item});
        }
    }
    // A parameter's list as it was given, with its null items.
    TensorList WithGaps(bool isInput, size_t param) const {
        TensorList list = (isInput ? inputs : outputs)[param];
        for (const Gap& gap : gaps) {
            if (gap.isInput == isInput && gap.param == param) list.insert(list.begin() + gap.item, nullptr);
        }
        return list;
    }
};

// In order of priority: ASCEND_CUSTOM_OPP_PATH, then load_priority in $ASCEND_OPP_PATH/vendors/config.ini.
OPSBUILD_EMU_API std::vector<ge::AscendString> VendorFolders();
// The AI Core operator of this type, in the process or else in the first vendor that has it. Null if there is none.
OPSBUILD_EMU_API const OperatorDescription* FindOperator(const char* type);

// These run the registered function, and change the output tensors. They need no AI Core kernel. Each returns
// ACLNN_ERR_INNER_FIND_KERNEL_ERROR, and logs nothing, if no such function is registered.
OPSBUILD_EMU_API aclnnStatus InferDataTypes(const OperatorCall& call);
OPSBUILD_EMU_API aclnnStatus InferShapes(const OperatorCall& call);
// The upper bounds that InferShapeRange gives.
OPSBUILD_EMU_API aclnnStatus InferLargestShapes(const OperatorCall& call);

// Whether the OpDef has these inputs and outputs, and a combination for their dtypes and formats.
OPSBUILD_EMU_API bool Accepts(const OperatorDescription& description, const OperatorCall& call);
// Chooses the dtype combination, runs the tiling function, and adds the kernel's launch to the executor.
OPSBUILD_EMU_API aclnnStatus AddOperator(aclOpExecutor& executor, const OperatorDescription& description,
                                         const OperatorCall& call);

}  // namespace emu
}  // namespace opsbuild
