#include "kernel-generator/unit.h"

#include "kernel-generator/prelude.h"
#include "support/arithmetic.h"

#include <fmt/format.h>

#include <algorithm>

namespace solfft {

const Butterfly& Unit::butterfly(int radix, Sign sign) {
    const auto [place, is_new] = butterflies_.try_emplace({radix, sign});
    if (is_new) place->second = derive_butterfly(radix, sign);
    return place->second;
}

std::string Unit::butterflies() const {
    std::string text;
    for (const auto& [kind, butterfly] : butterflies_)
        text += butterfly.definition;
    return text;
}

std::string Unit::table(const Series& series) {
    constexpr int64_t cache_line = 128;
    need(Helper::lookup);
    auto known = std::ranges::find(tables_, series, &Table::series);
    if (known == tables_.end()) {
        const int64_t end = tables_.empty() ? 0
                                            : tables_.back().offset +
                                                  table_bytes(tables_.back().series, arithmetic_);
        known = tables_.insert(known, {series, arithmetic_, round_up(end, cache_line)});
    }
    const char* entry = dialect_ == Dialect::vector ? "Entry" : "cplx"; // there, cplx has lanes
    return fmt::format("(const {}*)(tables + {})",
                       std::holds_alternative<RaderOrder>(series) ? "int" : entry, known->offset);
}

std::string Unit::definitions() const {
    std::string text = std::string(arguments_prelude()) + arithmetic_prelude(arithmetic_);
    for (const Helper helper : helpers_)
        text += helper_prelude(helper, dialect_);
    return text + helper_prelude(Helper::end_of_checks, dialect_) + butterflies();
}

} // namespace solfft
