cmake_minimum_required(VERSION 3.22)
project(solfft VERSION 0.1.0 LANGUAGES C CXX)

option(SOLFFT_BUILD_CLIENTS "Build fft-bench, solmap-tool and the samples" ${PROJECT_IS_TOP_LEVEL})
option(SOLFFT_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(SOLFFT_WARNINGS_ARE_ERRORS "Fail the build on a compiler warning" OFF)
set(SOLFFT_SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")

include(cmake/Components.cmake)

add_subdirectory(kernel-generator)
add_subdirectory(library)
if(SOLFFT_BUILD_CLIENTS)
  add_subdirectory(clients)
endif()
if(SOLFFT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
