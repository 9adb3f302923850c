#include "specification/settings.h"

#include "device/environment.h"
#include "specification/names.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace solfft {
namespace {

constexpr int64_t max_repeats = 100'000;

/// 0 leaves the count to the tuner, which cannot choose a winner without timing.
std::optional<int> repeats(const Item& item) {
    const auto count = int(item.whole_number(0, max_repeats));
    return count > 0 ? std::optional(count) : std::nullopt;
}

/// Other tools have several levels of these, and any but 0 means yes.
bool is_on(const Item& item) {
    const bool is_number = item.text.find_first_of("0123456789") != std::string::npos;
    return is_number ? item.whole_number(-1) != 0 : item.flag();
}

/// A bare index counts among the devices of the usual kind.
std::string device_named(const Item& item) {
    if (item.text.find_first_not_of("+-.0123456789") != std::string::npos) return item.text;
    const std::string usual(environment("SOLFFT_DEVICE", "auto"));
    return fmt::format("{}:{}", usual.substr(0, usual.find(':')), item.whole_number(0, 1023));
}

struct Setting {
    std::string_view name;
    void (*read)(Settings&, const Item&);
};

constexpr std::array<Setting, 8> honoured{{
    {"EnqueuesPerSync", [](Settings& s, const Item& i) { s.launches_per_sample = repeats(i); }},
    {"SyncsPerBenchmark", [](Settings& s, const Item& i) { s.samples = repeats(i); }},
    {"NumElementsToValidate", [](Settings& s, const Item& i) { s.check_results = is_on(i); }},
    {"BoundsCheck", [](Settings& s, const Item& i) { s.check_bounds = is_on(i); }},
    {"PrintSolutionRejectionReason",
     [](Settings& s, const Item& i) { s.print_rejections = is_on(i); }},
    {"PrintWinnersOnly", [](Settings& s, const Item& i) { s.print_winners_only = is_on(i); }},
    {"MaxWorkspaceSize", [](Settings& s, const Item& i) { s.max_work_bytes = i.whole_number(0); }},
    {"Device", [](Settings& s, const Item& i) { s.device = device_named(i); }},
}};

void read_globals(const Item& globals, Settings& settings, std::vector<std::string>& warnings) {
    std::array<std::string_view, honoured.size()> names;
    std::ranges::transform(honoured, names.begin(), &Setting::name);
    for (const Item& item : globals.members()) {
        const auto* found = std::ranges::find(names, plain_name(item.name), plain_name);
        if (found == names.end())
            ignore(item, names, warnings);
        else if (item.form != Item::Form::empty)
            honoured.at(found - names.begin()).read(settings, item);
    }
}

void read_marks(const Item& tests, Settings& settings, std::vector<std::string>& warnings) {
    constexpr std::string_view skip = "skip";
    for (const Item& item : tests.members()) {
        if (!same_name(item.name, "marks")) {
            ignore(item, std::array<std::string_view, 1>{"marks"}, warnings);
            continue;
        }
        for (const Item& mark : item.elements())
            if (mark.text.size() > skip.size() + 1 &&
                same_name(mark.text.substr(0, skip.size() + 1), skip))
                settings.skipped_archs.push_back(mark.text.substr(skip.size() + 1));
            else
                warnings.push_back(mark.sentence(fmt::format(
                    "the mark {:.60} is ignored; only skip-<arch> counts", describe(mark))));
    }
}

} // namespace

bool Settings::skips(std::string_view arch) const {
    return std::ranges::count(skipped_archs, plain_name(arch), plain_name) > 0;
}

Settings read_settings(const Item& document, std::vector<std::string>& warnings) {
    Settings settings;
    if (const Item* tests = document.find("TestParameters")) read_marks(*tests, settings, warnings);
    if (const Item* globals = document.find("GlobalParameters"))
        read_globals(*globals, settings, warnings);
    return settings;
}

void ignore(const Item& item, std::span<const std::string_view> known,
            std::vector<std::string>& warnings) {
    if (item.form != Item::Form::empty)
        warnings.push_back(
            item.sentence(fmt::format("{} is ignored{}", item.name, suggestion(item.name, known))));
}

} // namespace solfft
