solfft_test(generator
  SOURCES block_order_test.cpp butterfly_test.cpp cluster_test.cpp cosine_axes_test.cpp
          filter_pass_test.cpp index_test.cpp joined_mirror_test.cpp kernel_test.cpp
          lds_layout_test.cpp load_function_test.cpp small_rounds_test.cpp source_test.cpp
          stagger_test.cpp two_ended_test.cpp walk_test.cpp whole_rows_test.cpp
  USES solfft_test_support)
solfft_test(kernel_safety SOURCES misalignment_test.cpp safety_test.cpp
  USES solfft_test_support solfft_asan_runtime)
