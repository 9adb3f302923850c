#include "plan/recipe.h"

#include "support/overloaded.h"

#include <fmt/ranges.h>

namespace solfft {
namespace {

std::string describe_cut(const Cut& cut) {
    std::string text = fmt::format("cut: first axes [{}]", fmt::join(cut.first, ","));
    if (cut.split_axis >= 0)
        text += fmt::format(" and {} of axis {}", cut.split_length, cut.split_axis);
    if (!cut.order.empty()) text += fmt::format(", through order [{}]", fmt::join(cut.order, ","));
    if (cut.late_twiddle) text += ", late twiddle";
    if (cut.paired_columns) text += ", paired columns";
    if (cut.in_cluster) return text + ", in a cluster";
    if (cut.lag_bytes > 0) text += fmt::format(", one launch, lag {} KiB", cut.lag_bytes / 1024);
    return text;
}

void describe_tree(const Recipe& recipe, size_t depth, std::string& text) {
    text.append(2 * depth, ' ');
    text += std::visit(
        Overloaded{
            [](const Tuning& tuning) { return "pass: " + describe(tuning); },
            [](const Cut& cut) { return describe_cut(cut); },
            [](HalfLength) { return std::string("real through half the length"); },
            [](AsComplex) { return std::string("real as complex"); },
            [](Bluestein rule) { return fmt::format("Bluestein, padded to {}", rule.padded); },
            [](const Reorder& rule) {
                return fmt::format("axes in the order [{}]", fmt::join(rule.axes, ","));
            },
        },
        recipe.rule);
    text += '\n';
    for (const Recipe& child : recipe.children)
        describe_tree(child, depth + 1, text);
}

} // namespace

size_t count_passes(const Recipe& recipe) {
    size_t passes = recipe.children.empty() ? 1 : 0;
    for (const Recipe& child : recipe.children)
        passes += count_passes(child);
    return passes;
}

std::vector<Tuning*> tunings_of(Recipe& recipe) {
    std::vector<Tuning*> all;
    if (auto* tuning = std::get_if<Tuning>(&recipe.rule)) all.push_back(tuning);
    for (Recipe& child : recipe.children)
        std::ranges::copy(tunings_of(child), std::back_inserter(all));
    return all;
}

std::string describe(const Tuning& tuning) {
    std::vector<std::string> words;
    if (tuning.axes.empty()) words.emplace_back("no transform");
    for (const AxisTuning& axis : tuning.axes) {
        words.push_back(fmt::format("factors [{}]", fmt::join(axis.factors, ",")));
        if (axis.threads > 0) words.push_back(fmt::format("tpt {}", axis.threads));
        if (axis.joined_mirror) words.emplace_back("joined_mirror");
    }
    for (const auto& [name, value] : {std::pair{"tpb", tuning.tile},
                                      {"wgs", tuning.threads},
                                      {"joined_points", tuning.joined_points},
                                      {"resident_blocks", tuning.resident_blocks}})
        if (value > 0) words.push_back(fmt::format("{} {}", name, value));
    for (const auto& [name, set] : {std::pair{"staged_load", !tuning.direct_load},
                                    {"staged_store", !tuning.direct_store},
                                    {"half_lds", tuning.half_lds},
                                    {"use_3steps", tuning.twiddles_in_lds},
                                    {"buffer_inst", tuning.buffer_instructions},
                                    {"derived_twiddles", tuning.derived_twiddles},
                                    {"streaming", tuning.streaming}})
        if (set) words.emplace_back(name);
    return fmt::format("{}", fmt::join(words, " "));
}

std::string describe(const Recipe& recipe) {
    std::string text;
    describe_tree(recipe, 0, text);
    return text;
}

} // namespace solfft
