# What `cmake --install` and CPack deliver. An installed tree may be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(libraries solfft)
if(SOLFFT_BUILD_DROP_INS)
  list(APPEND libraries solfft_cufft solfft_hipfft)
endif()
install(TARGETS ${libraries} EXPORT solfft
  LIBRARY COMPONENT runtime NAMELINK_COMPONENT development
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY solution_maps/
  DESTINATION ${CMAKE_INSTALL_DATADIR}/solfft/maps COMPONENT runtime
  FILES_MATCHING PATTERN *.dat PATTERN *.LICENSE)
install(FILES LICENSE TYPE DOC COMPONENT runtime)

install(FILES library/include/solfft.h TYPE INCLUDE COMPONENT development)
install(DIRECTORY docs/ TYPE DOC COMPONENT development)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/solfft)
install(EXPORT solfft NAMESPACE solfft:: FILE solfft-targets.cmake DESTINATION ${package_folder}
  COMPONENT development)
write_basic_package_version_file(solfft-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/solfft-config.cmake ${PROJECT_BINARY_DIR}/solfft-config-version.cmake
  DESTINATION ${package_folder} COMPONENT development)

cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}
  OUTPUT_VARIABLE from_lib_to_include)
configure_file(cmake/solfft.pc.in solfft.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/solfft.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig
  COMPONENT development)

if(SOLFFT_BUILD_CLIENTS)
  install(TARGETS fft-bench solmap-tool COMPONENT tools)
endif()

# A component of its own, so that the others can be installed where there is no MPI.
if(with_mpi)
  install(TARGETS solfft_mpi EXPORT solfft-mpi LIBRARY COMPONENT mpi)
  install(FILES library/include/solfft_mpi.h TYPE INCLUDE COMPONENT mpi)
  install(EXPORT solfft-mpi NAMESPACE solfft:: FILE solfft-mpi-targets.cmake
    DESTINATION ${package_folder} COMPONENT mpi)
  configure_file(cmake/solfft_mpi.pc.in solfft_mpi.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/solfft_mpi.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig
    COMPONENT mpi)
endif()
if(TARGET fft-bench-mpi)
  cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR}
    OUTPUT_VARIABLE from_bin_to_lib)
  set_target_properties(fft-bench-mpi PROPERTIES INSTALL_RPATH $ORIGIN/${from_bin_to_lib})
  install(TARGETS fft-bench-mpi COMPONENT mpi)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_CONTACT "The solfft authors")
  set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Fast Fourier transforms on GPUs")
  set(CPACK_PACKAGE_DESCRIPTION "The library, its header, its tools and its solution maps.")
  set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS g++) # for kernels that run on the CPU
  include(CPack)
endif()
