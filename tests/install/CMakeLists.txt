include(../python/Pytest.cmake)
if(SOLFFT_INSTALL AND SOLFFT_BUILD_CLIENTS AND SOLFFT_BUILD_DROP_INS)
  solfft_pytest(install SOLFFT_BUILD_DIR=${PROJECT_BINARY_DIR} CMAKE=${CMAKE_COMMAND} ${mpi_environment})
endif()
