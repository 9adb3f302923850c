solfft_test(generator
  SOURCES cluster_test.cpp index_test.cpp kernel_test.cpp source_test.cpp
  USES solfft_test_support)
solfft_test(kernel_safety SOURCES safety_test.cpp USES solfft_test_support solfft_asan_runtime)
