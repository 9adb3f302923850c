solfft_test(cpu SOURCES cpu_test.cpp vector_test.cpp USES solfft_test_support)
solfft_test(thread_pool SOURCES thread_pool_test.cpp USES solfft_device)

add_test(NAME cpu_property COMMAND property_test)
set_tests_properties(cpu_property PROPERTIES ENVIRONMENT
  "SOLFFT_DEVICE=cpu;RC_PARAMS=seed=2 max_success=10;SOLFFT_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache")
