include(../python/Pytest.cmake)
if(SOLFFT_BUILD_DROP_INS)
  solfft_pytest(drop_in SOLFFT_LIBRARY_DIR=${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
endif()
