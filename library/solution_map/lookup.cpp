#include "solution_map/lookup.h"

#include "solution_map/read.h"
#include "solution_map/token.h"
#include "solution_map/translate.h"
#include "support/error.h"
#include "support/log.h"

#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/split.hpp>
#include <fmt/ranges.h>

#include <sys/stat.h>

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <mutex>

namespace solfft {
namespace {

namespace fs = std::filesystem;

/// A recipe serves batches up to this many times larger or smaller than its own.
constexpr double near_batch_ratio = 4;
/// This much input fills any GPU and overflows its cache, so more of it changes no choice.
constexpr double saturating_bytes = 64 << 20;

/// The map that `read` gave for this name and stamp before, or else what it gives now.
std::shared_ptr<const SolutionMap> remembered(const std::string& name, const std::string& stamp,
                                              const std::function<SolutionMap()>& read) {
    static std::mutex mutex;
    static std::map<std::string, std::pair<std::string, std::shared_ptr<const SolutionMap>>> maps;
    const std::scoped_lock lock(mutex);
    if (const auto found = maps.find(name); found != maps.end() && found->second.first == stamp)
        return found->second.second;
    auto map = std::make_shared<const SolutionMap>(read());
    for (const std::string& warning : map->warnings)
        log("{}", warning);
    maps[name] = {stamp, map};
    return map;
}

std::vector<fs::path> maps_in_folder(const fs::path& folder) {
    std::vector<fs::path> files;
    std::error_code error;
    for (const fs::path& file : fs::directory_iterator(folder, error))
        if (file.extension() == ".dat" && !file.filename().string().starts_with('.'))
            files.push_back(file);
    if (error)
        throw Error(Status::bad_file, "{}: cannot be read: {}", folder.string(), error.message());
    std::ranges::sort(files);
    return files;
}

MapList open_maps(std::string_view list) {
    std::vector<std::string> names;
    boost::split(names, list, [](char c) { return c == ':'; });
    MapList maps;
    for (const std::string& name : names) {
        std::error_code ignored;
        if (fs::is_directory(name, ignored))
            for (const fs::path& file : maps_in_folder(name))
                maps.emplace_back(open_map(file));
        else if (!name.empty())
            maps.emplace_back(open_map(name));
    }
    return maps;
}

std::shared_ptr<const SolutionMap> opened(const MapList::value_type& source,
                                          const Problem& problem) {
    if (const auto* builtin = std::get_if<const BuiltinMap*>(&source))
        return std::make_shared<const SolutionMap>((*builtin)->excerpt(minimal_token(problem)));
    return std::get<0>(source);
}

/// Tuning for packed data carries over to padded rows, but not to another order in memory.
std::string layout_objection(const Problem& problem) {
    if (problem.axes.empty()) return {};
    if (const Dim first = problem.axes[0]; first.in != 1 || first.out != 1)
        return fmt::format("is tuned for contiguous rows, but these have strides {} and {}",
                           first.in, first.out);
    if (!std::ranges::is_sorted(problem.axes, {}, &Dim::out))
        return "is tuned for an output with its axes in the order of the input's";
    return {};
}

bool same_work(const Problem& a, const Problem& b) {
    return a.kind == b.kind && a.axes == b.axes && a.loops == b.loops && a.sign == b.sign;
}

/// The recipe tuned at the nearest batch that is near enough, or else the tree.
std::optional<Place> root_for(const Entry& entry, const Problem& problem) {
    const auto wanted = double(std::max<int64_t>(batch(problem), 1));
    const double bytes_each = double(points(problem)) * double(scalar_bytes(problem.precision)) *
                              (is_real(problem, Side::input) || is_halved(problem) ? 1 : 2);
    std::optional<Place> best;
    double best_ratio = INFINITY;
    for (int option = 0; option < std::ssize(entry.options); ++option) {
        const Place place{&entry, option};
        const auto* node = std::get_if<RecipeNode>(&place.node());
        if (node == nullptr) {
            if (is_root(place)) best = place;
            continue;
        }
        const auto tuned = double(node->batch);
        const double ratio = std::max(tuned / wanted, wanted / tuned);
        if (ratio < best_ratio && (ratio <= near_batch_ratio ||
                                   std::min(tuned, wanted) * bytes_each >= saturating_bytes)) {
            best = place;
            best_ratio = ratio;
        }
    }
    return best;
}

/// A recipe, a reason against the entry, or neither if it holds only steps of other problems.
Lookup try_entry(const SolutionMap& map, const Entry& entry, const Problem& problem) {
    const auto refuse = [&](std::string_view why) {
        return Lookup{.why_not = fmt::format("{} in {} {}", entry.token, map.name, why)};
    };
    const std::optional<Place> root = root_for(entry, problem);
    if (!root) {
        std::vector<int64_t> batches;
        for (const Node& node : entry.options)
            if (const auto* recipe = std::get_if<RecipeNode>(&node))
                batches.push_back(recipe->batch);
        if (batches.empty()) return {};
        return refuse(fmt::format("is tuned at batch {}, which is far from {}",
                                  fmt::join(batches, " and "), batch(problem)));
    }
    if (const std::string objection = layout_objection(problem);
        !is_full_token(entry.token) && !objection.empty())
        return refuse(objection);
    try {
        return {translate(map, *root).recipe, map.name, entry.token, {}};
    } catch (const Error& error) {
        return {.why_not = error.what()};
    }
}

std::vector<const Entry*> matching_entries(const SolutionMap& map, std::string_view arch,
                                           const Problem& problem) {
    const std::string token = minimal_token(problem);
    std::vector<const Entry*> entries;
    for (const std::string_view key : {arch, std::string_view("any")}) {
        // By meaning and not by text: a batch of 1 has no distance to compare.
        for (const Entry* full : map.find_full(key, token))
            if (same_work(as_named(problem_from_token(full->token)), problem))
                entries.push_back(full);
        if (const Entry* minimal = map.find(key, token)) entries.push_back(minimal);
    }
    return entries;
}

} // namespace

std::shared_ptr<const SolutionMap> open_map(const std::string& name) {
    if (struct stat file{}; stat(name.c_str(), &file) == 0 || errno != ENOENT) {
        // Saving makes a new inode, which tells two files apart within one tick of the clock.
        const std::string stamp =
            fmt::format("{} {} {} {}.{}", file.st_dev, file.st_ino, file.st_size,
                        file.st_ctim.tv_sec, file.st_ctim.tv_nsec);
        return remembered(name, stamp, [&] { return read_map_file(name); });
    }
    if (const BuiltinMap* builtin = find_builtin_map(name))
        return remembered(name, "built in",
                          [&] { return read_trusted_map(builtin->text, builtin->name()); });
    std::vector<std::string> names;
    for (const BuiltinMap& builtin : builtin_maps())
        names.push_back(builtin.name());
    throw Error(Status::bad_file, "{}: no such file, and no such built-in map (those are {})", name,
                fmt::join(names, ", "));
}

MapList default_maps(std::string_view arch) {
    MapList maps;
    try {
        if (const char* path = std::getenv("SOLFFT_MAP_PATH")) maps = open_maps(path);
    } catch (const Error& error) {
        throw Error(error.status(), "SOLFFT_MAP_PATH: {}", error.what());
    }
    if (const BuiltinMap* builtin = find_builtin_map(arch)) maps.emplace_back(builtin);
    return maps;
}

std::string choose_arch(const SolutionMap& map, std::string_view requested,
                        std::string_view device_arch) {
    const std::vector<std::string> archs = map.archs();
    if (requested.empty() && archs.size() == 1) return archs[0];
    const std::string_view wanted = requested.empty() ? device_arch : requested;
    for (const std::string& arch : archs)
        if (boost::iequals(arch, wanted)) return arch;
    if (archs.empty() || std::ranges::count(archs, "any") > 0) return std::string(wanted);
    throw Error(Status::invalid_argument, "{} has entries for {}{}; choose one of those archs",
                map.name, fmt::join(archs, ", "),
                wanted.empty() ? "" : fmt::format(" but none for {}", wanted));
}

Lookup look_up(const MapList& maps, std::string_view arch, const Problem& problem) {
    if (has_ranges(canonical(problem)))
        return {.why_not = "maps hold no problem with padding or truncation"};
    const Problem wanted = as_named(problem);
    Lookup refusal;
    std::vector<std::string> names;
    for (const auto& source : maps) {
        const auto map = opened(source, wanted);
        names.push_back(map->name);
        for (const Entry* entry : matching_entries(*map, arch, wanted)) {
            Lookup result = try_entry(*map, *entry, wanted);
            if (result.recipe) return result;
            if (refusal.why_not.empty()) refusal = std::move(result);
        }
    }
    if (maps.empty())
        refusal.why_not = fmt::format("there is no map for {}", arch);
    else if (refusal.why_not.empty())
        refusal.why_not = fmt::format("{} is not a root for {} in {}", minimal_token(wanted), arch,
                                      fmt::join(names, " or "));
    return refusal;
}

} // namespace solfft
