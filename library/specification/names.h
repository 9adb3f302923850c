#pragma once

#include <span>
#include <string>
#include <string_view>

namespace solfft {

/// In lower case and without `_`, `-` or spaces, so that half_lds is HalfLds.
std::string plain_name(std::string_view name);

bool same_name(std::string_view a, std::string_view b);

/// "; did you mean X?" if one of `known` is a few letters from `name`, and otherwise nothing.
std::string suggestion(std::string_view name, std::span<const std::string_view> known);

/// The suggestion if there is one, and otherwise "; use one of" all that are known.
std::string advice(std::string_view name, std::span<const std::string_view> known);

} // namespace solfft
