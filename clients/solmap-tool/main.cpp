#include "command.h"
#include "common/command_line.h"

#include <CLI/CLI.hpp>

#include <iostream>
#include <map>

namespace solfft {
namespace {

struct Command {
    const char* name;
    Action (*declare)(Arguments);
    const char* summary;
    const char* example;
};

const std::vector<Command> commands{
    {"validate", validate_command, "Check a map against the rules of the format", "gfx90a.dat"},
    {"list", list_command, "List the problems that a map has plans for", "gfx90a.dat"},
    {"show", show_command, "Print a token's tree, as text or for Graphviz",
     "gfx90a.dat 81_81_81_dp_op_complex"},
    {"emit", emit_command, "Print the HIP source of a root's kernels, or of one kernel",
     "gfx90a.dat kernel_len100_double_sbrr"},
    {"compile", compile_command, "Compile a map's kernels for a GPU that need not be present",
     "gfx90a.dat --arch gfx90a"},
    {"verify", verify_command, "Run a map's roots and compare the results with FFTW's",
     "gfx90a.dat --max-points 20000"},
    {"precompile", precompile_command, "Fill the kernel cache for a problem or a suite",
     "--arch gfx90a --length 64 64 64"},
    {"tune", tune_command, "Find the fastest plans on this device and write them to a map",
     "--length 96 96 96 --type r2c --output mine.dat"},
    {"space", space_command,
     "Print a specification's parameters, problems and number of candidates",
     "specifications/forks.yaml"},
    {"merge", merge_command, "Join maps; a later one wins", "old.dat new.dat --output both.dat"},
    {"prune", prune_command, "Drop the nodes that no root reaches, and any roots not wanted",
     "gfx90a.dat --output lean.dat"},
    {"diff", diff_command, "List the roots whose plans differ between two maps", "old.dat new.dat"},
    {"convert", convert_command, "Write a map again, clean and in a current version",
     "tuned.dat --to 3 --output for_rocfft.dat"},
};

} // namespace

void Arguments::required(const std::string& name, std::string& value, const std::string& help) {
    app_->add_option(name, value, help)->required();
}

void Arguments::required(const std::string& name, std::vector<std::string>& values,
                         const std::string& help) {
    app_->add_option(name, values, help)->required();
}

void Arguments::optional(const std::string& name, std::string& value, const std::string& help) {
    app_->add_option(name, value, help);
}

void Arguments::optional(const std::string& name, std::vector<std::string>& values,
                         const std::string& help) {
    app_->add_option(name, values, help);
}

void Arguments::optional(const std::string& name, int64_t& value, const std::string& help,
                         int64_t least, int64_t most) {
    app_->add_option(name, value, help)->check(CLI::Range(least, most).description(""));
}

void Arguments::flag(const std::string& name, bool& value, const std::string& help) {
    app_->add_flag(name, value, help);
}

void Arguments::map_file(std::string& value) {
    required("FILE", value, "A map, or the bare name of a built-in one such as gfx90a.dat");
}

} // namespace solfft

int main(int argc, char** argv) {
    CLI::App app("Checks, shows, runs and edits solution maps: files that hold a tuned plan for "
                 "each FFT problem on a GPU.",
                 "solmap-tool");
    app.require_subcommand(0, 1); // so that a misspelt command is named as such
    app.footer(
        "Run solmap-tool COMMAND --help for a command's options. Tokens list lengths fastest "
        "axis first.\nExit status: 0 success, 1 a failed check or bad input, 2 bad usage.");
    std::map<const CLI::App*, solfft::Action> actions;
    for (const auto& [name, declare, summary, example] : solfft::commands) {
        CLI::App* command = app.add_subcommand(name, summary);
        command->footer(std::string("Example: solmap-tool ") + name + " " + example);
        actions[command] = declare(solfft::Arguments(*command));
    }
    return solfft::run_program(app, argc, argv, [&] {
        if (!app.get_subcommands().empty()) return actions.at(app.get_subcommands()[0])();
        std::cerr << app.help();
        return 2;
    });
}
