#include "kernel-generator/stage_writer.h"

#include "kernel-generator/roots.h"
#include "support/arithmetic.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace solfft {
namespace {

/// The powers below `count` of a root of unity, each as a giant step and a baby step. A baby step
/// may go back, since the products of w^(g + b) and w^(g - b) are the same but for their signs.
struct Powers {
    int64_t count;

    int64_t giant_step() const {
        const auto odd = static_cast<int64_t>(std::ceil(std::sqrt(count))) | 1;
        return std::clamp<int64_t>(count - 1, 1, odd);
    }

    /// The multiple of the giant step that `j` starts from.
    int64_t giant(int64_t j) const {
        const int64_t step = giant_step();
        return std::min(j + (step - 1) / 2, count - 1) / step * step;
    }
};

std::string literal(Complex value) {
    return fmt::format("cplx{{real({}), real({})}}", value.real(), value.imag());
}

} // namespace

Roots twiddle_digits(const Twiddle& twiddle, bool in_lds) {
    const auto bits = static_cast<int64_t>(std::bit_width(static_cast<uint64_t>(twiddle.n - 1)));
    const int64_t base = int64_t{1} << (in_lds ? std::clamp<int64_t>(ceil_div(bits, 3), 4, 6) : 8);
    Roots table{twiddle.n, twiddle.sign, {}, base};
    for (int64_t step = 1; step < twiddle.n; step *= base)
        table.steps.push_back(step);
    return table;
}

void StageWriter::write(const Sweep& sweep, const Operation& operation, Round& round) {
    const Site site{sweep, operation.before, round.elements};
    // The stages that have no code here have been turned into the schedule itself.
    const auto dispatch = [&](const auto& work) {
        if constexpr (requires { this->write(work, site); }) this->write(work, site);
    };
    if (const auto* step = std::get_if<RadixStep>(&operation.work))
        write(*step, site);
    else
        std::visit(dispatch, std::get<Stage>(operation.work));
}

std::string StageWriter::lookup(const Series& series, const Index& index) {
    const std::string table = code_.let("auto*", "table", unit_.table(series));
    return code_.let("auto", "w", fmt::format("lookup({} + {})", table, code_.text(index)));
}

std::string StageWriter::times(const std::string& a, const std::string& b) {
    return code_.let("cplx", "w", fmt::format("{} * {}", a, b));
}

/// `value` times the power `j`, which may be negative.
std::string StageWriter::times(const std::string& value, const Power& power, int64_t j) {
    if (j == 0) return value;
    return times(value, j > 0 ? power(j) : fmt::format("conjugate({})", power(-j)));
}

/// `value` times a root of unity that the source spells out.
std::string StageWriter::turned(const std::string& value, int64_t exponent, int64_t n, Sign sign) {
    if (exponent == 0) return value;
    return times(value, literal(root(exponent % n, n, sign)));
}

/// From only the first power and the giant step. Chains of products from the first alone would
/// multiply its error by j, which misses the accuracy bound; these multiply it by about sqrt(j).
std::string StageWriter::power_below(int64_t count, int64_t j, const Power& looked_up) {
    const Powers powers{count};
    const int64_t step = powers.giant_step();
    if (!tuning_.derived_twiddles || j == 1 || j == step) return looked_up(j);
    int64_t start = powers.giant(j);
    if (start == 0) start = j - j / 2;
    if (j % step == 0) start = j - j / step / 2 * step;
    const Power power = [&](int64_t part) { return power_below(count, part, looked_up); };
    return times(power(start), power, j - start);
}

/// Input j is turned by `twiddle(j)`, if there is one.
void StageWriter::write(const Butterfly& butterfly, std::span<Element* const> inputs,
                        const Power& twiddle) {
    unit_.need(Helper::doubling);
    unit_.need(Helper::first_additions);
    std::vector<std::string> values;
    for (int j = 0; j < std::ssize(inputs); ++j) {
        const std::string& value = values.emplace_back(inputs[j]->value);
        const int partner = butterfly.partners[j];
        if (partner >= j) {
            if (twiddle && j > 0) code_.line("{0} = {0} * {1};", value, twiddle(j));
        } else if (inputs[j]->is_zero) {
            code_.line("{} = {};", value, values[partner]);
        } else {
            code_.line("pair_up({}, {}{});", values[partner], value,
                       twiddle ? ", " + twiddle(j) : "");
        }
        inputs[j]->is_zero = false;
    }
    code_.line("{}({});", butterfly.name, fmt::join(values, ", "));
}

