#include "common/function_options.h"

#include "common/raw_file.h"

namespace solfft {
namespace {

constexpr int64_t max_source_bytes = 16 << 20;

std::string read_source(std::string_view option, const std::string& file) {
    if (file.empty()) return {};
    const std::string text = read_raw_file(option, file, max_source_bytes);
    if (text.empty() || std::ssize(text) > max_source_bytes || text.find('\0') != std::string::npos)
        throw Error(Status::bad_file,
                    "{} {}: it must be UTF-8 text, from 1 byte to 16 MiB; save it so", option,
                    file);
    return text;
}

} // namespace

FunctionOptions::FunctionOptions(CLI::App& app) {
    auto* load =
        app.add_option("--load-function", load_function_, "A file with the source of load()");
    auto* store = app.add_option("--store-function", store_function_, "The same for store()");
    app.add_option("--load-user", load_user_, "A raw file for its user pointer. Default: random")
        ->needs(load);
    app.add_option("--store-user", store_user_, "The same for store()")->needs(store);
    app.add_flag("--no-user", has_no_user_, "Both user pointers are null")
        ->excludes("--load-user", "--store-user");
    const auto add_size = [&](const char* name, int64_t& bytes, const char* help) {
        return app.add_option(name, bytes, help)->check(CLI::Range(1, 256))->transform(decimal());
    };
    add_size("--ibytes", input_bytes_, "The size of an input element, if load() changes it")
        ->needs(load);
    add_size("--obytes", output_bytes_, "The same for the output and store()")->needs(store);
}

std::vector<NamedProblem> FunctionOptions::given_to(std::vector<NamedProblem> problems) const {
    const std::string load = read_source("--load-function", load_function_);
    const std::string store = read_source("--store-function", store_function_);
    for (NamedProblem& one : problems) {
        Problem& problem = one.problem;
        problem.load_function = load;
        problem.store_function = store;
        if (!load.empty())
            problem.loaded_bytes =
                input_bytes_ > 0 ? input_bytes_ : element_bytes(problem, Side::input);
        if (!store.empty())
            problem.stored_bytes =
                output_bytes_ > 0 ? output_bytes_ : element_bytes(problem, Side::output);
    }
    return problems;
}

UserData FunctionOptions::user_data() const {
    const auto read = [](const char* option, const std::string& file) {
        return file.empty() ? std::nullopt : std::optional(read_raw_file(option, file));
    };
    return {read("--load-user", load_user_), read("--store-user", store_user_), has_no_user_};
}

} // namespace solfft
