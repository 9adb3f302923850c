#pragma once

#include "support/error.h"

#include <cerrno>
#include <fstream>
#include <system_error>

namespace solfft {

inline Error file_error(std::string_view option, const std::string& file) {
    return {Status::bad_file, "{} {}: {}", option, file, std::generic_category().message(errno)};
}

/// The bytes of the file that `option` names. It stops soon after it has more than `most`.
inline std::string read_raw_file(std::string_view option, const std::string& file,
                                 int64_t most = INT64_MAX) {
    std::ifstream stream(file, std::ios::binary);
    if (!stream) throw file_error(option, file);
    std::string bytes;
    for (std::string piece(1 << 16, 0); stream && std::ssize(bytes) <= most;) {
        stream.read(piece.data(), std::ssize(piece));
        bytes.append(piece, 0, stream.gcount());
    }
    if (stream.bad()) throw file_error(option, file);
    return bytes;
}

} // namespace solfft
