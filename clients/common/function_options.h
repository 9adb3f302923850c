#pragma once

#include "common/command_line.h"
#include "common/user_data.h"

namespace solfft {

/// The options for the user's load and store functions.
class FunctionOptions {
public:
    /// Adds them to `app`, which keeps pointers into this object.
    explicit FunctionOptions(CLI::App& app);
    FunctionOptions(const FunctionOptions&) = delete;
    FunctionOptions& operator=(const FunctionOptions&) = delete;

    /// After parsing: the same problems, each with the functions.
    std::vector<NamedProblem> given_to(std::vector<NamedProblem> problems) const;
    UserData user_data() const;

private:
    std::string load_function_, store_function_, load_user_, store_user_;
    int64_t input_bytes_ = 0, output_bytes_ = 0;
    bool has_no_user_ = false;
};

} // namespace solfft
