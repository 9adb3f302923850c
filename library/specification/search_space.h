#pragma once

#include "specification/document.h"

namespace solfft {

/// A name and the values that it can take, each once. A range is never written out.
class Parameter {
public:
    /// From one value, a list of them, or a map with `values` or with `min`, `max` and `step`, and
    /// in either case `exclude`.
    Parameter(const Item& definition, std::vector<std::string>& warnings);
    /// One value, even if that is a list.
    explicit Parameter(const Item& value);

    /// Its name and its place in the file.
    const Item& heading() const { return heading_; }
    int64_t size() const { return size_; }
    Item operator[](int64_t index) const;
    /// Values that stand for all in a check of type and bounds: a whole list, or a range's ends.
    std::vector<Item> samples() const;
    /// "4, 2, 1" or "64 to 512 by 64, except 192".
    std::string describe_values() const;

private:
    void read_list(std::span<const Item> values, std::span<const Item> excluded,
                   std::vector<std::string>& warnings);
    void read_range(const Item& definition, std::span<const Item> excluded);

    Item heading_;
    int64_t size_ = 0;
    std::shared_ptr<const std::vector<Item>> listed_; ///< null in a range
    int64_t first_ = 0, last_ = 0, step_ = 1;
    std::vector<int64_t> gaps_; ///< the excluded values of a range, rising
};

/// A value for each parameter, under the parameter's name.
using Candidate = std::vector<Item>;

/// Every combination of its parameters' values, numbered with the last parameter changing fastest.
class SearchSpace {
public:
    /// Throws Status::bad_file for a name that it has already, or past the limits.
    void add(Parameter parameter);

    const std::vector<Parameter>& parameters() const { return parameters_; }
    int64_t size() const { return size_; }
    Candidate operator[](int64_t number) const;

private:
    std::vector<Parameter> parameters_;
    std::vector<std::string> plain_names_;
    int64_t size_ = 1;
};

/// The numbers below `count`, each once, in an order whose every beginning is spread over them all.
class Shuffle {
public:
    explicit Shuffle(int64_t count);

    bool done() const { return taken_ == count_; }
    int64_t next();

private:
    int64_t count_, stride_, taken_ = 0, position_ = 0;
};

} // namespace solfft
