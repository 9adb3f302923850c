#pragma once

#include <cstddef>

/// Bounds on what a map may hold, far above real use. docs/solution-maps.md lists them.
namespace solfft::map_limits {

constexpr size_t file_bytes = size_t{8} << 20; ///< gfx90a.dat has 248,350
constexpr int values = 500'000;                ///< of JSON; gfx90a.dat has about 10,000
constexpr int nesting = 64;                    ///< of JSON; version 3 needs 8
constexpr int tree_nodes = 256;                ///< in one tree or recipe, repeats counted
constexpr size_t name_length = 512;            ///< of a token, an arch or a scheme
constexpr size_t list_length = 64;             ///< of factors, axes or children
constexpr int kernel_length = 1 << 20;
constexpr int radix = 256;
constexpr int threads = 1024;

} // namespace solfft::map_limits
