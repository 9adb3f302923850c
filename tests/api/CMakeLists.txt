find_package(rapidcheck REQUIRED)

solfft_component(c_plan SOURCES c_plan.cpp USES solfft solfft_test_support GTest::gmock)
target_compile_options(solfft_c_plan PRIVATE -O0)

solfft_test(api USES solfft_c_plan ${CMAKE_DL_LIBS} SOURCES
  arguments_test.cpp graph_test.cpp host_test.cpp validate_test.cpp work_buffer_test.cpp)
solfft_test(layout USES solfft_c_plan SOURCES
  functions_test.cpp fusion_test.cpp layout_test.cpp segments_test.cpp)
solfft_test(property SOURCES prefetch_log.cpp property_test.cpp random_problems.cpp slab_test.cpp
  USES solfft_c_plan solfft_tuner rapidcheck)
solfft_test(threads SOURCES threads_test.cpp USES solfft_c_plan)
solfft_test(large SOURCES beyond_l2_test.cpp large_test.cpp repeat_test.cpp
  USES solfft_c_plan ${CMAKE_DL_LIBS})
target_compile_options(large_test PRIVATE -O2) # it loops over billions of points itself

# A symbol that has been exported can never be taken away.
add_test(NAME exports COMMAND sh -c
  "${CMAKE_NM} -D --defined-only --format=just-symbols \"$0\" | LC_ALL=C sort | diff \"$1\" -"
  $<TARGET_FILE:solfft> ${CMAKE_CURRENT_SOURCE_DIR}/exports.txt)
