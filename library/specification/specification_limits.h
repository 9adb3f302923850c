#pragma once

#include <cstddef>
#include <cstdint>

/// Bounds on what a specification may hold, far above real use. docs/specifications.md lists them.
namespace solfft::specification_limits {

constexpr size_t file_bytes = size_t{256} << 10;
constexpr size_t nesting = 64;
constexpr size_t text_bytes = 4096; ///< of one name or value
constexpr size_t items = 200'000;   ///< with aliases expanded; a text counts once for each 16 bytes
constexpr size_t parameters = 256;
constexpr size_t sections = 256;
constexpr int64_t number = 1'000'000'000'000'000;
constexpr int64_t candidates = 1'000'000'000'000'000'000;
constexpr int64_t problems = 10'000;

} // namespace solfft::specification_limits
