# Included before a project's own project() call. Projects spell out where the toolkit and their operators'
# package are installed, and those that opsbuild has chosen must be found instead.
include_guard(GLOBAL)

foreach(_opsbuild_vendor IN LISTS OPSBUILD_VENDORS)
  include_directories("${_opsbuild_vendor}/op_api/include")
  link_directories("${_opsbuild_vendor}/op_api/lib")
  list(APPEND CMAKE_LIBRARY_PATH "${_opsbuild_vendor}/op_api/lib")
  list(APPEND CMAKE_INCLUDE_PATH "${_opsbuild_vendor}/op_api/include")
endforeach()
if(DEFINED OPSBUILD_VENDORS)
  include_directories("$ENV{ASCEND_HOME_PATH}/include")
  link_directories("$ENV{ASCEND_HOME_PATH}/lib64")
endif()

# A plain set() hides the value from the command line.
macro(_opsbuild_restore_toolkit variable access value)
  if("${access}" STREQUAL "MODIFIED_ACCESS" AND NOT IS_DIRECTORY "${value}")
    set(${variable} "$ENV{ASCEND_HOME_PATH}")
  endif()
endmacro()
variable_watch(ASCEND_CANN_PACKAGE_PATH _opsbuild_restore_toolkit)
