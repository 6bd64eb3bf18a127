# Always the emulator's own driver, which has nothing to be detected.
file(WRITE "${CMAKE_PLATFORM_INFO_DIR}/CMakeAICPUCompiler.cmake" "
set(CMAKE_AICPU_COMPILER [==[${OPSBUILD_EMU_HOME}/bin/bisheng]==])
set(CMAKE_AICPU_COMPILER_LOADED 1)
set(CMAKE_AICPU_COMPILER_ENV_VAR AICPU)
set(CMAKE_AICPU_SOURCE_FILE_EXTENSIONS aicpu)
set(CMAKE_AICPU_OUTPUT_EXTENSION .o)
set(CMAKE_AICPU_LINKER_PREFERENCE 35)
")
include("${CMAKE_PLATFORM_INFO_DIR}/CMakeAICPUCompiler.cmake")
