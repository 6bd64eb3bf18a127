# find_package(ASC) for the opsbuild emulator: the language ASC, the ascendc_* helpers and the npu_op_* functions.
if(OPSBUILD_EMU_PACKAGE_DIR)
  return()
endif()

# The folder may have been reached through one of CANN's links to it.
get_filename_component(OPSBUILD_EMU_PACKAGE_DIR "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(OPSBUILD_EMU_HOME "${OPSBUILD_EMU_PACKAGE_DIR}/../.." ABSOLUTE)

# A preset names the place where its author had CANN.
if(NOT IS_DIRECTORY "${ASCEND_CANN_PACKAGE_PATH}")
  set(ASCEND_CANN_PACKAGE_PATH "${OPSBUILD_EMU_HOME}")
endif()
set(ASCEND_CANN_PACKAGE_LINUX_PATH "${OPSBUILD_EMU_HOME}")

list(APPEND CMAKE_MODULE_PATH "${OPSBUILD_EMU_PACKAGE_DIR}/asc_modules")
include("${OPSBUILD_EMU_PACKAGE_DIR}/asc_modules/AscendcLibrary.cmake")
include("${OPSBUILD_EMU_PACKAGE_DIR}/npu_op/NpuOp.cmake" OPTIONAL)
