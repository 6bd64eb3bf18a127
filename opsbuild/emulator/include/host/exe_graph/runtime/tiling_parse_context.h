// What the function that fills an operator's compile info receives.
#pragma once

#include "exe_graph/runtime/extended_kernel_context.h"

namespace fe {
class PlatFormInfos;
}

namespace gert {

class TilingParseContext : public ExtendedKernelContext {
public:
    // The compiler records nothing about an Ascend C kernel.
    TilingParseContext(opsbuild::emu::Node& node, fe::PlatFormInfos* platform, void* compileInfo,
                       const char* json = "{}")
        : ExtendedKernelContext(node), platform_(platform), compileInfo_(compileInfo), json_(json) {}

    const char* GetCompiledJson() const { return json_; }
    template <typename T>
    T* GetCompiledInfo() const {
        return static_cast<T*>(compileInfo_);
    }
    fe::PlatFormInfos* GetPlatformInfo() const { return platform_; }

private:
    fe::PlatFormInfos* platform_;
    void* compileInfo_;
    const char* json_;
};

}  // namespace gert
