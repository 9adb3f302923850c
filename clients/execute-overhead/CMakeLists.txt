add_executable(execute-overhead EXCLUDE_FROM_ALL main.cpp)
target_link_libraries(execute-overhead PRIVATE solfft solfft_support ${CMAKE_DL_LIBS})
