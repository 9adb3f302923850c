add_subdirectory(common)
add_subdirectory(fft-bench)
add_subdirectory(samples)
add_subdirectory(solmap-tool)