std::vector<std::vector<Element*>> StageWriter::lines_along(int digit, const Site& site) const {
    const int64_t count = schedule_.held_values(site.sweep, digit);
    int64_t spacing = 1;
    for (auto faster = site.sweep.held.begin(); *faster != digit; ++faster)
        spacing *= schedule_.held_values(site.sweep, *faster);

    std::vector<std::vector<Element*>> lines(site.elements.size() / count,
                                             std::vector<Element*>(count));
    for (int64_t i = 0; Element& element : site.elements) {
        const int64_t line = i / (spacing * count) * spacing + i % spacing;
        lines[line][element.digits[digit].constant()] = &element;
        ++i;
    }
    return lines;
}

/// One Stockham step: input j is turned by j times the outputs so far, then comes the butterfly.
///
/// Of m butterflies, number m - k takes the conjugates of number k's twiddles if a thread has both.
/// Those lack the j-th power of a root of the radix, which only moves its outputs round by one.
void StageWriter::write(const RadixStep& step, const Site& site) {
    const int64_t radix = schedule_.digits[step.digit].n;
    const int64_t giant = Powers{radix}.giant_step();
    int64_t done = 1;
    for (const int digit : step.earlier)
        done *= schedule_.digits[digit].n;
    const bool shares_twiddles = done > 1 && step.digit == site.sweep.mirrored_digit &&
                                 schedule_.mirror_sum(site.sweep) == done;
    Roots table{done * radix, step.sign, std::vector<int64_t>(radix - 1), done};
    std::iota(table.steps.begin(), table.steps.end(), 1);
    if (tuning_.derived_twiddles && giant > 1) table.steps = {1, giant};

    for (const std::vector<Element*>& line : lines_along(step.digit, site)) {
        const bool borrows = shares_twiddles && line[0]->mirrored;
        const Element& owner = borrows ? site.original_of(*line[0]) : *line[0];
        Index phase;
        for (const int digit : step.earlier)
            phase = phase + owner.digits[digit] * site.state.weights[digit];
        const Power looked_up = [&](int64_t j) {
            const auto row = std::ranges::find(table.steps, j) - table.steps.begin();
            return lookup(table, phase + row * table.columns);
        };
        const Power twiddle = [&](int64_t j) {
            const std::string power = power_below(radix, j, looked_up);
            return borrows ? fmt::format("conjugate({})", power) : power;
        };
        write(unit_.butterfly(static_cast<int>(radix), step.sign), std::span(line).first(radix),
              done > 1 ? twiddle : nullptr);
        for (int64_t j = 1; borrows && j < radix; ++j)
            std::swap(line[j - 1]->value, line[j]->value);
    }
}

/// Rounds share a lookup: the whole table would not stay in L1 beside a long row.
std::string StageWriter::mirror_phase(Phases table, const Index& k) {
    if (k.terms().empty()) return literal(entry(table, k.constant()));
    const int64_t start = tuning_.derived_twiddles ? k.start() : 0;
    if (k.high() - start >= table.count) table.count *= 2; // a joined step goes past the middle
    return turned(lookup(table, k - start), start * table.step, table.n, table.sign);
}

void StageWriter::write_real_step(const Mirror& mirror, const Index& k, const std::string& low,
                                  const std::string& high) {
    unit_.need(Helper::real_steps);
    const bool separates = mirror.kind == Mirror::Kind::separate;
    const Sign sign = separates ? Sign::forward : Sign::backward;
    const std::string twiddle =
        mirror_phase({2 * mirror.n, sign, 0, 1, mirror.n / 2 + 1, separates ? -0.5 : 1}, k);
    // The DFT of the pairs is periodic; and the ends of a real spectrum are real.
    code_.when(Condition().below(k, 1), [&] {
        if (separates)
            code_.line("{} = {};", high, low);
        else
            code_.line("{0} = real_part({0}), {1} = real_part({1});", low, high);
    });
    code_.line("{}({}, {}, {}{});", separates ? "separate" : "combine", low, high, twiddle,
               mirror.reflected ? ", true" : "");
}

