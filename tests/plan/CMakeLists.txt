solfft_test(plan
  SOURCES buffers_test.cpp cost_model_test.cpp groups_test.cpp planner_test.cpp
  USES solfft_test_support solfft_search)
