#pragma once

#include "device/shared_library.h"

#include <string>
#include <vector>

namespace solfft {

/// The system's C++ compiler: the program that SOLFFT_CXX names, or else c++.
class HostCompiler {
public:
    /// Throws Status::compile_failed if the compiler cannot be started.
    HostCompiler();

    /// Compiles `source`, which includes no header, through the cache on disk, and loads it.
    SharedLibrary load(const std::string& name, const std::string& source,
                       const std::vector<std::string>& options) const;

private:
    std::string program_;
    std::string version_;
};

} // namespace solfft
