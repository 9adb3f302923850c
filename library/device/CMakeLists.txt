# Static, so that a program runs where Boost is another version or absent.
set(Boost_USE_STATIC_LIBS ON)
find_package(Boost CONFIG REQUIRED COMPONENTS context)

solfft_component(device
  SOURCES
    architectures.cpp compiler.cpp cuda_driver.cpp device.cpp disk_cache.cpp driver.cpp
    emulator.cpp fibers.cpp function_forms.cpp gpu.cpp gpu_link.cpp gpu_turnstile.cpp
    hip_driver.cpp host_compiler.cpp kernel_cache.cpp rtc.cpp shared_library.cpp
    cpu.cpp host_device.cpp thread_pool.cpp
  USES solfft_support Boost::context ${CMAKE_DL_LIBS})

# Fibers switch stacks behind a sanitizer's back, and their switch is the emulator's inner loop.
set_source_files_properties(fibers.cpp PROPERTIES COMPILE_OPTIONS "-fno-sanitize=all;-O2")

# Lets a program that is not instrumented run kernels that are. See EmulatorOptions.
add_library(solfft_asan_runtime INTERFACE)
target_link_options(solfft_asan_runtime INTERFACE -fsanitize=address)
