// Puts the operator's library in the default registry, for a project that has no main to do so.
#include <cstdlib>

#include "base/registry/op_impl_space_registry_v2.h"

namespace {

bool LoadOperator() {
    const char* library = std::getenv("OPSBUILD_UNIT_LIBRARY");
    const auto registry = std::make_shared<gert::OpImplSpaceRegistryV2>();
    if (library == nullptr || registry->AddSoToRegistry(gert::OppSoDesc({library}, "op_host")) != ge::GRAPH_SUCCESS) {
        return false;
    }
    return gert::DefaultOpImplSpaceRegistryV2::GetInstance().SetSpaceRegistry(registry) == ge::GRAPH_SUCCESS;
}

[[maybe_unused]] const bool loaded = LoadOperator();

}  // namespace
