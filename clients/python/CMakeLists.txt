find_package(Python 3.10 COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
if(NOT Python_FOUND)
  message(FATAL_ERROR "The Python package needs Python 3.10 or later with its headers. "
                      "On Debian or Ubuntu:\n  sudo apt-get install python3-dev")
endif()
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind 3 CONFIG QUIET)
if(NOT nanobind_FOUND)
  message(FATAL_ERROR "The Python package needs nanobind 3:\n"
                      "  ${Python_EXECUTABLE} -m pip install 'nanobind>=3.1,<4'")
endif()

nanobind_add_module(solfft_python STABLE_ABI NB_SUPPRESS_WARNINGS NB_DOMAIN solfft core.cpp)
target_link_libraries(solfft_python PRIVATE solfft)
target_link_options(solfft_python PRIVATE LINKER:--disable-new-dtags) # as for the drop-ins

# The build tree holds a package that works: put its folder python/ in PYTHONPATH.
set(package ${PROJECT_BINARY_DIR}/python/solfft)
set_target_properties(solfft_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH $ORIGIN)
file(GLOB files CONFIGURE_DEPENDS solfft/*.py solfft/*.pyi solfft/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(file IN LISTS files)
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
endforeach()

# The wheel. It cannot hold links, so the library goes in under the name that the loader asks for.
set(into_wheel DESTINATION solfft COMPONENT python EXCLUDE_FROM_ALL)
install(FILES ${files} ${into_wheel})
install(PROGRAMS $<TARGET_FILE:solfft> RENAME $<TARGET_SONAME_FILE_NAME:solfft> ${into_wheel})
install(TARGETS solfft_python LIBRARY ${into_wheel})
if(SOLFFT_BUILD_DROP_INS)
  install(TARGETS solfft_cufft solfft_hipfft LIBRARY ${into_wheel})
endif()
