#include "host/aclnn/custom_ops.h"

#include <map>
#include <mutex>
#include <string>

#include "host/aclnn/registry.h"
#include "opsbuild_emu/operator_call.h"

namespace opsbuild::emu {
namespace {

struct CustomOp {
    ge::BaseOpCreator create;
    std::unique_ptr<ge::BaseCustomOp> object;
};

struct CustomOps {
    std::recursive_mutex mutex;  // Libraries register while they are being loaded.
    std::map<std::string, CustomOp> byType;
};

CustomOps& TheCustomOps() {
    static CustomOps& ops = *new CustomOps;
    return ops;
}

}  // namespace

ge::BaseCustomOp* FindCustomOp(const char* type) {
    CustomOps& ops = TheCustomOps();
    const std::lock_guard lock(ops.mutex);
    for (const ge::AscendString& vendor : VendorFolders()) {
        if (ops.byType.count(type) == 0) LoadGraphLibraries(vendor.GetString());
    }
    const auto found = ops.byType.find(type);
    if (found == ops.byType.end()) return nullptr;
    if (found->second.object == nullptr) found->second.object = found->second.create();
    return found->second.object.get();
}

}  // namespace opsbuild::emu

ge::CustomOpCreatorRegister::CustomOpCreatorRegister(const AscendString& type, const BaseOpCreator& create) {
    auto& ops = opsbuild::emu::TheCustomOps();
    const std::lock_guard lock(ops.mutex);
    ops.byType.try_emplace(type.GetString(), opsbuild::emu::CustomOp{create, nullptr});
}
