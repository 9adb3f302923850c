find_package(GTest REQUIRED)

# With no GPU, "auto" is the cpu device, which would leave the GPU source untested.
set(test_device emulator)
if(EXISTS /dev/kfd OR EXISTS /dev/nvidiactl)
  set(test_device auto)
endif()

# For Open MPI; others ignore these. The ranks may outnumber the cores, must not spin while they
# wait, and talk only through shared memory and the loopback interface.
set(mpi_environment
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1
  OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none
  OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_plm=isolated)

# solfft_test(NAME SOURCES file... USES target...) makes the program and the test NAME_test.
function(solfft_test name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;USES")
  add_executable(${name}_test ${ARG_SOURCES})
  target_link_libraries(${name}_test PRIVATE ${ARG_USES} GTest::gmock_main)
  target_compile_definitions(${name}_test PRIVATE SOLFFT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_compile_options(${name}_test PRIVATE -O0) # tests spend their time in the library
  set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${name} COMMAND sh -c
    "SOLFFT_DEVICE=\${SOLFFT_DEVICE:-${test_device}} exec \"$0\"" $<TARGET_FILE:${name}_test>)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT SOLFFT_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache)
endfunction()

foreach(folder support device generator plan solution_map tuner specification cpu api clients mpi drop_in python install)
  add_subdirectory(${folder})
endforeach()
