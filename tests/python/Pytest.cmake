# solfft_pytest(NAME [VARIABLE=VALUE...]) makes the test NAME from the Python files of this folder.
function(solfft_pytest name)
  if(NOT SOLFFT_BUILD_PYTHON OR SOLFFT_SANITIZE)
    solfft_skipped_test(${name} "it needs SOLFFT_BUILD_PYTHON, and no sanitizer")
    return()
  endif()
  find_package(Python REQUIRED COMPONENTS Interpreter)
  add_test(NAME ${name} COMMAND Python::Interpreter -m pytest -q ${CMAKE_CURRENT_SOURCE_DIR}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_property(TEST ${name} PROPERTY ENVIRONMENT ${ARGN}
    PYTHONPATH=${PROJECT_BINARY_DIR}/python:${CMAKE_CURRENT_FUNCTION_LIST_DIR}
    SOLFFT_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache)
endfunction()
