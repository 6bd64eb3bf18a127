// For an editor only: the words that the emulator's compiler driver reads in a program, and then removes.
#pragma once

#include "opsbuild_emu/launch.h"

#define __task_type__(type)
