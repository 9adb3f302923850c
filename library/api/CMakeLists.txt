add_library(solfft SHARED boundary.cpp description.cpp device.cpp plan.cpp request.cpp run_check.cpp)
add_library(solfft::solfft ALIAS solfft)
target_include_directories(solfft PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/library/include>)
target_compile_definitions(solfft PRIVATE SOLFFT_VERSION="${PROJECT_VERSION}")
target_link_libraries(solfft PRIVATE solfft_runtime)
target_link_options(solfft PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(solfft PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION 0 LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
