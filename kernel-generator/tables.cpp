#include "kernel-generator/tables.h"

#include "kernel-generator/roots.h"
#include "support/arithmetic.h"
#include "support/overloaded.h"

#include <algorithm>
#include <cstring>

namespace solfft {
namespace {

int64_t multiply_modulo(int64_t a, int64_t b, int64_t n) {
    return static_cast<int64_t>(static_cast<__int128>(a) * b % n);
}

/// 1, g, g^2 ... for the least g whose powers are all the non-zero residues.
std::vector<int64_t> generator_powers(int64_t prime) {
    for (int64_t g = 2;; ++g) {
        std::vector<int64_t> powers{1};
        for (int64_t next = g % prime; next > 1; next = next * g % prime)
            powers.push_back(next);
        if (std::ssize(powers) == prime - 1) return powers;
    }
}

std::vector<Complex> normalised_spectrum(std::vector<Complex> filter) {
    std::vector<Complex> spectrum = host_dft(std::move(filter));
    for (Complex& value : spectrum)
        value /= static_cast<double>(spectrum.size());
    return spectrum;
}

std::vector<Complex> values(const Roots& roots) {
    std::vector<Complex> result;
    for (const int64_t step : roots.steps)
        for (int64_t column = 0; column < roots.columns; ++column)
            result.push_back(root(multiply_modulo(step, column, roots.n), roots.n, roots.sign));
    return result;
}

std::vector<Complex> values(const Phases& phases) {
    std::vector<Complex> result(phases.count);
    for (int64_t k = 0; k < phases.count; ++k)
        result[k] = entry(phases, k);
    return result;
}

std::vector<Complex> values(const Chirp& chirp) {
    std::vector<Complex> result(chirp.padded);
    // Reduce in integers first: the angle grows to pi n, and its rounding error would grow with it.
    for (int64_t k = 0; k < chirp.n; ++k)
        result[k] = root(multiply_modulo(k, k, 2 * chirp.n), 2 * chirp.n, chirp.sign);
    return result;
}

std::vector<Complex> values(const ChirpSpectrum& series) {
    std::vector<Complex> filter = values(Chirp{series.n, opposite(series.sign), series.padded});
    for (int64_t k = 1; k < series.n; ++k)
        filter[series.padded - k] = filter[k];
    const std::vector<Complex> spectrum = normalised_spectrum(std::move(filter));

    std::vector<Complex> result(series.padded);
    for (int64_t k = 0; k < series.padded; ++k) {
        int64_t place = 0;
        int64_t rest = k;
        int64_t stride = series.padded;
        for (const int64_t split : series.splits) {
            stride /= split;
            place += rest % split * stride;
            rest /= split;
        }
        result[place + rest] = spectrum[k];
    }
    return result;
}

std::vector<Complex> values(const RaderSpectrum& series) {
    const std::vector<int64_t> powers = generator_powers(series.prime);
    std::vector<Complex> filter(powers.size());
    for (size_t m = 0; m < powers.size(); ++m)
        filter[m] = root(powers[(powers.size() - m) % powers.size()], series.prime, series.sign);
    return normalised_spectrum(std::move(filter));
}

/// Input g^m is element m of the convolution, and its element m is output g^-m.
std::vector<int32_t> values(const RaderOrder& order) {
    const std::vector<int64_t> powers = generator_powers(order.prime);
    const auto count = static_cast<int32_t>(powers.size());
    std::vector<int32_t> places(order.prime, count);
    for (int32_t m = 0; m < count; ++m)
        places[powers[m]] = order.of_output ? (count - m) % count : m;
    return places;
}

template <class T>
void store(const std::vector<T>& values, Precision /*unused*/, std::byte* to) {
    std::memcpy(to, values.data(), values.size() * sizeof(T));
}

void store(const std::vector<Complex>& values, Precision precision, std::byte* to) {
    if (precision == Precision::f64)
        store<Complex>(values, precision, to);
    else
        store(std::vector<std::complex<float>>(values.begin(), values.end()), precision, to);
}

} // namespace

Complex entry(const Phases& phases, int64_t k) {
    return phases.factor * root((phases.first + phases.step * k) % phases.n, phases.n, phases.sign);
}

int64_t table_bytes(const Series& series, Precision precision) {
    const int64_t complex = 2 * scalar_bytes(precision);
    return std::visit(
        Overloaded{
            [&](const Roots& roots) { return std::ssize(roots.steps) * roots.columns * complex; },
            [&](const Phases& phases) { return phases.count * complex; },
            [&](const Chirp& chirp) { return chirp.padded * complex; },
            [&](const ChirpSpectrum& spectrum) { return spectrum.padded * complex; },
            [&](const RaderSpectrum& spectrum) { return (spectrum.prime - 1) * complex; },
            [&](const RaderOrder& order) { return order.prime * int64_t{sizeof(int32_t)}; },
        },
        series);
}

std::vector<std::byte> table_data(std::span<const Table> tables) {
    std::vector<std::byte> data;
    for (const Table& table : tables) {
        data.resize(std::max<size_t>(data.size(),
                                     table.offset + table_bytes(table.series, table.precision)));
        std::visit(
            [&](const auto& series) {
                store(values(series), table.precision, &data[table.offset]);
            },
            table.series);
    }
    return data;
}

} // namespace solfft
