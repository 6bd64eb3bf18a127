// For an editor only. It comes first, so that a kernel that Clang parses as CUDA may call any function.
#pragma once

// Parts of these are declared for the host already, and Clang is not to add an operator new for the device.
#undef __device__
#include <exception>
#include <new>
#define __CLANG_CUDA_WRAPPERS_NEW

// Clang's own <algorithm> and <complex> for CUDA use these.
#define __device__
#define __host__

#pragma clang force_cuda_host_device begin
