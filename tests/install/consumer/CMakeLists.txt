# Somebody else's project, in C. The tests copy it out of the checkout with find_tone.c.
cmake_minimum_required(VERSION 3.22)
project(consumer C)

if(SOLFFT_URL)
  include(FetchContent)
  FetchContent_Declare(solfft GIT_REPOSITORY ${SOLFFT_URL} GIT_TAG ${SOLFFT_COMMIT})
  FetchContent_MakeAvailable(solfft)
else()
  find_package(solfft 0.1 REQUIRED COMPONENTS ${SOLFFT_COMPONENTS})
endif()

add_executable(find-tone find_tone.c)
target_link_libraries(find-tone PRIVATE solfft::solfft m)

if("mpi" IN_LIST SOLFFT_COMPONENTS)
  add_executable(distributed-poisson distributed_poisson.c)
  target_link_libraries(distributed-poisson PRIVATE solfft::mpi m)
endif()
