#pragma once

#include "kernel-generator/lds_layout.h"
#include "kernel-generator/round.h"
#include "kernel-generator/unit.h"

namespace solfft {

/// The table from which a large twiddle is made: one row for each digit of its exponent.
Roots twiddle_digits(const Twiddle& twiddle, bool in_lds);

/// Writes what a round does to the values in its registers.
class StageWriter {
public:
    StageWriter(const Schedule& schedule, const Tuning& tuning, const LdsLayout& layout,
                const Geometry& geometry, Code& code, Unit& unit)
        : schedule_(schedule), tuning_(tuning), layout_(layout), geometry_(geometry), code_(code),
          unit_(unit) {}

    /// A Filter is left to those who read global memory.
    void write(const Sweep& sweep, const Operation& operation, Round& round);

    /// A table's entry. The index must be in range wherever this is written.
    std::string lookup(const Series& series, const Index& index);

private:
    /// An operation's surroundings.
    struct Site {
        const Sweep& sweep;
        const TileState& state;
        std::vector<Element>& elements;

        /// The element that one which is `mirrored` is the image of.
        const Element& original_of(const Element& image) const {
            return *(&image - elements.size() / 2);
        }
    };
    /// The even steps that a thread takes along a dimension. By default it takes none.
    struct Walk {
        int dim = 0;
        int64_t step = 0, count = 1;
        std::optional<int> digit; ///< that counts them; if none, the rounds do
    };
    /// The name of a root of unity to the power j.
    using Power = std::function<std::string(int64_t j)>;

    void write(const RadixStep& step, const Site& site);
    void write(const Mirror& mirror, const Site& site);
    void write(const Twiddle& twiddle, const Site& site);
    void write(const Multiply& multiply, const Site& site);
    void write(const Scale& scale, const Site& site);
    void write(const RaderProduct& product, const Site& site);

    void write(const Butterfly& butterfly, std::span<Element* const> inputs, const Power& twiddle);
    void write_real_step(const Mirror& mirror, const Index& k, const std::string& low,
                         const std::string& high);
    void write_cosine_step(const Mirror& mirror, int64_t length, const Index& k,
                           const std::string& low, const std::string& high);
    void write_derived(const Phases& phases, const Linear& weights, const Site& site);

    void write_pair(const Mirror& mirror, const Site& site, const Element& low,
                    const std::string& high);

    /// The elements that differ only in a held digit, in its order.
    std::vector<std::vector<Element*>> lines_along(int digit, const Site& site) const;
    Walk walk_of(const Twiddle& twiddle, const Site& site) const;
    std::string times(const std::string& a, const std::string& b);
    std::string times(const std::string& value, const Power& power, int64_t j);
    std::string turned(const std::string& value, int64_t exponent, int64_t n, Sign sign);
    std::string power_below(int64_t count, int64_t j, const Power& looked_up);
    std::string mirror_phase(Phases table, const Index& k);
    std::string large_root(const Twiddle& twiddle, const Index& exponent);

    const Schedule& schedule_;
    const Tuning& tuning_;
    const LdsLayout& layout_;
    const Geometry& geometry_;
    Code& code_;
    Unit& unit_;
};

} // namespace solfft
