// The emulator loads a vendor's libraries itself.
#include "host/aclnn/registry.h"
#include "host/inference/functions.h"

namespace opsbuild {

InferenceFunctions FindInference(const char*, const char* type) {
    using emu::HostFunctions;
    InferenceFunctions found{};
    const auto find = [&](bool (*serves)(const HostFunctions&)) {
        const HostFunctions* functions = emu::FindHostFunctions(type, serves);
        if (functions == nullptr) return HostFunctions();
        for (const int32_t input : functions->dataDependencies) {
            if (input >= 0 && input < 64) found.readInputs |= uint64_t{1} << input;
        }
        return *functions;
    };
    found.dtypes = find([](const HostFunctions& each) { return each.inferDataType != nullptr; }).inferDataType;
    found.shapes = find([](const HostFunctions& each) { return each.inferShape != nullptr; }).inferShape;
    found.ranges = find([](const HostFunctions& each) { return each.inferShapeRange != nullptr; }).inferShapeRange;
    return found;
}

}  // namespace opsbuild
