# solfft_embed_maps(SOURCE FOLDER) writes the C++ file SOURCE, which defines builtin_maps() to hold
# every FOLDER/*.dat. Adding or changing a map writes it again at the next build.
function(solfft_embed_maps source folder)
  file(GLOB maps CONFIGURE_DEPENDS ${folder}/*.dat)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${maps})
  set(items "")
  foreach(map IN LISTS maps)
    cmake_path(GET map STEM arch)
    file(READ ${map} text)
    string(APPEND items "    {\"${arch}\", R\"solfft_map(${text})solfft_map\"sv},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
// Written by cmake/EmbedMaps.cmake.
#include "solution_map/builtin_maps.h"

#include <array>

namespace solfft {

using namespace std::string_view_literals;
constexpr auto embedded_maps = std::to_array<BuiltinMap>({
@items@});

std::span<const BuiltinMap> builtin_maps() { return embedded_maps; }

} // namespace solfft
]])
endfunction()
