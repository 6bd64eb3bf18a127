// The CANN release whose interfaces the emulator follows. An operator's kernel has it without including it.
#pragma once

#define ASC_DEVKIT_VERSION_STR "9.0.0"
#define ASC_DEVKIT_MAJOR 9
#define ASC_DEVKIT_MINOR 0
#define ASC_DEVKIT_PATCH 0
#define ASC_DEVKIT_PRERELEASE ""
#define ASC_DEVKIT_VERSION_NUM (ASC_DEVKIT_MAJOR * 10000000 + ASC_DEVKIT_MINOR * 100000 + ASC_DEVKIT_PATCH * 1000)
