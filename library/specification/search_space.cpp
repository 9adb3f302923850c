#include "specification/search_space.h"

#include "specification/names.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <numbers>
#include <numeric>
#include <set>
#include <utility>

namespace solfft {
namespace {

namespace limits = specification_limits;

constexpr std::array<std::string_view, 5> keys{"values", "min", "max", "step", "exclude"};

Item heading_of(const Item& item) {
    return {.name = item.name, .file = item.file, .line = item.line};
}

} // namespace

Parameter::Parameter(const Item& value)
    : heading_(heading_of(value)), size_(1),
      listed_(std::make_shared<std::vector<Item>>(1, value)) {}

Parameter::Parameter(const Item& definition, std::vector<std::string>& warnings)
    : heading_(heading_of(definition)) {
    if (definition.form != Item::Form::map) {
        read_list(definition.elements(), {}, warnings);
    } else {
        for (const Item& member : definition.items)
            if (std::ranges::count(keys, plain_name(member.name)) == 0)
                member.fail(fmt::format("{} cannot have the key {}{}", definition.name, member.name,
                                        advice(member.name, keys)));
        const Item* exclude = definition.find("exclude");
        const auto excluded = exclude != nullptr ? exclude->elements() : std::span<const Item>();
        const Item* values = definition.find("values");
        if (values == nullptr)
            read_range(definition, excluded);
        else if (definition.items.size() > (exclude != nullptr ? 2 : 1))
            heading_.fail(fmt::format("{} has both values and a range; keep one", heading_.name));
        else
            read_list(values->elements(), excluded, warnings);
    }
    if (size_ == 0) heading_.fail(fmt::format("{} is left with no value", heading_.name));
}

void Parameter::read_list(std::span<const Item> values, std::span<const Item> excluded,
                          std::vector<std::string>& warnings) {
    std::set<std::string> unwanted;
    std::set<std::string> seen;
    for (const Item& value : excluded)
        unwanted.insert(describe(value));
    std::vector<Item> kept;
    bool warned = false;
    for (const Item& value : values) {
        const std::string text = describe(value);
        if (unwanted.contains(text)) continue;
        if (seen.insert(text).second)
            kept.push_back(value);
        else if (!std::exchange(warned, true))
            warnings.push_back(value.sentence(fmt::format(
                "{} lists {:.60} twice, and it counts once; one value that is a list is written "
                "[[4, 4]]",
                heading_.name, text)));
    }
    size_ = std::ssize(kept);
    listed_ = std::make_shared<std::vector<Item>>(std::move(kept));
}

void Parameter::read_range(const Item& definition, std::span<const Item> excluded) {
    const Item* min = definition.find("min");
    const Item* max = definition.find("max");
    if (min == nullptr || max == nullptr) definition.must_be("values, or both min and max");
    first_ = min->whole_number();
    last_ = max->whole_number();
    if (last_ < first_)
        max->fail(fmt::format("{} has max {}, below its min {}", heading_.name, last_, first_));
    if (const Item* step = definition.find("step")) step_ = step->whole_number(1);

    std::set<int64_t> gaps;
    for (const Item& item : excluded)
        if (const int64_t value = item.whole_number();
            value >= first_ && value <= last_ && (value - first_) % step_ == 0)
            gaps.insert(value);
    gaps_.assign(gaps.begin(), gaps.end());
    size_ = (last_ - first_) / step_ + 1 - std::ssize(gaps_);
}

Item Parameter::operator[](int64_t index) const {
    Item value = heading_;
    if (listed_) {
        value = listed_->at(index);
        value.name = heading_.name;
        return value;
    }
    const auto comes_before = [&](const int64_t& gap) {
        return (gap - first_) / step_ - (&gap - gaps_.data()) <= index;
    };
    const int64_t skipped = std::ranges::partition_point(gaps_, comes_before) - gaps_.begin();
    value.form = Item::Form::scalar;
    value.text = std::to_string(first_ + (index + skipped) * step_);
    return value;
}

std::vector<Item> Parameter::samples() const {
    if (!listed_) return {(*this)[0], (*this)[size_ - 1]};
    std::vector<Item> values;
    values.reserve(size_);
    for (int64_t index = 0; index < size_; ++index)
        values.push_back((*this)[index]);
    return values;
}

std::string Parameter::describe_values() const {
    if (!listed_)
        return fmt::format("{} to {} by {}{}{}", first_, last_, step_,
                           gaps_.empty() ? "" : ", except ", fmt::join(gaps_, ", "));
    std::string text;
    for (const Item& value : *listed_)
        text += (text.empty() ? "" : ", ") + describe(value);
    return text;
}

void SearchSpace::add(Parameter parameter) {
    const Item& heading = parameter.heading();
    std::string name = plain_name(heading.name);
    if (const auto same = std::ranges::find(plain_names_, name); same != plain_names_.end())
        heading.fail(fmt::format("{} is given again after line {}; keep one of them", heading.name,
                                 parameters_[same - plain_names_.begin()].heading().line));
    if (parameters_.size() == limits::parameters)
        heading.fail(fmt::format("there are more than {} parameters", limits::parameters));
    if (parameter.size() > limits::candidates / size_)
        heading.fail(fmt::format("the {} values of {} make more than 10^18 combinations",
                                 parameter.size(), heading.name));
    size_ *= parameter.size();
    plain_names_.push_back(std::move(name));
    parameters_.push_back(std::move(parameter));
}

Candidate SearchSpace::operator[](int64_t number) const {
    Candidate candidate(parameters_.size());
    for (size_t i = parameters_.size(); i-- > 0; number /= parameters_[i].size())
        candidate[i] = parameters_[i][number % parameters_[i].size()];
    return candidate;
}

// Steps of the golden ratio leave the most even gaps, and a stride that shares no factor with the
// count comes to every number.
Shuffle::Shuffle(int64_t count)
    : count_(count), stride_(int64_t(double(count) / std::numbers::phi)) {
    while (std::gcd(stride_, count_) != 1)
        ++stride_;
}

int64_t Shuffle::next() {
    ++taken_;
    return std::exchange(position_, (position_ + stride_) % count_);
}

} // namespace solfft
