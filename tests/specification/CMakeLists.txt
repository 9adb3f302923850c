solfft_test(specification SOURCES candidates_test.cpp read_test.cpp
  USES solfft_specification solfft_map_fixtures solfft_test_support)

# Needs Clang, and -fsanitize=fuzzer-no-link in CMAKE_CXX_FLAGS: see docs/specifications.md.
add_executable(specification_fuzzer EXCLUDE_FROM_ALL fuzz.cpp)
target_link_libraries(specification_fuzzer PRIVATE solfft_specification)
target_link_options(specification_fuzzer PRIVATE -fsanitize=fuzzer)
