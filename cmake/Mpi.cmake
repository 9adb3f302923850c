# Sets with_mpi. Nothing but solfft_mpi and its clients may depend on MPI.
set(with_mpi OFF)
string(TOUPPER "${SOLFFT_BUILD_MPI}" wanted)
if(wanted)
  find_package(MPI 3 QUIET COMPONENTS C)
  if(MPI_C_FOUND)
    set(with_mpi ON)
  elseif(wanted STREQUAL AUTO)
    message(STATUS "No MPI was found, so solfft_mpi is left out")
  else()
    message(FATAL_ERROR "SOLFFT_BUILD_MPI needs MPI 3 or later. On Debian or Ubuntu:\n"
                        "  sudo apt-get install libopenmpi-dev")
  endif()
endif()
