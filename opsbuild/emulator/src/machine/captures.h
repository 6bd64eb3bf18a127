// A task queue runs a handler after the function that made it has returned. Here a handler runs at once, with the
// addresses in its closure that lie on the stack moved into closed pages, which shows whether it follows them.
// The same is tried for an address on the heap once that is freed: in a forked child, since the handler runs again.
#pragma once

#include <stdint.h>

namespace opsbuild::emu {

// Takes a signal for a closed page, with its handler's last argument. True if the access may now be repeated.
bool AdmitCapturedAccess(const uint8_t* address, void* context);
// This thread has waited for the task queue. That was too late for handlers whose variables are gone.
void CheckCaptures();

}  // namespace opsbuild::emu
