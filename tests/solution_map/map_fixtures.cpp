#include "map_fixtures.h"

#include "solution_map/kernels.h"
#include "solution_map/write.h"
#include "support/arithmetic.h"
#include "support/error.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>

namespace solfft {

std::string file_text(const std::filesystem::path& file) {
    std::ostringstream text;
    text << std::ifstream(file, std::ios::binary).rdbuf();
    return text.str();
}

const std::string& gfx90a_text() {
    static const std::string text = file_text(SOLFFT_SOURCE_DIR "/solution_maps/gfx90a.dat");
    return text;
}

const SolutionMap& gfx90a() {
    static const SolutionMap map = read_map(gfx90a_text(), "gfx90a.dat");
    return map;
}

std::string outside_map_text(std::string_view name) {
    return file_text(std::filesystem::path(SOLFFT_SOURCE_DIR "/../shared/maps") / name);
}

std::string error_from(const std::function<void()>& body) {
    try {
        body();
    } catch (const Error& error) {
        return error.what();
    }
    return "no error";
}

std::string edited(std::string text, std::string_view anchor, std::string_view from,
                   std::string_view to) {
    return text.replace(text.find(from, text.find(anchor)), from.size(), to);
}

const std::vector<std::string>& awkward_texts() {
    static const std::vector<std::string> texts{"zq\"",
                                                "zq\\",
                                                "zq\n#error",
                                                "zq\x1b[2J\x7f\xc2\x9b",
                                                "zq$(touch made)`touch made`",
                                                "zq*/{}%s",
                                                "zq\xff\xc3",
                                                "zq\xf0"};
    return texts;
}

std::vector<std::string> with_awkward_strings(const std::string& json) {
    std::vector<std::string> files;
    for (const std::string& text : awkward_texts()) {
        std::string escaped;
        for (const unsigned char c : text)
            escaped += c < ' ' || c == '"' || c == '\\' ? fmt::format("\\u{:04x}", int{c})
                                                        : std::string(1, char(c));
        bool inside = false;
        for (size_t at = json.find('"'); at != std::string::npos; at = json.find('"', at + 1)) {
            if (inside) files.push_back(std::string(json).insert(at, escaped));
            inside = !inside;
        }
    }
    return files;
}

bool is_plain(std::string_view text) {
    return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
}

Tree tuned_leaf(std::string_view kind, std::vector<int> lengths, std::string ebtype) {
    const std::map<std::string_view, std::string_view> schemes{
        {"sbrr", scheme::sbrr},           {"sbcc", scheme::sbcc},
        {"sbrc", scheme::sbrc},           {"sbcr", scheme::sbcr},
        {"sbrc_xy_z", scheme::sbrc_xy_z}, {"sbrc_z_xy", scheme::sbrc_z_xy},
        {"2d_single", scheme::single_2d}};
    KernelNode kernel{.lengths = {lengths[0], 0},
                      .scheme = std::string(schemes.at(kind)),
                      .sbrc_trans = kind.starts_with("sbrc") ? "TILE_UNALIGNED" : "NONE",
                      .dir_reg = true,
                      .tpb = 7,
                      .wgs = 7,
                      .tpt = {1, 0},
                      .ebtype = std::move(ebtype)};
    if (kernel.ebtype == "C2R_PRE") kernel.direction = 1;
    for (const int length : lengths)
        for (const int64_t factor : prime_factors(length))
            kernel.factors.push_back(int(factor));
    if (lengths.size() == 2) {
        kernel.lengths[1] = lengths[1];
        kernel.tpb = kernel.tpt[1] = 1;
        kernel.wgs = std::max(lengths[0], lengths[1]);
    }
    return {fmt::format("{}{}_sp_ip_complex", leaf_prefix(kernel.scheme), fmt::join(lengths, "_")),
            LeafNode{kernel.scheme, {}},
            {{kernel_token(kernel), kernel, {}}}};
}

Tree builtin_leaf(std::string_view name) {
    return {std::string(builtin_leaf_token),
            LeafNode{fmt::format("CS_KERNEL_{}", name), {}},
            {{std::string(builtin_kernel_token), BuiltinKernel{}, {}}}};
}

Tree internal(std::string_view name, std::string_view lengths, std::vector<Tree> children) {
    return {fmt::format("{}_sp_ip_complex", lengths), InternalNode{fmt::format("CS_{}", name), {}},
            std::move(children)};
}

std::string map_text(std::string token, Tree root) {
    SolutionMap map;
    root.token = std::move(token);
    set_root(map, "test", root);
    return write_map(map);
}

void WithFolder::SetUp() {
    std::string name = testing::TempDir() + "solfft-maps-XXXXXX";
    ASSERT_NE(mkdtemp(name.data()), nullptr);
    folder_ = name;
}

void WithFolder::TearDown() { std::filesystem::remove_all(folder_); }

std::string WithFolder::write(std::string_view name, std::string_view text) const {
    std::ofstream(path(name), std::ios::binary) << text;
    return path(name);
}

} // namespace solfft