void StageWriter::write_cosine_step(const Mirror& mirror, int64_t length, const Index& k,
                                    const std::string& low, const std::string& high) {
    unit_.need(Helper::doubling);
    unit_.need(Helper::cosine_steps);
    const bool ends = mirror.kind == Mirror::Kind::to_cosines;
    const std::string phase =
        mirror_phase({8 * length, Sign::forward, length - mirror.n, 2, mirror.n / 2 + 1}, k);
    if (ends && length == mirror.n) // the DFT is periodic
        code_.when(Condition().below(k, 1), [&] { code_.line("{} = {};", high, low); });
    code_.line("{}_cosines({}, {}, {});", ends ? "to" : "from", low, high, phase);
}

void StageWriter::write_pair(const Mirror& mirror, const Site& site, const Element& low,
                             const std::string& high) {
    const Index k = geometry_.coordinate(low, mirror.dim, site.state);
    if (mirror.kind == Mirror::Kind::unfold)
        code_.line("{} = conjugate({});", high, low.value);
    else if (mirror.is_of_cosines())
        write_cosine_step(mirror, site.state.lengths[mirror.dim], k, low.value, high);
    else
        write_real_step(mirror, k, low.value, high);
}

void StageWriter::write(const Mirror& mirror, const Site& site) {
    for (Element& element : site.elements)
        element.is_zero = false;
    if (site.sweep.mirrors(mirror.dim)) {
        for (size_t i = 0, pairs = site.elements.size() / 2; i < pairs; ++i)
            write_pair(mirror, site, site.elements[i], site.elements[pairs + i].value);
        return;
    }
    // The thread has the whole dimension.
    const auto digit = std::ranges::find(schedule_.digits, mirror.dim, &Digit::dim);
    for (const auto& line : lines_along(static_cast<int>(digit - schedule_.digits.begin()), site))
        for (int64_t k = 0, image = mirror.n; k <= image; ++k, --image)
            if (k < image && image < std::ssize(line))
                write_pair(mirror, site, *line[k], line[image]->value);
            else
                code_.block("", [&] {
                    code_.line("cplx image = {};", k == image ? line[k]->value : "{}");
                    write_pair(mirror, site, *line[k], "image");
                });
}

std::string StageWriter::large_root(const Twiddle& twiddle, const Index& exponent) {
    const Roots table = twiddle_digits(twiddle, tuning_.twiddles_in_lds);
    std::string result;
    for (int64_t row = 0; row < std::ssize(table.steps); ++row) {
        if (row > 0 && exponent.high() < table.steps[row]) break;
        const Index entry = exponent / table.steps[row] % table.columns + row * table.columns;
        const std::string factor =
            tuning_.twiddles_in_lds
                ? code_.let("cplx", "w", fmt::format("lds_twiddles[{}]", code_.text(entry)))
                : lookup(table, entry);
        result = row == 0 ? factor : times(result, factor);
    }
    return result;
}

/// A thread steps along a digit that it holds, or else along a real step from round to round.
StageWriter::Walk StageWriter::walk_of(const Twiddle& twiddle, const Site& site) const {
    if (twiddle_digits(twiddle, tuning_.twiddles_in_lds).steps.size() == 1) return {};
    const auto is_along = [&](int dim) { return (twiddle.a[dim] != 0) != (twiddle.b[dim] != 0); };
    for (const int digit : site.sweep.held)
        if (const int dim = schedule_.digits[digit].dim; is_along(dim))
            return {dim, site.state.weights[digit], schedule_.held_values(site.sweep, digit),
                    digit};

    const auto& mirror = site.sweep.mirror;
    if (!mirror || !is_along(mirror->dim) || !tuning_.derived_twiddles) return {};
    const Lane& lane = site.sweep.lanes.back();
    if (lane.counters.empty()) return {};
    const Counter& rows = lane.counters.back();
    const int64_t columns = lane.items / rows.n;
    if (rows.dim != mirror->dim || rows.digit || lane.threads % columns != 0) return {};
    constexpr int64_t longest = 36; // the error grows along it, so a longer one starts afresh
    return {mirror->dim, lane.threads / columns, std::min(lane.rounds(), longest)};
}

