# find_package(AICPU) for the opsbuild emulator: the language of AI CPU kernels that <<<>>> launches.
include("${CMAKE_CURRENT_LIST_DIR}/asc-config.cmake")
list(APPEND CMAKE_MODULE_PATH "${OPSBUILD_EMU_PACKAGE_DIR}/aicpu_modules")
