// What the process's libraries ask of the heap.
#pragma once

#include <stddef.h>

namespace opsbuild::npu {

// Makes the libraries that are loaded by now call the two functions below. Python loads this one too late to replace
// free and operator new, so their slots in each library's table of imports are rewritten.
void FollowHeap();

void AfterNew(void* start, size_t bytes);
void BeforeFree(void* start);

}  // namespace opsbuild::npu
