add_executable(fit-cost-model EXCLUDE_FROM_ALL main.cpp)
target_link_libraries(fit-cost-model PRIVATE solfft_device solfft_search solfft_solution_map)
