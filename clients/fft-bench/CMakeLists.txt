find_package(nlohmann_json REQUIRED)

add_executable(fft-bench
  cufft_peer.cpp fftw_peer.cpp main.cpp measure.cpp report.cpp transform_file.cpp)
target_link_libraries(fft-bench
  PRIVATE solfft_command_line nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
