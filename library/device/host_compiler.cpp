#include "device/host_compiler.h"

#include "device/disk_cache.h"
#include "device/environment.h"
#include "support/log.h"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <spawn.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <sstream>

namespace solfft {
namespace {

namespace fs = std::filesystem;

std::string describe(int error_number) { return std::generic_category().message(error_number); }

/// A folder that only this user can enter, removed with what is in it.
class ScratchFolder {
public:
    ScratchFolder() : path_(environment("TMPDIR", "/tmp") + "/solfft-XXXXXX") {
        if (mkdtemp(path_.data()) == nullptr) fail();
    }
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder() {
        std::error_code ignored;
        fs::remove_all(path_, ignored);
    }

    std::string path_of(std::string_view name) const { return fs::path(path_) / name; }

    std::string write(std::string_view name, std::string_view bytes) const {
        if (!(std::ofstream(path_of(name)) << bytes << std::flush)) fail();
        return path_of(name);
    }

    /// Empty if there is no such file.
    std::string read(std::string_view name) const {
        return (std::ostringstream() << std::ifstream(path_of(name)).rdbuf()).str();
    }

private:
    [[noreturn]] void fail() const {
        throw Error(Status::compile_failed,
                    "cannot write in {} ({}): set TMPDIR to a folder with free space", path_,
                    describe(errno));
    }

    std::string path_;
};

/// Runs the compiler, with no shell, and returns what it printed.
std::string run_compiler(std::vector<std::string> command, const ScratchFolder& scratch) {
    std::vector<char*> arguments;
    arguments.reserve(command.size() + 1);
    for (std::string& word : command)
        arguments.push_back(word.data());
    arguments.push_back(nullptr);

    const std::string output = scratch.write("output", "");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output.c_str(), O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    pid_t child = 0;
    const int error =
        posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0)
        throw Error(Status::compile_failed,
                    "cannot start the C++ compiler '{}' ({}): install g++, or set SOLFFT_CXX to "
                    "a compiler",
                    command[0], describe(error));

    // If the host program reaps children itself, the status stays 0 and the output must tell.
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    if (status != 0)
        throw Error(Status::compile_failed,
                    "the C++ compiler '{}' failed: check that it is g++ 12 or clang++ 15 or later, "
                    "or set SOLFFT_CXX to one. It said:\n{:.2000}",
                    command[0], scratch.read("output"));
    return scratch.read("output");
}

} // namespace

HostCompiler::HostCompiler() : program_(environment("SOLFFT_CXX", "c++")) {
    utsname host{};
    uname(&host); // machines of different kinds may share a home folder
    version_ = host.machine + (' ' + run_compiler({program_, "--version"}, ScratchFolder()));
}

SharedLibrary HostCompiler::load(const std::string& name, const std::string& source,
                                 const std::vector<std::string>& options) const {
    const ScratchFolder scratch;
    const auto compile = [&] {
        log("compiling {} with {}", name, program_);
        std::vector<std::string> command{program_, "-std=c++17", "-pipe", "-fPIC", "-shared"};
        command.insert(command.end(), options.begin(), options.end());
        command.insert(command.end(), {scratch.write("kernel.cpp", source), "-nostdlib", "-lm",
                                       "-lgcc", "-o", scratch.path_of("built.so")});
        const std::string said = run_compiler(command, scratch);
        std::string code = scratch.read("built.so");
        if (code.empty())
            throw Error(
                Status::compile_failed,
                "'{}' made no code for {}: set SOLFFT_CXX to g++ or clang++. It said:\n{:.2000}",
                program_, name, said);
        return code;
    };
    const std::string key = fmt::format("{}\n{}\n{}", version_, fmt::join(options, " "), source);

    // The loader takes a private copy, so nothing done to the cache can reach running code.
    SharedLibrary library({scratch.write("kernel.so", DiskCache().find_or_make(key, compile))},
                          SharedLibrary::Lifetime::last_owner, Status::compile_failed);
    if (!library)
        throw Error(Status::compile_failed,
                    "cannot load {} ({}): set TMPDIR to a folder from which programs may run", name,
                    library.complaints());
    return library;
}

} // namespace solfft
