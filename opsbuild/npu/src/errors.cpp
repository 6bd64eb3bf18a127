// Python raises the errors, from operators of its own, so this library need not know of Python.
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "backend.h"

namespace opsbuild::npu {
namespace {

void CallPython(const char* name, torch::jit::Stack arguments) {
    // Past any mode, which would trace the call and not make it.
    c10::Dispatcher::singleton().findSchemaOrThrow(name, "").redispatchBoxed(c10::DispatchKeySet(c10::DispatchKey::CPU),
                                                                             &arguments);
}

std::string TakeFaults() {
    std::string faults;
    emu::TakeFaults([](const char* lines, void* text) { *static_cast<std::string*>(text) = lines; }, &faults);
    return faults;
}

// A script may end without ever waiting for its last kernel.
void FailIfFaultsAreLeft() {
    if (TakeFaults().empty()) return;
    std::fputs("opsbuild: a kernel failed, and nothing waited for it. Its report is above.\n", stderr);
    std::fflush(nullptr);
    _exit(EXIT_FAILURE);
}

const bool keepsFaults = (emu::KeepFaults(), std::atexit(FailIfFaultsAreLeft) == 0);

}  // namespace

void RaiseFaults() {
    const std::string faults = TakeFaults();
    // A path need not be valid UTF-8, which a string for Python must be.
    const std::vector<int64_t> bytes(faults.begin(), faults.end());
    if (!bytes.empty()) CallPython("opsbuild_npu::raise_faults", {bytes});
}

void Lacks(const std::string& what, const std::string& hint) {
    CallPython("opsbuild_npu::raise_lacking", {what, hint});
    std::abort();
}

void Check(int status, const std::string& call) {
    RaiseFaults();
    if (status == ACL_SUCCESS) return;
    const char* reason = aclGetRecentErrMsg();
    TORCH_CHECK(false, call, " returned ", status, ". ", reason != nullptr ? reason : "");
}

}  // namespace opsbuild::npu
