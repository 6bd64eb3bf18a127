# The driver's compiler has just built the emulator, so there is nothing left to try.
set(CMAKE_AICPU_COMPILER_WORKS 1 CACHE INTERNAL "")
