find_package(Boost 1.74 CONFIG REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)

include(${PROJECT_SOURCE_DIR}/cmake/EmbedMaps.cmake)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/embedded_maps.cpp)
solfft_embed_maps(${embedded} ${PROJECT_SOURCE_DIR}/solution_maps)

solfft_component(solution_map
  SOURCES builtin_maps.cpp check.cpp edit.cpp exercise.cpp graph.cpp json_text.cpp kernels.cpp
          lookup.cpp printable.cpp read.cpp schemes.cpp solution_map.cpp token.cpp translate.cpp
          tree.cpp upgrade.cpp write.cpp ${embedded}
  USES solfft_plan)
target_link_libraries(solfft_solution_map PRIVATE Boost::headers nlohmann_json::nlohmann_json)
