# Settings that every target shares, and the function that makes a folder a target.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  set(CMAKE_CXX_FLAGS_RELEASE "-O2" CACHE STRING "" FORCE)
endif()

# A target is one file, and compiles in a third of the time. So names in unnamed namespaces must
# differ between its files. Users get this too, since it is the build that the tests see.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
# Designated initializers leave members out on purpose.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
# GCC otherwise spends a tenth of its time collecting garbage, to save some 200 MB.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=ggc-min-heapsize=1048576>)
if(SOLFFT_WARNINGS_ARE_ERRORS)
  add_compile_options(-Werror)
endif()
if(SOLFFT_SANITIZE)
  add_compile_options(-fsanitize=${SOLFFT_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${SOLFFT_SANITIZE})
endif()

find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

# solfft_component(NAME SOURCES file... [USES target...]) makes the static library solfft_NAME.
function(solfft_component name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;USES")
  add_library(solfft_${name} STATIC ${ARG_SOURCES})
  target_include_directories(solfft_${name} PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/library)
  target_link_libraries(solfft_${name} PUBLIC ${ARG_USES})
endfunction()
