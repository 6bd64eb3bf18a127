#include "base/registry/op_impl_space_registry_v2.h"
#include "host/aclnn/registry.h"

namespace gert {
namespace {

template <typename Field>
void Fill(Field& field, Field value) {
    if (!field) field = value;
}

void Merge(OpImplKernelRegistry::OpImplFunctionsV2& known, const opsbuild::emu::HostFunctions& added) {
    Fill(known.infer_shape, added.inferShape);
    Fill(known.infer_shape_range, added.inferShapeRange);
    Fill(known.infer_datatype, added.inferDataType);
    Fill(known.tiling, added.tiling);
    // Every context starts with its KernelContext.
    Fill(known.tiling_parse, reinterpret_cast<OpImplKernelRegistry::KernelFunc>(added.tilingParse));
    Fill(known.tiling_parse, added.untypedTilingParse);
    Fill(known.compile_info_creator, added.newCompileInfo);
    Fill(known.compile_info_deleter, added.deleteCompileInfo);
    Fill(known.max_tiling_data_size, added.maxTilingBytes);
}

}  // namespace

ge::graphStatus OpImplSpaceRegistryV2::AddSoToRegistry(const OppSoDesc& package) {
    const auto add = [&](const char* type, const auto& functions) { Merge(types_[type], functions); };
    const bool isProgram = package.GetPackageName() == "main_exe";
    for (const ge::AscendString& library : isProgram ? std::vector<ge::AscendString>(1) : package.GetSoPaths()) {
        if (!opsbuild::emu::VisitLibrary(library.GetString(), add)) return ge::GRAPH_FAILED;
    }
    return ge::GRAPH_SUCCESS;
}

const OpImplKernelRegistry::OpImplFunctionsV2* OpImplSpaceRegistryV2::GetOpImpl(const char* type) const {
    const auto found = types_.find(type);
    return found == types_.end() ? nullptr : &found->second;
}

DefaultOpImplSpaceRegistryV2& DefaultOpImplSpaceRegistryV2::GetInstance() {
    static DefaultOpImplSpaceRegistryV2& instance = *new DefaultOpImplSpaceRegistryV2;
    return instance;
}

}  // namespace gert
