#include "specification/names.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <vector>

namespace solfft {
namespace {

/// The letters to add, drop, change or swap with a neighbour.
size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    std::vector<size_t> above = row;
    std::vector<size_t> two_above = row;
    for (size_t i = 1; i <= a.size(); ++i) {
        two_above.swap(above);
        above.swap(row);
        row[0] = i;
        for (size_t j = 1; j <= b.size(); ++j) {
            const size_t change = a[i - 1] == b[j - 1] ? 0 : 1;
            row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + change});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = std::min(row[j], two_above[j - 2] + 1);
        }
    }
    return row.back();
}

} // namespace

std::string plain_name(std::string_view name) {
    std::string plain;
    for (const char c : name)
        if (c != '_' && c != '-' && c != ' ')
            plain += c >= 'A' && c <= 'Z' ? char(c - 'A' + 'a') : c;
    return plain;
}

bool same_name(std::string_view a, std::string_view b) { return plain_name(a) == plain_name(b); }

std::string suggestion(std::string_view name, std::span<const std::string_view> known) {
    const std::string typed = plain_name(name);
    size_t too_far = 2 + std::min<size_t>(typed.size() / 6, 2);
    std::string text;
    for (const std::string_view option : known) {
        const std::string plain = plain_name(option);
        if (typed.size() >= plain.size() + too_far) continue;
        if (const size_t distance = edit_distance(typed, plain); distance < too_far) {
            too_far = distance;
            text = fmt::format("; did you mean {}?", option);
        }
    }
    return text;
}

std::string advice(std::string_view name, std::span<const std::string_view> known) {
    const std::string nearest = suggestion(name, known);
    return nearest.empty() ? fmt::format("; use one of {}", fmt::join(known, ", ")) : nearest;
}

} // namespace solfft
