// Finds an operator's inference functions on CANN, as the unit tests of upstream's repositories do.
#include <map>
#include <memory>
#include <mutex>
#include <sstream>
#include <string>
#include <vector>

#include "base/context_builder/op_infer_datatype_context_builder.h"
#include "base/context_builder/op_infer_shape_context_builder.h"
#include "base/context_builder/op_infer_shape_range_context_builder.h"
#include "base/registry/op_impl_space_registry_v2.h"
#include "infer.cpp"

namespace opsbuild {

InferenceFunctions FindInference(const char* libraries, const char* type) {
    static std::mutex lock;
    // Never destroyed, since that would unload libraries that the runtime uses too.
    static auto& registries = *new std::map<std::string, std::unique_ptr<gert::OpImplSpaceRegistryV2>>;
    const std::lock_guard<std::mutex> guard(lock);
    std::unique_ptr<gert::OpImplSpaceRegistryV2>& registry = registries[libraries];
    if (registry == nullptr) {
        std::vector<ge::AscendString> files;
        std::istringstream lines(libraries);
        for (std::string line; std::getline(lines, line);) files.emplace_back(line.c_str());
        registry.reset(new gert::OpImplSpaceRegistryV2);
        // It prints why a library does not load.
        (void)registry->AddSoToRegistry(gert::OppSoDesc(files, "opsbuild"));
    }
    const auto* functions = registry->GetOpImpl(type);
    if (functions == nullptr) return {};
    return {functions->infer_datatype, functions->infer_shape, functions->infer_shape_range,
            functions->inputs_dependency};
}

}  // namespace opsbuild
