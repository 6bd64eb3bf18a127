// The root of the contexts that an operator's host functions receive.
#pragma once

#include <stdlib.h>

#include "exe_graph/runtime/kernel_run_context.h"
#include "opsbuild_emu/device.h"

// A member function that compiles with any arguments, and stops by name if it is called.
#define OPSBUILD_REFUSED_MEMBER(Result, Name, why)      \
    template <typename T = void, typename... Arguments> \
    Result Name(const Arguments&...) const {            \
        ::opsbuild::emu::Unsupported(#Name, why);       \
    }

namespace gert {

struct Chain {
    using Deleter = void (*)(void*);
};

class KernelContext {
public:
#define OPSBUILD_SLOT(Result, Name) OPSBUILD_REFUSED_MEMBER(Result, Name, "a KernelContext has no numbered slots here")
    OPSBUILD_SLOT(size_t, GetInputNum)
    OPSBUILD_SLOT(size_t, GetOutputNum)
    OPSBUILD_SLOT(T, GetInputValue)
    OPSBUILD_SLOT(const T*, GetInputPointer)
    OPSBUILD_SLOT(T*, MutableInputPointer)
    OPSBUILD_SLOT(const char*, GetInputStrPointer)
    OPSBUILD_SLOT(T*, GetOutputPointer)
#undef OPSBUILD_SLOT

    KernelRunContext* GetContext() { return &run_; }
    const KernelRunContext* GetContext() const { return &run_; }

protected:
    KernelRunContext run_{};  // Stays first, for those who cast.
};

}  // namespace gert
