find_package(nlohmann_json REQUIRED)

solfft_component(bench_peers
  SOURCES cufft_peer.cpp fftw_peer.cpp plain_kernels.cpp unfused_peer.cpp
  USES solfft_client_common ${CMAKE_DL_LIBS})

add_executable(fft-bench fused_options.cpp main.cpp measure.cpp report.cpp transform_file.cpp)
target_link_libraries(fft-bench
  PRIVATE solfft_bench_peers solfft_command_line nlohmann_json::nlohmann_json)
