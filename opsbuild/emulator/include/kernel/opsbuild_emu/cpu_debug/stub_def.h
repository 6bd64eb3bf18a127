// A part of the CPU debugger, which kernels include under __CCE_KT_TEST__.
#pragma once

#include "tikicpulib.h"
