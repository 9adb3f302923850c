#include "kernel-generator/unit.h"

#include "kernel-generator/butterfly.h"
#include "kernel-generator/prelude.h"
#include "support/arithmetic.h"

#include <fmt/format.h>

#include <algorithm>

namespace solfft {

std::string Unit::butterfly(int radix, Sign sign) {
    std::string name = fmt::format("{}{}", sign == Sign::forward ? "forward" : "backward", radix);
    if (butterfly_names_.insert(name).second) {
        // Not in one statement: the smaller butterflies are appended while this one is derived.
        const std::string definition = derive_butterfly(
            name, radix, sign, [&](int smaller) { return butterfly(smaller, sign); });
        butterflies_ += definition;
    }
    return name;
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
    return text + butterflies_;
}

} // namespace solfft
