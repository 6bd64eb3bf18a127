# find_package(tikicpulib): tikicpulib::<chip> makes a target's C++ files kernels for ICPU_RUN_KF.
if(TARGET tikicpulib::Ascend910B1)
  return()
endif()

function(_tikicpulib_add_targets)
  get_filename_component(package "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
  get_filename_component(home "${package}/../.." ABSOLUTE)
  file(STRINGS "${home}/include/opsbuild_emu/spec/chips.def" rows REGEX "^OPSBUILD_(CANN_)?CHIP\\(")
  string(REGEX MATCHALL "CHIP\\(\"[^\"]+" chips "${rows}")
  list(TRANSFORM chips REPLACE "CHIP\\(\"" "")
  set(names "")
  foreach(chip IN LISTS chips)
    string(REPLACE "Ascend" "ascend" small "${chip}")
    string(TOLOWER "${chip}" lower)
    list(APPEND names "${chip}" "${small}" "${lower}")
  endforeach()
  list(REMOVE_DUPLICATES names)
  foreach(name IN LISTS names)
    add_library(tikicpulib::${name} INTERFACE IMPORTED GLOBAL)
    target_compile_definitions(tikicpulib::${name} INTERFACE
      ASCENDC_CPU_DEBUG=1 __CCE_KT_TEST__=1 OPSBUILD_EMU_CPU_DEBUG=${name})
    target_compile_features(tikicpulib::${name} INTERFACE cxx_std_17)
    target_include_directories(tikicpulib::${name} INTERFACE
      "${home}/asc/include/opsbuild_emu/cpu_debug" "${home}/asc/include" "${home}/include")
    target_link_directories(tikicpulib::${name} INTERFACE "${home}/lib64")
    target_link_libraries(tikicpulib::${name} INTERFACE
      ascendc_runtime ascendcl register unified_dlog c_sec pthread dl)
  endforeach()

  # A global rule, so that it reaches targets that exist already. It leaves other targets' commands as they are.
  get_property(earlier GLOBAL PROPERTY RULE_LAUNCH_COMPILE)
  set_property(GLOBAL PROPERTY RULE_LAUNCH_COMPILE "\"${home}/bin/cpu_debug_launcher\" ${earlier}")
endfunction()

_tikicpulib_add_targets()
