// Writes a line to $OPSBUILD_UNIT_NOTES for each AI CPU kernel that a case calls: its status, or -, and its type.
#include <cstdlib>
#include <fstream>

#include "cpu_kernel_register.h"

namespace {

void Note(const char* type, bool isRegistered, uint32_t status) {
    if (const char* notes = std::getenv("OPSBUILD_UNIT_NOTES")) {
        std::ofstream(notes, std::ios::app) << (isRegistered ? std::to_string(status) : "-") << ' ' << type << '\n';
    }
}

const bool kIsObserving = (aicpu::CpuKernelRegister::Observer() = Note) != nullptr;

}  // namespace
