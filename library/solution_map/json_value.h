#pragma once

#include "solution_map/map_limits.h"
#include "support/error.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <span>

namespace solfft {

/// A JSON value that knows its key. Its accessors check type and range, and throw Error with a
/// clause to which the caller adds the place.
class JsonValue {
public:
    JsonValue(const nlohmann::json& json, std::string_view key) : json_(&json), key_(key) {}

    const nlohmann::json& json() const { return *json_; }

    bool has(std::string_view key) const {
        if (!json_->is_object()) reject("an object");
        return json_->contains(key);
    }

    JsonValue operator[](std::string_view key) const {
        if (!has(key)) throw Error(Status::bad_file, "{} lacks \"{}\"", key_, key);
        return {*json_->find(key), key};
    }

    std::vector<JsonValue> items(size_t most = map_limits::list_length) const {
        if (!json_->is_array()) reject("a list");
        if (json_->size() > most)
            throw Error(Status::bad_file, "{} has {} items, and the limit is {}", key_,
                        json_->size(), most);
        std::vector<JsonValue> result;
        result.reserve(json_->size());
        for (const nlohmann::json& item : *json_)
            result.emplace_back(item, key_);
        return result;
    }

    bool flag() const {
        if (!json_->is_boolean()) reject("true or false");
        return json_->get<bool>();
    }

    /// The bounds must be below 2^53, where a double still holds every integer.
    template <class Integer>
    Integer integer(Integer least, Integer most) const {
        const double value = json_->is_number() ? json_->get<double>() : NAN;
        if (value != std::floor(value) || value < double(least) || value > double(most))
            reject(fmt::format("a whole number from {} to {}", least, most));
        return Integer(value);
    }

    double amount() const {
        if (!json_->is_number() || json_->get<double>() < 0) reject("a number of 0 or more");
        return json_->get<double>();
    }

    /// Only these characters pass, so a name is safe in a message, in JSON and in Graphviz.
    const std::string& name() const {
        constexpr std::string_view allowed =
            "_0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-.";
        const auto* text = json_->get_ptr<const std::string*>();
        if (text == nullptr || text->empty() || text->size() > map_limits::name_length ||
            text->find_first_not_of(allowed) != std::string::npos)
            reject(fmt::format("a name of up to {} letters, digits, _, - and .",
                               map_limits::name_length));
        return *text;
    }

    /// The position of this word among `words`.
    size_t choice(std::span<const std::string_view> words) const {
        const auto* text = json_->get_ptr<const std::string*>();
        const auto found = text == nullptr ? words.end() : std::ranges::find(words, *text);
        if (found == words.end()) reject(fmt::format("one of {}", fmt::join(words, ", ")));
        return found - words.begin();
    }

    std::string word(std::initializer_list<std::string_view> words) const {
        return std::string(std::data(words)[choice(words)]);
    }

    [[noreturn]] void reject(std::string_view expected) const {
        const std::string found = json_->is_structured()
                                      ? (json_->is_array() ? "a list" : "an object")
                                      : json_->dump(-1, ' ', /*ensure_ascii=*/true);
        throw Error(Status::bad_file, "{} is {:.60}, but must be {}", key_, found, expected);
    }

private:
    const nlohmann::json* json_;
    std::string_view key_;
};

} // namespace solfft
