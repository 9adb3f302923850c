add_executable(distributed-poisson ../samples/distributed_poisson.c)
target_link_libraries(distributed-poisson PRIVATE solfft::mpi m)
set_target_properties(distributed-poisson PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_compile_options(distributed-poisson PRIVATE -Wpedantic)

find_library(fftw3_mpi_LIBRARY fftw3_mpi)
find_library(fftw3f_mpi_LIBRARY fftw3f_mpi)
if(NOT fftw3_mpi_LIBRARY OR NOT fftw3f_mpi_LIBRARY)
  message(NOTICE "fft-bench-mpi is left out: it needs FFTW's MPI version (libfftw3-mpi-dev)")
  return()
endif()
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

solfft_component(mpi_trial SOURCES trial.cpp USES solfft_mpi solfft_mpi_parts solfft_client_common)

add_executable(fft-bench-mpi fftw_mpi_peer.cpp main.cpp measure.cpp)
target_include_directories(fft-bench-mpi PRIVATE ${FFTW_INCLUDE_DIR})
target_link_libraries(fft-bench-mpi PRIVATE ${fftw3_mpi_LIBRARY} ${fftw3f_mpi_LIBRARY}
  solfft_mpi_trial solfft_command_line nlohmann_json::nlohmann_json)

