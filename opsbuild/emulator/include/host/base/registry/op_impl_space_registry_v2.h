// Looking up an operator's host functions by its type, as unit tests do.
#pragma once

#include <array>

#include "register/op_impl_registry.h"

namespace gert {

enum class OppImplVersionTag { kOpp, kOppKernel, kVersionEnd = 20 };

class OppSoDesc {
public:
    OppSoDesc(const std::vector<ge::AscendString>& libraries, const ge::AscendString& package)
        : libraries_(libraries), package_(package) {}

    std::vector<ge::AscendString> GetSoPaths() const { return libraries_; }
    ge::AscendString GetPackageName() const { return package_; }

private:
    std::vector<ge::AscendString> libraries_;
    ge::AscendString package_;
};

class OPSBUILD_EMU_API OpImplSpaceRegistryV2 {
public:
    // The package "main_exe" stands for the code that is linked into the program.
    ge::graphStatus AddSoToRegistry(const OppSoDesc& package);
    // Null if no library has this type. Of each function, the first library's counts.
    const OpImplKernelRegistry::OpImplFunctionsV2* GetOpImpl(const char* type) const;

private:
    std::map<ge::AscendString, OpImplKernelRegistry::OpImplFunctionsV2> types_;
};

using OpImplSpaceRegistryV2Ptr = std::shared_ptr<OpImplSpaceRegistryV2>;

// Empty until a registry is set.
class OPSBUILD_EMU_API DefaultOpImplSpaceRegistryV2 {
public:
    static DefaultOpImplSpaceRegistryV2& GetInstance();

    OpImplSpaceRegistryV2Ptr GetSpaceRegistry(OppImplVersionTag tag = OppImplVersionTag::kOpp) const {
        return tag < OppImplVersionTag::kVersionEnd ? registries_[static_cast<size_t>(tag)] : nullptr;
    }
    ge::graphStatus SetSpaceRegistry(const OpImplSpaceRegistryV2Ptr& registry,
                                     OppImplVersionTag tag = OppImplVersionTag::kOpp) {
        if (tag >= OppImplVersionTag::kVersionEnd) return ge::GRAPH_FAILED;
        registries_[static_cast<size_t>(tag)] = registry;
        return ge::GRAPH_SUCCESS;
    }
    void ClearSpaceRegistry() { registries_.fill(nullptr); }

private:
    std::array<OpImplSpaceRegistryV2Ptr, static_cast<size_t>(OppImplVersionTag::kVersionEnd)> registries_;
};

}  // namespace gert
