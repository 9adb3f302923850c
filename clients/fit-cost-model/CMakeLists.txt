add_executable(fit-cost-model EXCLUDE_FROM_ALL main.cpp)
target_link_libraries(fit-cost-model PRIVATE solfft_command_line solfft_search)
