solfft_component(map_fixtures SOURCES map_fixtures.cpp USES solfft_solution_map GTest::gtest)
target_compile_definitions(solfft_map_fixtures PRIVATE SOLFFT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(solfft_map_fixtures PRIVATE -O0)

solfft_test(map_format SOURCES edit_test.cpp lookup_test.cpp read_test.cpp token_test.cpp
  USES solfft_map_fixtures)
solfft_test(map_plans SOURCES kernels_test.cpp schemes_test.cpp
  USES solfft_map_fixtures solfft_test_support)

if(TARGET solmap-tool)
  solfft_test(solmap_tool SOURCES tool_test.cpp USES solfft_map_fixtures)
  target_compile_definitions(solmap_tool_test PRIVATE SOLMAP_TOOL="$<TARGET_FILE:solmap-tool>")
  add_dependencies(solmap_tool_test solmap-tool)
endif()

# Needs Clang, and -fsanitize=fuzzer-no-link in CMAKE_CXX_FLAGS: see docs/solution-maps.md.
add_executable(map_fuzzer EXCLUDE_FROM_ALL fuzz.cpp)
target_link_libraries(map_fuzzer PRIVATE solfft_solution_map)
target_link_options(map_fuzzer PRIVATE -fsanitize=fuzzer)
