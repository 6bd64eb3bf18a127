// All threads of a block run on their core's own stack. One that waits has its part copied aside, and later copied
// back. That part is small, so 2048 waiting threads cost little, and a debugger's backtrace reaches the kernel.
#pragma once

#include <setjmp.h>
#include <stdint.h>

#include <vector>

namespace opsbuild::emu::simt {

class ParkedStack {
public:
    // Keeps the stack from here up to `top`, and jumps to `home`, which lies above that. Returns after Resume.
    void Park(uint8_t* top, jmp_buf home);
    [[noreturn]] void Resume();

private:
    void Keep(uint8_t* top);
    [[noreturn]] void PutBack();

    jmp_buf registers_;
    uint8_t* bottom_;
    std::vector<uint8_t> bytes_;
};

}  // namespace opsbuild::emu::simt
