if(NOT TARGET fft-bench-mpi)
  solfft_skipped_test(mpi "it needs MPI and FFTW's MPI version")
  return()
endif()

add_executable(mpi_test
  error_test.cpp large_test.cpp main.cpp parts_test.cpp spies.cpp transform_test.cpp)
target_link_libraries(mpi_test PRIVATE solfft_mpi_trial GTest::gmock)
target_include_directories(mpi_test PRIVATE ..)
target_compile_options(mpi_test PRIVATE -O0)
set_target_properties(mpi_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

# solfft_mpi_test(NAME RANKS TARGET [ARGUMENT...]). A hang is a failure, by the timeout.
function(solfft_mpi_test name ranks target)
  add_test(NAME ${name} COMMAND sh -c "SOLFFT_DEVICE=\${SOLFFT_DEVICE:-${test_device}} exec \"$@\"" sh
    ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:${target}> ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900
    ENVIRONMENT "${mpi_environment};SOLFFT_THREADS=1;SOLFFT_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache")
endfunction()

foreach(ranks 1 2 3 4 6)
  solfft_mpi_test(mpi_${ranks} ${ranks} mpi_test --gtest_filter=MpiTransform.*:MpiErrors.*:MpiOn${ranks}*)
endforeach()

solfft_mpi_test(mpi_sample 2 distributed-poisson)
set_tests_properties(mpi_sample PROPERTIES PASS_REGULAR_EXPRESSION "^u\\(0, 0, 0\\) = 1\\.000000\n$")

solfft_mpi_test(mpi_bench 2 fft-bench-mpi --length 6 10 --type r2c --transposed --compare fftw --json)
set(time "[1-9][0-9.]*")
set_tests_properties(mpi_bench PROPERTIES PASS_REGULAR_EXPRESSION
  "^{[^\n]*\"ranks\":2,.*\"exchanges\":1,.*\"compute_us\":${time},\"exchange_us\":${time},\"peer_us\":${time},.*\"passed\":true}\n$")

solfft_mpi_test(mpi_bench_refusal 3 fft-bench-mpi --length 6 10 --precision half)
set_tests_properties(mpi_bench_refusal PROPERTIES
  PASS_REGULAR_EXPRESSION "must be single or double" FAIL_REGULAR_EXPRESSION "or double.*or double")

add_test(NAME mpi_exports COMMAND sh -c
  "${CMAKE_NM} -D --defined-only --format=just-symbols \"$0\" | LC_ALL=C sort | diff \"$1\" -"
  $<TARGET_FILE:solfft_mpi> ${CMAKE_CURRENT_SOURCE_DIR}/exports.txt)
