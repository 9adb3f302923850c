solfft_test(clients
  SOURCES fft_bench_test.cpp fused_reference_test.cpp reference_test.cpp timing_test.cpp
    unfused_peer_test.cpp
  USES solfft_bench_peers solfft_test_support)
target_compile_definitions(clients_test PRIVATE FFT_BENCH="$<TARGET_FILE:fft-bench>")
add_dependencies(clients_test fft-bench)

add_test(NAME sample COMMAND find-tone)
set_tests_properties(sample PROPERTIES PASS_REGULAR_EXPRESSION "bin 50, with amplitude 3\\.000")
# These two check their own results.
add_test(NAME sample_poisson COMMAND poisson)
add_test(NAME sample_spectrogram COMMAND spectrogram)
set_tests_properties(sample sample_poisson sample_spectrogram PROPERTIES
  ENVIRONMENT "SOLFFT_DEVICE=${test_device};SOLFFT_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache")
