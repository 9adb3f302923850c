#pragma once

// The spelling of a map's fields, for the reader and the writer. Each `visit_fields` calls
// `field(name, member)` in the order of the file. Version 4 leaves out a member that has its
// default, so a new member of Tuning or Cut needs one line here, and old files stay valid.

#include "plan/recipe.h"

#include <array>
#include <string_view>

namespace solfft {

/// In the order of Precision.
constexpr std::array<std::string_view, 4> precision_names{"half", "bfloat16", "single", "double"};

/// In the order of Rule's alternatives.
constexpr std::array<std::string_view, 6> rule_names{"pass",       "cut",       "half_length",
                                                     "as_complex", "bluestein", "reorder"};
static_assert(rule_names.size() == std::variant_size_v<Rule>);

void visit_fields(AxisTuning& axis, const auto& field) {
    field("factors", axis.factors);
    field("tpt", axis.threads);
    field("joined_mirror", axis.joined_mirror);
}

void visit_fields(Tuning& tuning, const auto& field) {
    field("axes", tuning.axes);
    field("tpb", tuning.tile);
    field("wgs", tuning.threads);
    field("direct_load", tuning.direct_load);
    field("direct_store", tuning.direct_store);
    field("half_lds", tuning.half_lds);
    field("use_3steps", tuning.twiddles_in_lds);
    field("buffer_inst", tuning.buffer_instructions);
    field("derived_twiddles", tuning.derived_twiddles);
    field("streaming", tuning.streaming);
    field("joined_points", tuning.joined_points);
    field("resident_blocks", tuning.resident_blocks);
}

void visit_fields(Cut& cut, const auto& field) {
    field("first", cut.first);
    field("split_axis", cut.split_axis);
    field("split_length", cut.split_length);
    field("order", cut.order);
    field("late_twiddle", cut.late_twiddle);
    field("lag_bytes", cut.lag_bytes);
    field("in_cluster", cut.in_cluster);
    field("paired_columns", cut.paired_columns);
}

void visit_fields(HalfLength& /*rule*/, const auto& /*field*/) {}

void visit_fields(AsComplex& /*rule*/, const auto& /*field*/) {}

void visit_fields(Bluestein& rule, const auto& field) { field("padded", rule.padded); }

void visit_fields(Reorder& rule, const auto& field) { field("axes", rule.axes); }

} // namespace solfft
