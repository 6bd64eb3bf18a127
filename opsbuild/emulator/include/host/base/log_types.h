// The levels, kinds and modules of log messages. The emulator has one log for them all.
#pragma once
#define LOG_TYPES_H_  // Operators test for CANN's guard.

#include "opsbuild_emu/log.h"
#include "opsbuild_emu/log_module.h"

#define LOG_FUNC_VISIBILITY __attribute__((visibility("default")))
#define MSG_LENGTH 1024
#define DEBUG_LOG_MASK 0x00010000U
#define SECURITY_LOG_MASK 0x00100000U
#define RUN_LOG_MASK 0x01000000U
#define STDOUT_LOG_MASK 0x10000000U

enum { DLOG_TYPE_DEBUG, DLOG_TYPE_RUN, DLOG_TYPE_MAX };

// clang-format off
enum {
    SLOG, IDEDD, SCC, HCCL, FMK, CCU, DVPP, RUNTIME, CCE, HDC, DRV, NET, HIXL, DEVMM = 22, KERNEL, LIBMEDIA, CCECPU,
    ROS = 27, HCCP, ROCE, TEFUSION, PROFILING, DP, APP, TS, TSDUMP, AICPU, LP, TDT, FE, MD, MB, ME, IMU, IMP, GE,
    CAMERA = 47, ASCENDCL, TEEOS, ISP, SIS, HSM, DSS, PROCMGR, BBOX, AIVECTOR, TBE, FV, PYPTO, TUNE, HSS, FFTS,
    UDF = 64, HICAID, TSYNC, AUDIO, TPRT, ASCENDCKERNEL, ASYS, ATRACE, RTC, SYSMONITOR, AML, ADETECT, INVALID_MODULE_ID
};
// clang-format on