/// Along a walk the twiddles are a geometric series, so most need no lookup of their own.
void StageWriter::write(const Twiddle& twiddle, const Site& site) {
    const Walk walk = walk_of(twiddle, site);
    const Linear& varying = twiddle.a[walk.dim] != 0 ? twiddle.a : twiddle.b;
    const Linear& fixed = twiddle.a[walk.dim] != 0 ? twiddle.b : twiddle.a;
    const int64_t stride = varying[walk.dim] * walk.step;
    const bool by_rounds = walk.step > 0 && !walk.digit;

    for (const Element& element : site.elements) {
        if (element.is_zero) continue;
        const Index b = geometry_.sum(fixed, element, site.state);
        const Power looked_up = [&](int64_t j) { return large_root(twiddle, b * (j * stride)); };
        const Power power = [&](int64_t j) { return power_below(walk.count, j, looked_up); };
        // The twiddle of n - k is that of n, over that of k.
        const bool is_image = walk.step > 0 && element.mirrored && site.sweep.mirrors(walk.dim);
        const Element& walker = is_image ? site.original_of(element) : element;
        int64_t j = walk.digit ? walker.digits[*walk.digit].constant() : 0;
        if (by_rounds)
            j = geometry_.coordinate(walker, walk.dim, site.state).start() / walk.step % walk.count;
        const Index own = geometry_.sum(varying, walker, site.state);
        const int64_t giant = Powers{walk.count}.giant(j);
        std::string factor = large_root(twiddle, (own - j * stride) * b);
        factor = times(times(factor, power, giant), power, j - giant);
        if (is_image) {
            const Index both = own + geometry_.sum(varying, element, site.state);
            factor = times(large_root(twiddle, both * b), fmt::format("conjugate({})", factor));
        }
        code_.line("{0} = {0} * {1};", element.value, factor);
    }
}

/// The elements of a round are a constant apart, or mirror images, so one lookup serves them all.
void StageWriter::write_derived(const Phases& phases, const Linear& weights, const Site& site) {
    Index first = geometry_.sum(weights, site.elements.front(), site.state);
    first = first - first.start();
    code_.when(Condition().below(first, phases.count), [&] {
        const std::string known = lookup(phases, first);
        for (const Element& element : site.elements) {
            if (element.is_zero) continue;
            const Index index = geometry_.sum(weights, element, site.state);
            const bool is_image = element.mirrored && weights[site.sweep.mirror.value().dim] != 0;
            const int64_t exponent =
                is_image ? 2 * phases.first + phases.step * (index + first).constant()
                         : phases.step * (index - first).constant();
            const std::string base = is_image ? fmt::format("conjugate({})", known) : known;
            code_.line("{0} = {0} * {1};", element.value,
                       index.terms().empty() ? literal(entry(phases, index.constant()))
                                             : turned(base, exponent, phases.n, phases.sign));
        }
    });
}

void StageWriter::write(const Multiply& multiply, const Site& site) {
    if (const auto* phases = std::get_if<Phases>(&multiply.series);
        phases && tuning_.derived_twiddles)
        return write_derived(*phases, multiply.index, site);
    for (const Element& element : site.elements) {
        if (element.is_zero) continue;
        const Index index = geometry_.sum(multiply.index, element, site.state);
        code_.when(Condition().below(index, multiply.limit()), [&] {
            code_.line("{0} = {0} * {1};", element.value, lookup(multiply.series, index));
        });
    }
}

void StageWriter::write(const Scale& scale, const Site& site) {
    for (const Element& element : site.elements)
        code_.line("{0} = {0} * real({1});", element.value, scale.factor);
}

/// The first input waits in the spare place. Output 0 is it plus the sum of the others, which is
/// element 0 of their spectrum; and adding it to that element adds it to every other output.
void StageWriter::write(const RaderProduct& product, const Site& site) {
    for (const Element& element : site.elements) {
        const Index k = geometry_.coordinate(element, product.dim, site.state);
        const std::string weighted =
            fmt::format("{} * {}", element.value, lookup(product.spectrum, k));
        if (k.low() > 0) {
            code_.line("{} = {};", element.value, weighted);
            continue;
        }
        Element first = element;
        first.whole[product.dim] = product.spectrum.prime - 1;
        const Index spare =
            geometry_.place(first, schedule_.sweeps.front().before, layout_.strides);
        code_.block("", [&] {
            code_.line("cplx first = {{}};");
            code_.when(Condition().below(k, 1), [&] {
                code_.line("first = lds[{0}], lds[{0}] = first + {1};", code_.text(spare),
                           element.value);
            });
            code_.line("{} = {} + first;", element.value, weighted);
        });
    }
}

} // namespace solfft
