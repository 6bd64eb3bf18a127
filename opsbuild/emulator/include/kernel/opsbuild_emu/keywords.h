// The keywords that Ascend C adds to C++. The CPU has one address space and one kind of code, so most are empty.
#pragma once

#include <stdint.h>

#define __forceinline__ inline

// These tell the device's compiler which pipes a function uses, so that it can synchronise them.
#define __in_pipe__(...)
#define __out_pipe__(...)
#define __inout_pipe__(...)
#define __sync_alias__
#define __sync_noalias__
#define __check_sync_alias__

#define __no_simd_vf_fusion__
#define __disable_kernel_type_autoinfer__
#define __WORKGROUP_LOCAL__ thread_local

#define ASCENDC_HOST __host__
#define ASCENDC_AICORE __aicore__
#define ASCENDC_HOST_AICORE __host_aicore__

// The compiler driver reads these in the preprocessed text, and then removes them. They stay macros, for #ifndef.
#ifdef OPSBUILD_EMU_DRIVER_PASS
#define __aicore__ __aicore__
#define __host__ __host__
#define __host_aicore__ __host_aicore__
#define __simd_vf__ __simd_vf__
#define __simd_callee__ __simd_callee__
#define __simt_vf__ __simt_vf__
#define __simt_callee__ __simt_callee__
#define __callee__ __simd_callee__ __simt_callee__
#define __launch_bounds__(threads) __launch_bounds__(threads)
#define __maxnreg__(registers) __maxnreg__(registers)
#define __global__ __global__
#define __gm__ __gm__
#define __ubuf__ __ubuf__
#define __local_mem__ __local_mem__
#define __cbuf__ __cbuf__
#define __ca__ __ca__
#define __cb__ __cb__
#define __cc__ __cc__
#define __fbuf__ __fbuf__
#define __biasbuf__ __biasbuf__
#define __ssbuf__ __ssbuf__
#else
#define __aicore__
#define __host__
#define __host_aicore__
#ifdef OPSBUILD_EMU_MARKING_PASS
#define __simd_vf__ __simd_vf__
#define __simd_callee__ __simd_callee__
#define __simt_vf__ __simt_vf__
#define __simt_callee__ __simt_callee__
#else
#define __simd_vf__
#define __simd_callee__
#define __simt_vf__
#define __simt_callee__
#endif
#define __callee__ __simd_callee__ __simt_callee__
#define __launch_bounds__(threads)
#define __maxnreg__(registers)
#define __global__
#define __gm__
#define __ubuf__
#define __local_mem__
#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#define __fbuf__
#define __biasbuf__
#define __ssbuf__
#endif

// In a program, it also reads these.
#ifndef OPSBUILD_EMU_PROGRAM
#define __vector__
#define __cube__
#define __mix__(...)
#define __kfc_workspace__
#define __schedmode__(...)
#endif

#define GM_ADDR __gm__ uint8_t*
