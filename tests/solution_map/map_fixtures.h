#pragma once

#include "solution_map/read.h"
#include "solution_map/tree.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <functional>

namespace solfft {

std::string file_text(const std::filesystem::path& file);

const std::string& gfx90a_text();
const SolutionMap& gfx90a();

/// A real map that the project does not ship. Empty where those are missing.
std::string outside_map_text(std::string_view name);

/// The text of the Error that `body` throws, or "no error".
std::string error_from(const std::function<void()>& body);

/// `text` with the first `from` after `anchor` changed to `to`.
std::string edited(std::string text, std::string_view anchor, std::string_view from,
                   std::string_view to);

/// Each ends a string, a comment or a word somewhere, or upsets a terminal. All start with "zq".
const std::vector<std::string>& awkward_texts();

/// `json` with one of awkward_texts added to one of its strings, in every way.
std::vector<std::string> with_awkward_strings(const std::string& json);

/// Whether `text` has only ASCII characters that can be seen, and spaces.
bool is_plain(std::string_view text);

/// A single-precision leaf and its kernel, with prime radices and one thread a transform. `kind` is
/// the kernel's abbreviation.
Tree tuned_leaf(std::string_view kind, std::vector<int> lengths, std::string ebtype = "NONE");
/// `name` follows CS_KERNEL_.
Tree builtin_leaf(std::string_view name);
/// `name` follows CS_, and `lengths` starts the token.
Tree internal(std::string_view name, std::string_view lengths, std::vector<Tree> children);

/// The text of a map for the arch "test" that has one root.
std::string map_text(std::string token, Tree root);

/// A test with an empty folder of its own.
class WithFolder : public testing::Test {
protected:
    void SetUp() override;
    void TearDown() override;

    std::string path(std::string_view name) const { return folder_ / name; }
    /// Returns the file's path.
    std::string write(std::string_view name, std::string_view text) const;

private:
    std::filesystem::path folder_;
};

} // namespace solfft
