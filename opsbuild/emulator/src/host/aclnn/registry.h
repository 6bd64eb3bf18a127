// The host functions that vendors' libraries register when they are loaded.
#pragma once

#include <functional>

#include "opsbuild_emu/operator_description.h"
#include "register/op_impl_kernel_registry.h"

namespace opsbuild::emu {

// Loads the tiling library of the operator's vendor. Null if there is no tiling function.
const HostFunctions* FindTiling(const OperatorDescription& description);
// The first record of this type, by vendor priority, that `serves`. Loads vendors' libraries as far as it must.
const HostFunctions* FindHostFunctions(const char* type, bool (*serves)(const HostFunctions&));
// Those that register operators which launch their own kernels.
void LoadGraphLibraries(const char* vendor);
// Loads a library, and shows what it registered. "" is the program itself. False, after saying why, if it cannot.
bool VisitLibrary(const char* file, const std::function<void(const char* type, const HostFunctions&)>& visit);

}  // namespace opsbuild::emu
