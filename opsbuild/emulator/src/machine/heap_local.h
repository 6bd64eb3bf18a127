// CoreLocal for large state. The base library's thread-local data must fit the loader's small reserve, or Python's
// dlopen refuses it.
#pragma once

#include <memory>

#include "opsbuild_emu/machine.h"

namespace opsbuild::emu {

template <typename State>
State& HeapLocal() {
    static thread_local const std::unique_ptr<State> state(new State{});
    static thread_local uint64_t run;
    if (run != ThisCore().run) {
        *state = State{};
        run = ThisCore().run;
    }
    return *state;
}

}  // namespace opsbuild::emu
