solfft_test(device SOURCES cache_test.cpp compiler_test.cpp device_test.cpp function_forms_test.cpp
                   USES solfft_device)
solfft_test(emulator SOURCES emulator_test.cpp USES solfft_device solfft_asan_runtime)

function(solfft_skipped_test name reason)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "Skipped: ${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION Skipped)
endfunction()

# VENDOR_headers.cpp holds only static assertions, so building it is the test.
function(solfft_check_headers vendor folder)
  if(NOT folder)
    solfft_skipped_test(${vendor}_headers "the headers are not installed")
    return()
  endif()
  solfft_component(${vendor}_headers SOURCES ${vendor}_headers.cpp USES solfft_support)
  target_include_directories(solfft_${vendor}_headers SYSTEM PRIVATE ${folder})
endfunction()

find_path(CUDA_HEADERS nvrtc.h PATHS ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES include)
find_path(HIP_HEADERS hip/hiprtc.h PATHS ENV ROCM_PATH /opt/rocm PATH_SUFFIXES include)
add_compile_definitions(__HIP_PLATFORM_AMD__)
solfft_check_headers(cuda ${CUDA_HEADERS})
solfft_check_headers(hip ${HIP_HEADERS})

if(HIP_HEADERS)
  file(STRINGS ${HIP_HEADERS}/hip/hip_version.h is_hip_5 REGEX "define HIP_VERSION_MAJOR +5")
endif()
if(is_hip_5)
  # The test links it, so that is what the loader finds under this name.
  add_library(stand_in_hip SHARED stand_in_hip.cpp)
  target_include_directories(stand_in_hip PRIVATE ${PROJECT_SOURCE_DIR})
  target_include_directories(stand_in_hip SYSTEM PRIVATE ${HIP_HEADERS})
  set_target_properties(stand_in_hip PROPERTIES
    OUTPUT_NAME amdhip64 SOVERSION 5 CXX_VISIBILITY_PRESET default
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/stand-in)
  target_compile_options(stand_in_hip PRIVATE -O0)
  solfft_test(hip SOURCES hip_test.cpp USES solfft_device stand_in_hip)
  # Something to find under a newer release's name, which the test must not prefer.
  add_custom_command(TARGET stand_in_hip POST_BUILD COMMAND ${CMAKE_COMMAND} -E copy
    $<TARGET_FILE:stand_in_hip> $<TARGET_FILE_DIR:stand_in_hip>/libamdhip64.so.7)
else()
  solfft_skipped_test(hip "the stand-in library needs the headers of HIP 5")
endif()
