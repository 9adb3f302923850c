find_package(Boost 1.74 CONFIG REQUIRED)
# Linked statically, so that the tools run on compute nodes that lack it.
find_path(YAML_CPP_INCLUDE_DIR yaml-cpp/parser.h REQUIRED)
find_library(YAML_CPP_LIBRARY NAMES libyaml-cpp.a yaml-cpp REQUIRED)

solfft_component(specification
  SOURCES candidates.cpp choices.cpp document.cpp names.cpp outlines.cpp parse.cpp problems.cpp
          read.cpp search_space.cpp settings.cpp tunings.cpp
  USES solfft_search solfft_solution_map)
target_include_directories(solfft_specification SYSTEM PRIVATE ${YAML_CPP_INCLUDE_DIR})
target_link_libraries(solfft_specification PRIVATE Boost::headers ${YAML_CPP_LIBRARY})
