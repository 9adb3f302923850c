# FFTW is GPL. The clients and the tests link it as their reference; the library never does.
find_path(FFTW_INCLUDE_DIR fftw3.h REQUIRED)
foreach(name fftw3f_threads fftw3_threads fftw3l_threads fftw3f fftw3 fftw3l)
  find_library(${name}_LIBRARY ${name} REQUIRED)
  list(APPEND fftw_libraries ${${name}_LIBRARY})
endforeach()

solfft_component(client_common
  SOURCES fftw_transform.cpp progress.cpp reference.cpp suite.cpp timing.cpp user_data.cpp
    workbench.cpp
  USES solfft_runtime ${fftw_libraries})
target_include_directories(solfft_client_common PUBLIC .. PRIVATE ${FFTW_INCLUDE_DIR})

find_package(CLI11 REQUIRED)
solfft_component(command_line
  SOURCES command_line.cpp function_options.cpp
  USES solfft_client_common CLI11::CLI11)
