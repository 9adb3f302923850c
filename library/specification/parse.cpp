// JSON is YAML, so one parser reads both. Its events are used, not its tree, so that the limits
// hold while the file is being read.

#include "solution_map/json_text.h"
#include "solution_map/printable.h"
#include "specification/document.h"
#include "specification/names.h"
#include "support/error.h"

#include <boost/algorithm/string/replace.hpp>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <sstream>

namespace solfft {
namespace {

namespace limits = specification_limits;
using Form = Item::Form;
using YAML::anchor_t;
using YAML::Mark;

/// Makes members of a map's keys and values, which come in turn. `<<` merges in other maps.
std::vector<Item> paired(std::vector<Item> parts) {
    std::vector<Item> members;
    std::vector<Item> merged;
    std::map<std::string, int> lines;
    for (size_t i = 0; i + 1 < parts.size(); i += 2) {
        Item& value = parts[i + 1];
        if (value.name == "<<") {
            std::ranges::move(value.members(), std::back_inserter(merged));
        } else if (const auto [first, is_new] = lines.emplace(plain_name(value.name), value.line);
                   is_new) {
            members.push_back(std::move(value));
        } else {
            value.fail(fmt::format("{} is given again after line {}; keep one of them", value.name,
                                   first->second));
        }
    }
    for (Item& member : merged)
        if (lines.emplace(plain_name(member.name), member.line).second)
            members.push_back(std::move(member));
    return members;
}

class Builder final : public YAML::EventHandler {
public:
    explicit Builder(const std::string& name)
        : root_{.file = std::make_shared<std::string>(name)} {}

    Item document() && { return std::move(root_); }

    void OnDocumentStart(const Mark& /*mark*/) override {}
    void OnDocumentEnd() override {}

    void OnNull(const Mark& mark, anchor_t anchor) override { add(next(mark), anchor); }

    void OnScalar(const Mark& mark, const std::string& /*tag*/, anchor_t anchor,
                  const std::string& text) override {
        Item item = next(mark, Form::scalar, text);
        if (text.size() > limits::text_bytes)
            item.fail(fmt::format("a name or a value is longer than {} bytes", limits::text_bytes));
        std::ranges::replace_if(item.text, [](unsigned char c) { return c < ' '; }, ' ');
        item.text = printable(item.text);
        add(std::move(item), anchor);
    }

    void OnAlias(const Mark& mark, anchor_t anchor) override {
        const Item place = next(mark);
        const auto found = anchors_.find(anchor);
        if (found == anchors_.end()) place.fail("an alias is inside the value that it stands for");
        count_all(found->second, place, open_.size());
        Item copy = found->second;
        copy.name = place.name;
        copy.line = place.line;
        add(std::move(copy), YAML::NullAnchor);
    }

    void OnSequenceStart(const Mark& mark, const std::string& /*tag*/, anchor_t anchor,
                         YAML::EmitterStyle::value /*style*/) override {
        open_.emplace_back(next(mark, Form::list), anchor);
    }
    void OnMapStart(const Mark& mark, const std::string& /*tag*/, anchor_t anchor,
                    YAML::EmitterStyle::value /*style*/) override {
        open_.emplace_back(next(mark, Form::map), anchor);
    }
    void OnSequenceEnd() override { close(); }
    void OnMapEnd() override { close(); }

private:
    /// The item that starts at `mark`. A member has the name and the line of its key.
    Item next(const Mark& mark, Form form = Form::empty, const std::string& text = {}) {
        Item item{.form = form, .text = text, .file = root_.file, .line = mark.line + 1};
        if (!open_.empty()) {
            const Item& parent = open_.back().first;
            if (parent.form == Form::list) {
                item.name = parent.name;
            } else if (parent.items.size() % 2 == 1) {
                const Item& key = parent.items.back();
                if (key.form != Form::scalar) key.must_be("a name before a colon");
                item.name = key.text;
                item.line = key.line;
            }
        }
        count_all(item, item, open_.size());
        return item;
    }

    void count_all(const Item& item, const Item& place, size_t depth) {
        items_ += 1 + (item.name.size() + item.text.size()) / 16;
        if (items_ > limits::items)
            place.fail(fmt::format("with its aliases expanded, the file has more than {} items",
                                   limits::items));
        if (depth > limits::nesting)
            place.fail(fmt::format("lists and maps nest more than {} deep", limits::nesting));
        for (const Item& part : item.items)
            count_all(part, place, depth + 1);
    }

    void close() {
        auto [item, anchor] = std::move(open_.back());
        open_.pop_back();
        if (item.form == Form::map) item.items = paired(std::move(item.items));
        add(std::move(item), anchor);
    }

    void add(Item item, anchor_t anchor) {
        if (anchor != YAML::NullAnchor) {
            count_all(item, item, open_.size());
            anchors_[anchor] = item;
        }
        if (!open_.empty())
            open_.back().first.items.push_back(std::move(item));
        else if (root_.form == Form::empty)
            root_ = std::move(item);
        else if (item.form != Form::empty)
            item.fail("a second document starts here; a specification is one");
    }

    Item root_;
    std::vector<std::pair<Item, anchor_t>> open_;
    std::map<anchor_t, Item> anchors_;
    size_t items_ = 0;
};

/// Whether a line starts with {" and so with JSON, which may have a web page's lines round it.
bool holds_json(std::string_view text) {
    for (size_t at = text.find('{'); at != std::string_view::npos; at = text.find('{', at + 1)) {
        const size_t next = text.find_first_not_of(" \t\r\n", at + 1);
        if ((at == 0 || text[at - 1] == '\n') && next < text.size() && text[next] == '"')
            return true;
    }
    return false;
}

/// The parser's complaint, and the start of the line that it is about.
std::string explained(const YAML::Exception& error, const std::string& text) {
    std::istringstream lines(text);
    std::string blamed;
    bool has_tabs = false; // the parser may notice them only on another line
    int number = 0;
    for (std::string line; std::getline(lines, line); ++number) {
        has_tabs |= line.find('\t') < std::min(line.find_first_not_of(" \t"), line.size());
        if (number == error.mark.line) blamed = line;
    }
    return fmt::format(
        "{:?} at column {} of {:?}{}", error.msg, error.mark.column + 1, blamed.substr(0, 60),
        has_tabs && !holds_json(text) ? "; YAML is indented with spaces, not tabs" : "");
}

} // namespace

Item parse_document(std::string_view text, const std::string& name,
                    std::vector<std::string>& warnings) {
    if (text.size() > limits::file_bytes)
        throw Error(Status::bad_file, "{}: is larger than the limit of {} KiB for a specification",
                    name, limits::file_bytes >> 10);
    std::string lines(text);
    if (text.find('\n') == std::string_view::npos) // YAML allows bare returns; yaml-cpp does not
        std::ranges::replace(lines, '\r', '\n');
    boost::replace_all(lines, "\xC2\xA0", " "); // the hard spaces of text copied from a web page
    std::istringstream stream(holds_json(lines) ? json_in(lines, name, warnings) : lines);
    Builder builder(name);
    try {
        YAML::Parser parser(stream);
        // yaml-cpp finds empty documents without end at a stray comma.
        for (int documents = 0; parser.HandleNextDocument(builder);)
            if (++documents > 3)
                throw Error(Status::bad_file, "{}: has stray text outside its document", name);
    } catch (const YAML::Exception& error) {
        throw Error(Status::bad_file, "{}:{}: is not whole, valid JSON or YAML: {}", name,
                    error.mark.line + 1, explained(error, lines));
    }
    return std::move(builder).document();
}

} // namespace solfft
