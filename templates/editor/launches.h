// For an editor only. Clang parses `kernel<<<...>>>(...)` as CUDA, where it wants a __global__ function and one of
// these.
#pragma once

#undef __global__
#define __global__ __attribute__((global))

extern "C" int cudaConfigureCall(unsigned blocks, ...);
extern "C" int __cudaPushCallConfiguration(unsigned blocks, ...);
