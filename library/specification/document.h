#pragma once

#include "specification/specification_limits.h"

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace solfft {

/// A value in a JSON or YAML file. It knows its name and its line, so that it can be refused with
/// both: what cannot be read as asked throws Status::bad_file.
struct Item {
    enum class Form { empty, scalar, list, map };

    Form form = Form::empty;
    std::string name; ///< its key, or that of the list that it is in
    std::string text; ///< of a scalar, with no control characters
    std::vector<Item> items;
    std::shared_ptr<const std::string> file;
    int line = 1;

    /// "file:line: what".
    std::string sentence(std::string_view what) const;
    [[noreturn]] void fail(std::string_view what) const;
    [[noreturn]] void must_be(std::string_view expected) const;

    int64_t whole_number(int64_t least = -specification_limits::number,
                         int64_t most = specification_limits::number) const;
    bool flag() const;
    /// Which of `words` it is, as same_name sees them.
    size_t one_of(std::span<const std::string_view> words) const;
    /// The items of a list. Anything else is a list of itself, and nothing is an empty one.
    std::span<const Item> elements() const;
    /// The members of a map, or of all the maps in a list.
    std::vector<Item> members() const;
    /// A map's member, as same_name finds it, or null.
    const Item* find(std::string_view key) const;
};

/// On one line, as in [4, 4].
std::string describe(const Item& item);

/// The one document in JSON or YAML text, with its aliases expanded. `name` starts its messages.
Item parse_document(std::string_view text, const std::string& name,
                    std::vector<std::string>& warnings);

} // namespace solfft
